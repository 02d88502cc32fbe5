/* A back end as a plug-in. It drives a make-believe DSP, which is this process: replace the calls
 * of malloc, memcpy and dlopen with a real driver's. docs/plugins.md explains it.
 *
 *   cc -shared -fPIC -Isrc/include scripts/plugins/dsp.c -o iris-backend-dsp.so
 */
#include <iris/backend.h>

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

/* What a kernel's library exports. args[i] points at a buffer's elements or at a scalar. */
typedef void dsp_kernel(void *const *args, size_t first, size_t count);

struct program {
  void *library;
  dsp_kernel *kernel;
  size_t arg_count;
};

/* With one device and no queues, the driver, its context and its streams need no state. */
static char the_dsp;

static irt_status allocated(const void *memory) {
  return memory ? IRT_OK : irt_fail(IRT_NO_MEMORY, "the DSP is out of memory");
}

/* ---- The device ---- */

static irt_status load(const irt_backend_config *config, void **driver, unsigned *count) {
  (void)config;
  *driver = &the_dsp;
  *count = 1;
  return IRT_OK;
}

static void describe(void *driver, unsigned index, irt_hardware *hardware) {
  (void)driver, (void)index;
  *hardware = (irt_hardware){.kind = "accelerator",
                             .model = "Example DSP",
                             .memory = 64 << 20,
                             .takes_offsets = true,
                             .shares_memory = true};
}

static irt_status open_device(void *driver, unsigned index, void **context) {
  (void)index;
  *context = driver;
  return IRT_OK;
}

static irt_status stream_create(void *context, void **stream) {
  *stream = context;
  return IRT_OK;
}

static void forget(void *object) { (void)object; }

/* ---- Kernels ---- */

static irt_status build(void *context, const irt_kernel_desc *kernel,
                        const irt_kernel_version *version, void **built,
                        irt_program_traits *traits) {
  (void)context, (void)traits;
  if (version->form != IRT_FORM_LIBRARY)
    return irt_fail(IRT_BUILD_FAILED, "the DSP takes kernel '%s' only as a .so file", kernel->name);
  void *library = dlopen(version->path, RTLD_NOW);
  void *entry = library ? dlsym(library, version->entry) : NULL;
  struct program *program = entry ? malloc(sizeof *program) : NULL;
  if (!program) {
    irt_status status = entry ? allocated(NULL) : irt_fail(IRT_BUILD_FAILED, "%s", dlerror());
    if (library) dlclose(library);
    return status;
  }
  *program = (struct program){library, (dsp_kernel *)entry, kernel->param_count};
  *built = program;
  return IRT_OK;
}

static void discard(void *context, void *program) {
  (void)context;
  dlclose(((struct program *)program)->library);
  free(program);
}

static irt_status launch(void *stream, void *built, const irt_launch *launch) {
  (void)stream;
  const struct program *program = built;
  if (launch->range->dims > 1)
    return irt_fail(IRT_INVALID, "the DSP takes a range of one dimension");
  void *args[IRT_MAX_ARGS];
  for (size_t i = 0; i < program->arg_count; i++)
    args[i] = launch->args[i].data ? (char *)launch->args[i].data + launch->args[i].offset : NULL;
  program->kernel(args, launch->range->offset[0], launch->range->size[0]);
  return IRT_OK;
}

/* ---- Memory ---- */

static irt_status allocate(void *context, size_t bytes, void **allocation) {
  (void)context;
  return allocated(*allocation = malloc(bytes));
}

/* For events too. */
static void release(void *context, void *allocation) {
  (void)context;
  free(allocation);
}

static char *row_of(const irt_copy_end *end, size_t slice, size_t row) {
  return (char *)end->data + end->offset + slice * end->slice_pitch + row * end->row_pitch;
}

static irt_status copy(void *stream, const irt_copy *copy) {
  (void)stream;
  for (size_t slice = 0; slice < copy->slices; slice++)
    for (size_t row = 0; row < copy->rows; row++)
      memcpy(row_of(&copy->to, slice, row), row_of(&copy->from, slice, row), copy->row_bytes);
  return IRT_OK;
}

static irt_status fill(void *stream, void *allocation, size_t offset, size_t bytes,
                       const void *pattern, size_t pattern_size) {
  (void)stream;
  for (size_t at = offset; at < offset + bytes; at += pattern_size)
    memcpy((char *)allocation + at, pattern, pattern_size);
  return IRT_OK;
}

/* ---- Events. All work is done by the time its call returns, so an event is only a time ---- */

static irt_status stream_finish(void *stream) {
  (void)stream;
  return IRT_OK;
}

static irt_status event_record(void *stream, bool timed, void **event) {
  (void)stream, (void)timed;
  double *time = malloc(sizeof *time);
  if (time) *time = irt_now();
  return allocated(*event = time);
}

static irt_status event_await(void *stream, void *event) {
  (void)stream, (void)event;
  return IRT_OK;
}

static irt_status event_poll(void *context, void *event, bool *finished) {
  (void)context, (void)event;
  *finished = true;
  return IRT_OK;
}

static irt_status event_seconds(void *context, void *from, void *to, double *seconds) {
  (void)context;
  *seconds = *(double *)to - *(double *)from;
  return IRT_OK;
}

const irt_backend irt_plugin_backend = {.version = IRT_BACKEND_VERSION,
                                        .name = "dsp",
                                        .load = load,
                                        .unload = forget,
                                        .describe = describe,
                                        .open = open_device,
                                        .close = forget,
                                        .build = build,
                                        .discard = discard,
                                        .allocate = allocate,
                                        .release = release,
                                        .stream_create = stream_create,
                                        .stream_destroy = forget,
                                        .launch = launch,
                                        .copy = copy,
                                        .fill = fill,
                                        .stream_finish = stream_finish,
                                        .event_record = event_record,
                                        .event_await = event_await,
                                        .event_poll = event_poll,
                                        .event_seconds = event_seconds,
                                        .event_release = release};
