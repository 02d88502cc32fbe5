#include "compiler.h"
#include "device/abi.h"
#include "image.h"
#include "support.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <spawn.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SOURCE, PREPROCESSED, REWRITTEN, LIBRARY, LOG, FILE_COUNT };

typedef struct workspace {
  char *folder;
  char files[FILE_COUNT][PATH_MAX];
} workspace;

void gpu_strings_add(gpu_strings *list, const char *text) {
  list->items = (char **)gpu_must(realloc((void *)list->items, (list->count + 2) * sizeof(char *)));
  list->items[list->count++] = gpu_must(strdup(text));
  list->items[list->count] = NULL;
}

static void add_all(gpu_strings *list, char *const *texts) {
  while (texts && *texts) gpu_strings_add(list, *texts++);
}

void gpu_strings_clear(gpu_strings *list) {
  for (size_t i = 0; i < list->count; i++) free(list->items[i]);
  free((void *)list->items);
  *list = (gpu_strings){0};
}

static void open_workspace(workspace *space) {
  space->folder = gpu_must(mkdtemp(gpu_temporary_name()));
  for (int i = 0; i < FILE_COUNT; i++)
    snprintf(space->files[i], PATH_MAX, "%s/%d", space->folder, i);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk) {
  (void)status, (void)type, (void)walk;
  return remove(path);
}

static void close_workspace(workspace *space) {
  nftw(space->folder, remove_entry, 1, FTW_DEPTH | FTW_PHYS);
  free(space->folder);
}

static char *read_text(const char *path) {
  FILE *file = gpu_must(fopen(path, "re"));
  char *text = NULL;
  size_t capacity = 0;
  bool empty = getdelim(&text, &capacity, '\0', file) < 0;
  fclose(file);
  if (!empty) return text;
  free(text);
  return gpu_new(1);
}

/* The prelude and the device runtime are installed beside this library. */
static void add_device_file(gpu_strings *command, const char *name) {
  Dl_info self;
  gpu_require(dladdr((void *)add_device_file, &self) != 0, "dladdr");
  char path[PATH_MAX];
  int folder = (int)(strrchr(self.dli_fname, '/') - self.dli_fname);
  snprintf(path, sizeof path, "%.*s/device/%s", folder, self.dli_fname, name);
  gpu_strings_add(command, path);
}

/* Consumes `command`. A sanitizer that was preloaded for this process is not meant for g++. */
static bool run(gpu_strings *command, const char *log) {
  gpu_strings environment = {0};
  for (char **each = environ; *each; each++)
    if (strstr(*each, "LD_PRELOAD=") != *each) gpu_strings_add(&environment, *each);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, log, O_WRONLY | O_CREAT, 0600);
  pid_t child;
  int status = -1;
  gpu_require(posix_spawnp(&child, "g++", &actions, NULL, command->items, environment.items) == 0,
              "gpu double: g++");
  TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
  posix_spawn_file_actions_destroy(&actions);
  gpu_strings_clear(&environment);
  gpu_strings_clear(command);
  return status == 0;
}

static void write_headers(const gpu_program *program, const workspace *space) {
  for (size_t i = 0; i < program->header_names.count; i++) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", space->folder, program->header_names.items[i]);
    char *slash = strrchr(path, '/'); /* a name may have one folder in it */
    *slash = '\0';
    mkdir(path, 0700);
    *slash = '/';
    FILE *header = gpu_must(fopen(path, "we"));
    fputs(program->header_texts.items[i], header);
    fclose(header);
  }
}

