/* A function that fails returns nil and the system's reason, which does not repeat the path. */
#include "filesystem.h"

#include "object.h"

#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { ALL_MODES = 0777, FILE_MODE = 0666, MOST_LINKS = 40 };

static int push_failure(lua_State *L, const char *reason) {
  lua_pushnil(L);
  lua_pushstring(L, reason);
  return 2;
}

static int push_result(lua_State *L, const char *text) {
  if (!text) return push_failure(L, strerror(errno));
  lua_pushstring(L, text);
  return 1;
}

/* The system would take a path to end at a NUL, and so mean another file. */
static bool take_path(lua_State *L, file_path path) {
  size_t length = 0;
  const char *given = luaL_checklstring(L, 1, &length);
  errno = length ? EINVAL : ENOENT;
  return length && strlen(given) == length && path_format(path, "%s", given);
}

/* ---- Asking ---- */

static int file_status(lua_State *L) {
  file_path path;
  struct stat info;
  bool exists = take_path(L, path) && lstat(path, &info) == 0;
  lua_newtable(L);
  if (!exists) return 1;
  set_flag(L, "is_link", S_ISLNK(info.st_mode));
  if (stat(path, &info) != 0) return 1;
  char identity[64];
  snprintf(identity, sizeof identity, "%ju:%ju", (uintmax_t)info.st_dev, (uintmax_t)info.st_ino);
  set_text(L, "identity", identity);
  set_text(L, "kind", S_ISREG(info.st_mode) ? "file" : S_ISDIR(info.st_mode) ? "folder" : "stream");
  return 1;
}

static int real_path(lua_State *L) {
  file_path path, resolved;
  return push_result(L, take_path(L, path) ? realpath(path, resolved) : NULL);
}

/* The running program's path, beside which its compiled kernels lie; nil if it is unknown. */
static int executable(lua_State *L) {
  file_path path;
  lua_pushstring(L, realpath("/proc/self/exe", path));
  return 1;
}

/* ---- Drafts ---- */

static int folder_length(const char *path) {
  const char *slash = strrchr(path, '/');
  return slash ? (int)(slash + 1 - path) : 0;
}

/* Unlike realpath, this takes a link to a file that does not exist yet. */
static bool follow_links(file_path path) {
  for (int links = 0; links < MOST_LINKS; links++) {
    file_path target = "", joined;
    if (readlink(path, target, sizeof target - 1) < 0) return true;
    if (!path_format(joined, "%.*s%s", target[0] == '/' ? 0 : folder_length(path), path, target))
      return false;
    path_format(path, "%s", joined);
  }
  errno = ELOOP;
  return false;
}

/* The name does not depend on the file's, which may be as long as names can be. */
static int create_beside(const char *path, file_path draft, mode_t mode) {
  for (unsigned n = 0;; n++) {
    if (!path_format(draft, "%.*s.iris-%d-%u.part", folder_length(path), path, getpid(), n))
      return -1;
    int file = open(draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    if (file >= 0 || errno != EEXIST) return file;
  }
}

/* Only root can give a file away, and some file systems have no modes. */
static void inherit_access(int file, const struct stat *old) {
  bool has_group =
      fchown(file, old->st_uid, old->st_gid) == 0 || fchown(file, (uid_t)-1, old->st_gid) == 0;
  fchmod(file, old->st_mode & (has_group ? ALL_MODES : S_IRWXU | S_IRWXO));
}

static bool create_draft(file_path path, file_path draft) {
  struct stat old;
  bool exists = stat(path, &old) == 0;
  if (!exists && errno != ENOENT) return false;
  errno = EISDIR;
  if (exists && (S_ISDIR(old.st_mode) || eaccess(path, W_OK) != 0)) return false;
  int file = follow_links(path) ? create_beside(path, draft, exists ? 0 : FILE_MODE) : -1;
  if (file < 0) return false;
  if (exists) inherit_access(file, &old);
  close(file);
  return true;
}

static int new_draft(lua_State *L) {
  file_path path, draft;
  if (!take_path(L, path) || !create_draft(path, draft)) return push_result(L, NULL);
  lua_pushstring(L, draft);
  lua_pushstring(L, path);
  return 2;
}

/* ---- Folders ---- */

static int make_folder(lua_State *L) {
  file_path path;
  return push_result(L, take_path(L, path) && directory_create_as(path, ALL_MODES) ? path : NULL);
}

static int make_temporary_folder(lua_State *L) {
  file_path path;
  if (temporary_directory_create(path) != IRT_OK) return push_failure(L, irt_last_error());
  return push_result(L, path);
}

static int remove_temporary_folder(lua_State *L) {
  temporary_directory_remove(luaL_checkstring(L, 1));
  return 0;
}

/* ---- The standard streams ---- */

static int has_terminal(lua_State *L) {
  lua_pushboolean(L, isatty(STDERR_FILENO));
  return 1;
}

/* `print` ignores a failure, and only the stream remembers it. */
static int flush_output(lua_State *L) {
  if (fflush(stdout) != 0) return push_result(L, NULL);
  if (ferror(stdout)) return push_failure(L, "its disk is full, or it was closed");
  lua_pushboolean(L, true);
  return 1;
}

void open_filesystem(lua_State *L) {
  static const luaL_Reg functions[] = {{"file_status", file_status},
                                       {"real_path", real_path},
                                       {"executable", executable},
                                       {"new_draft", new_draft},
                                       {"make_folder", make_folder},
                                       {"make_temporary_folder", make_temporary_folder},
                                       {"remove_temporary_folder", remove_temporary_folder},
                                       {"has_terminal", has_terminal},
                                       {"flush_output", flush_output},
                                       {NULL, NULL}};
  add_functions(L, functions);
}
