#include "base/process.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static bool is_executable(const char *path) {
  struct stat info;
  return stat(path, &info) == 0 && S_ISREG(info.st_mode) && access(path, X_OK) == 0;
}

bool process_find(const char *name, file_path path) {
  if (strchr(name, '/')) return path_format(path, "%s", name) && is_executable(path);
  const char *directory = getenv("PATH");
  if (!directory) directory = "/usr/bin:/bin";
  for (;;) {
    int length = (int)strcspn(directory, ":");
    if (path_format(path, "%.*s%s/%s", length, directory, length ? "" : ".", name) &&
        is_executable(path))
      return true;
    if (!directory[length]) return false;
    directory += length + 1;
  }
}

static int redirect(posix_spawn_file_actions_t *actions, const char *log) {
  int error = posix_spawn_file_actions_addopen(actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  if (error) return error;
  error = posix_spawn_file_actions_addopen(actions, STDOUT_FILENO, log, O_WRONLY | O_CREAT,
                                           S_IRUSR | S_IWUSR);
  return error ? error : posix_spawn_file_actions_adddup2(actions, STDOUT_FILENO, STDERR_FILENO);
}

/* A child inherits blocked and ignored signals, and a compiler must wait for its own children. */
static void reset_signals(posix_spawnattr_t *attributes) {
  sigset_t signals;
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(attributes, &signals);
  sigaddset(&signals, SIGCHLD);
  posix_spawnattr_setsigdefault(attributes, &signals);
  posix_spawnattr_setflags(attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
}

static int spawn(const char *const *argv, const char *log, pid_t *child) {
  posix_spawn_file_actions_t actions;
  posix_spawnattr_t attributes;
  posix_spawn_file_actions_init(&actions);
  posix_spawnattr_init(&attributes);
  reset_signals(&attributes);
  int error = redirect(&actions, log);
  if (!error)
    error = posix_spawn(child, argv[0], &actions, &attributes, (char *const *)argv, environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  return error;
}

irt_status process_run(const char *const *argv, const char *log, int *wait_status) {
  pid_t child = 0;
  int error = spawn(argv, log, &child);
  if (error) return irt_fail(IRT_SYSTEM_FAILED, "cannot run %s: %s", argv[0], strerror(error));
  /* ECHILD, too, comes only once the child has ended. */
  if (TEMP_FAILURE_RETRY(waitpid(child, wait_status, 0)) < 0) *wait_status = 0;
  return IRT_OK;
}
