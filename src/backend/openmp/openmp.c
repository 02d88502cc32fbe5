/* The host as a device. The engine links no OpenMP runtime: each kernel brings its own. */
#include "backend/backends.h"
#include "backend/openmp/call.h"
#include "backend/openmp/compiler.h"
#include "backend/openmp/cpu.h"
#include "base/library.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#define TEAM_FUNCTIONS(X)                                                                          \
  X(int, omp_get_max_threads, (void))                                                              \
  X(void, omp_set_num_threads, (int threads))

/* It is both the driver and its only context. */
typedef struct host {
  irt_hardware hardware;
  host_compiler compiler;
} host;

typedef struct host_program {
  const irt_kernel_desc *kernel;
  irt_host_entry *translated; /* or else `call` */
  bool threaded;              /* `team` is filled */
  struct {
    TEAM_FUNCTIONS(LIBRARY_MEMBER)
  } team;
  void *library;
  host_call call;
} host_program;

/* ---- The device ---- */

static void unload(void *driver) {
  host *self = driver;
  blob_free(&self->compiler.target);
  free(self);
}

static irt_status load(const irt_backend_config *config, void **driver, unsigned *count) {
  host *self = calloc(1, sizeof *self);
  if (!self) return out_of_memory();
  self->compiler.name = config->compiler ? config->compiler : "cc";
  self->compiler.cache_dir = config->cache_dir;
  cpu_describe(&self->hardware, &self->compiler.target);
  if (self->compiler.target.failed) {
    unload(self);
    return out_of_memory();
  }
  *driver = self;
  *count = 1;
  return IRT_OK;
}

static void describe(void *driver, unsigned index, irt_hardware *hardware) {
  (void)index;
  *hardware = ((host *)driver)->hardware;
}

static irt_status open_context(void *driver, unsigned index, void **context) {
  (void)index;
  *context = driver;
  return IRT_OK;
}

static void close_context(void *context) { (void)context; }

/* ---- Programs ---- */

static void *library_holding(const void *address) {
  const char *path = library_path(address);
  void *library = path ? dlopen(path, RTLD_LAZY | RTLD_NOLOAD) : NULL;
  return library ? library : dlopen(NULL, RTLD_LAZY); /* the executable has no name to open */
}

static irt_status open_library(const host *self, const irt_kernel_version *version,
                               host_program *program) {
  switch (version->form) {
  case IRT_FORM_SOURCE:
  case IRT_FORM_TRANSLATED:
    return host_compile(&self->compiler, program->kernel, version, &program->library);
  case IRT_FORM_FUNCTION:
    program->library = library_holding((const void *)version->function);
    return IRT_OK;
  case IRT_FORM_LIBRARY:
    program->library = library_open(version->path);
    if (program->library) return IRT_OK;
    return irt_fail(IRT_BUILD_FAILED, "cannot load the library of kernel '%s': %s",
                    program->kernel->name, dlerror());
  default:
    return irt_fail(IRT_INVALID, "the host cannot run kernel '%s' from a device binary",
                    program->kernel->name);
  }
}

static void *find_function(void *library, const irt_kernel_version *version) {
  if (version->form == IRT_FORM_FUNCTION) return (void *)version->function;
  /* Source may export a static function through this variable. */
  void **exported = version->form == IRT_FORM_SOURCE ? (void **)dlsym(library, "iris_entry") : NULL;
  if (exported) return *exported;
  void *function = dlsym(library, version->entry);
  if (!function || version->form == IRT_FORM_LIBRARY) return function;
  /* dlsym also searches the C library, where a static kernel may have a namesake. */
  void *holder = library_holding(function);
  dlclose(holder);
  return holder == library ? function : NULL;
}

static void find_team(host_program *program) {
  static const char *const names[] = {TEAM_FUNCTIONS(LIBRARY_NAME)};
  program->threaded = !library_bind(program->library, names, COUNT_OF(names), &program->team);
  if (!program->threaded) return;
  /* Idle OpenMP threads run the runtime's code long after the kernel is discarded. */
  void *runtime = library_open(library_path((const void *)program->team.omp_set_num_threads));
  if (runtime) dlclose(runtime);
}

static irt_status prepare(const host *self, const irt_kernel_version *version,
                          host_program *program) {
  TRY(open_library(self, version, program));
  find_team(program);
  void *function = find_function(program->library, version);
  if (!function)
    return irt_fail(IRT_BUILD_FAILED, "%s exports no function '%s' for kernel '%s'",
                    version->path ? version->path : "the source", version->entry,
                    program->kernel->name);
  if (version->form != IRT_FORM_TRANSLATED)
    return host_call_prepare(&program->call, (void (*)(void))function, program->kernel,
                             version->takes_range);
  program->translated = (irt_host_entry *)function;
  return IRT_OK;
}

static void discard(void *context, void *handle) {
  (void)context;
  host_program *program = handle;
  if (program->library) dlclose(program->library);
  free(program);
}

static irt_status build(void *context, const irt_kernel_desc *kernel,
                        const irt_kernel_version *version, void **handle,
                        irt_program_traits *traits) {
  host_program *program = calloc(1, sizeof *program);
  if (!program) return out_of_memory();
  program->kernel = kernel;
  irt_status status = prepare(context, version, program);
  if (status != IRT_OK) {
    discard(context, program);
    return status;
  }
  traits->threaded = program->threaded;
  *handle = program;
  return IRT_OK;
}

/* ---- Running ---- */

/* A translated kernel is told its team's size, and sets it itself. */
static irt_status run_translated(const host_program *program, const irt_launch *launch) {
  const irt_kernel_desc *kernel = program->kernel;
  void *args[IRT_MAX_ARGS];
  for (size_t i = 0; i < kernel->param_count; i++) {
    const irt_launch_arg *arg = &launch->args[i];
    irt_param_kind kind = kernel->params[i].kind;
    if (kind == IRT_PARAM_BUFFER)
      args[i] = host_address(arg);
    else
      args[i] = kind == IRT_PARAM_SCRATCH ? (void *)&arg->size : arg->data;
  }
  int error = program->translated(args, launch->range, launch->threads);
  return error ? irt_fail(IRT_SYSTEM_FAILED, "could not run: %s", strerror(error)) : IRT_OK;
}

/* The team's size belongs to the calling thread, which may be the application's. */
static void run_with_team(host_program *program, const irt_launch *launch) {
  int before = program->team.omp_get_max_threads(), wanted = (int)launch->threads;
  if (before != wanted) program->team.omp_set_num_threads(wanted);
  host_call_run(&program->call, launch);
  if (before != wanted) program->team.omp_set_num_threads(before);
}

static irt_status run(void *handle, const irt_launch *launch) {
  host_program *program = handle;
  if (program->translated) return run_translated(program, launch);
  const size_t *offset = launch->range->offset;
  if (!program->call.takes_range && (offset[0] | offset[1] | offset[2]))
    return irt_fail(IRT_INVALID, "host function '%s' takes no range, so it cannot take an offset",
                    program->kernel->name);
  if (program->threaded)
    run_with_team(program, launch);
  else
    host_call_run(&program->call, launch);
  return IRT_OK;
}

const irt_backend openmp_backend = {
    .version = IRT_BACKEND_VERSION,
    .name = "openmp",
    .load = load,
    .unload = unload,
    .describe = describe,
    .open = open_context,
    .close = close_context,
    .build = build,
    .discard = discard,
    .run = run,
};