static bool preprocess(const gpu_program *program, workspace *space) {
  write_headers(program, space);
  FILE *source = gpu_must(fopen(space->files[SOURCE], "we"));
  fputs("#line 1 \"", source);
  for (const char *at = program->name; *at; at++) fprintf(source, "\\%03o", (unsigned char)*at);
  fprintf(source, "\"\n%s\n", program->source);
  fclose(source);
  gpu_strings command = {0};
  add_all(&command,
          (char *[]){"g++", "-E", "-std=c++17", "-w", "-nostdinc", "-I", space->folder, "-xc++",
                     space->files[SOURCE], "-o", space->files[PREPROCESSED], NULL});
  add_all(&command, program->flags.items);
  gpu_strings_add(&command, "-include");
  add_device_file(&command, "prelude.hpp");
  return run(&command, space->files[LOG]);
}

/* The table of kernels starts with the program's expressions, in their order. */
static void rewrite(const gpu_program *program, const workspace *space) {
  gpu_strings kernels = {0};
  add_all(&kernels, program->expressions.items);
  char *text = read_text(space->files[PREPROCESSED]);
  FILE *output = gpu_must(fopen(space->files[REWRITTEN], "we"));
  gpu_rewrite(text, output, &kernels);
  fputs("extern \"C\" { __attribute__((visibility(\"default\"))) gpu_kernel gpu_kernels[] = {\n",
        output);
  for (size_t i = 0; i < kernels.count; i++)
    fprintf(output, "gpu_double::describe<(%s)>(),\n", kernels.items[i]);
  fputs("{}}; }\n", output);
  fclose(output);
  free(text);
  gpu_strings_clear(&kernels);
}

static bool build(workspace *space) {
  char *language[] = {"g++",
                      "-std=c++17",
                      "-w",
                      "-fno-exceptions",
                      "-fno-rtti",
                      "-fno-threadsafe-statics",
                      "-fno-strict-aliasing",
                      NULL};
  char *checks[] = {"-fsanitize=kernel-address", "--param=asan-stack=0", "--param=asan-globals=0",
                    "--param=asan-instrumentation-with-call-threshold=0", NULL};
  char *library[] = {"-Og",
                     "-pipe",
                     "-fPIC",
                     "-shared",
                     "-s",
                     "-fvisibility=hidden",
                     "-fno-gnu-unique",
                     "-Wl,-Bsymbolic,-z,defs",
                     "-nodefaultlibs",
                     NULL};
  gpu_strings command = {0};
  add_all(&command, language);
  add_all(&command, checks);
  add_all(&command, library);
  add_device_file(&command, "runtime.o");
  add_all(&command, (char *[]){"-xc++-cpp-output", space->files[REWRITTEN], "-lm", "-lc", "-lgcc",
                               "-o", space->files[LIBRARY], NULL});
  return run(&command, space->files[LOG]);
}

static void collect(gpu_program *program, const workspace *space) {
  FILE *file = gpu_must(fopen(space->files[LIBRARY], "rbe"));
  program->image = gpu_image_encode(file);
  fclose(file);
  void *library = gpu_must(gpu_image_open(program->image));
  const gpu_kernel *kernels = gpu_must(dlsym(library, "gpu_kernels"));
  for (size_t i = 0; i < program->expressions.count; i++) {
    Dl_info kernel;
    bool exported = dladdr((void *)kernels[i].address, &kernel) && kernel.dli_sname;
    gpu_strings_add(&program->symbols, exported ? kernel.dli_sname : "");
  }
  dlclose(library);
}

bool gpu_compile(gpu_program *program) {
  workspace space;
  open_workspace(&space);
  if (preprocess(program, &space)) {
    rewrite(program, &space);
    if (build(&space)) collect(program, &space);
  }
  program->log = read_text(space.files[LOG]);
  close_workspace(&space);
  return program->image != NULL;
}

void gpu_program_clear(gpu_program *program) {
  free(program->name);
  free(program->source);
  free(program->log);
  free(program->image);
  gpu_strings_clear(&program->header_names);
  gpu_strings_clear(&program->header_texts);
  gpu_strings_clear(&program->flags);
  gpu_strings_clear(&program->expressions);
  gpu_strings_clear(&program->symbols);
}
