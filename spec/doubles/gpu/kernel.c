/* Modules, their functions, and launches. */
#include "device/abi.h"
#include "image.h"
#include "machine.h"

#include <dlfcn.h>
#include <string.h>
#include <sys/mman.h>

enum { MAX_PARAM_BYTES = 4096 };

typedef struct module {
  gpu_object object;
  void *library;
} module;

typedef struct function {
  gpu_object object;
  module *owner;
  const gpu_kernel *kernel;
  gpu_grid_runner *run_grid;
  int shared_limit;
} function;

typedef struct launch {
  gpu_work work;
  gpu_grid_runner *run_grid;
  gpu_grid grid;
  gpu_span buffers[GPU_MAX_USES];
  _Alignas(16) char values[MAX_PARAM_BYTES];
  void *args[];
} launch;

static void finalize_module(void *object) {
  for (gpu_object *each = gpu_objects(GPU_FUNCTION), *next; each; each = next) {
    next = each->next;
    if (((function *)each)->owner == object) gpu_object_destroy(each);
  }
  dlclose(((module *)object)->library);
}

gpu_status gpu_module_load(const char *image, gpu_handle *handle) {
  void *library = gpu_image_open(image);
  if (!library) return GPU_INVALID_IMAGE;
  module *loaded = gpu_object_create(GPU_MODULE, sizeof *loaded, finalize_module);
  loaded->library = library;
  *handle = loaded->object.handle;
  return GPU_OK;
}

gpu_status gpu_module_unload(gpu_handle handle) {
  return gpu_object_destroy(gpu_find_in_current(GPU_MODULE, handle));
}

gpu_status gpu_module_function(gpu_handle module_handle, const char *symbol, gpu_handle *handle) {
  module *owner = gpu_find_in_current(GPU_MODULE, module_handle);
  if (!owner) return GPU_INVALID_HANDLE;
  void *address = dlsym(owner->library, symbol);
  const gpu_kernel *kernel = gpu_must(dlsym(owner->library, "gpu_kernels"));
  while (kernel->address && (void *)kernel->address != address) kernel++;
  if (!kernel->address) return GPU_NOT_FOUND;
  function *found = gpu_object_create(GPU_FUNCTION, sizeof *found, NULL);
  found->owner = owner;
  found->kernel = kernel;
  found->run_grid = (gpu_grid_runner *)gpu_must(dlsym(owner->library, "gpu_run_grid"));
  found->shared_limit = GPU_DEFAULT_SHARED;
  *handle = found->object.handle;
  return GPU_OK;
}

gpu_status gpu_function_check(gpu_handle handle) {
  return gpu_find(GPU_FUNCTION, handle) ? GPU_OK : GPU_INVALID_HANDLE;
}

static size_t param_offset(const gpu_kernel *kernel, size_t index) {
  size_t offset = 0;
  for (size_t i = 1; i <= index; i++) {
    size_t alignment = kernel->params[i].alignment;
    offset = (offset + kernel->params[i - 1].size + alignment - 1) / alignment * alignment;
  }
  return offset;
}

gpu_status gpu_function_param(gpu_handle handle, size_t index, size_t *offset, size_t *size) {
  const function *asked = gpu_find(GPU_FUNCTION, handle);
  if (!asked) return GPU_INVALID_HANDLE;
  if (index >= asked->kernel->param_count) return GPU_INVALID_VALUE;
  *offset = param_offset(asked->kernel, index);
  if (size) *size = asked->kernel->params[index].size;
  return GPU_OK;
}

gpu_status gpu_function_get_shared_limit(gpu_handle handle, int *bytes) {
  const function *asked = gpu_find(GPU_FUNCTION, handle);
  if (!asked) return GPU_INVALID_HANDLE;
  *bytes = asked->shared_limit;
  return GPU_OK;
}

gpu_status gpu_function_set_shared_limit(gpu_handle handle, int bytes) {
  function *changed = gpu_find(GPU_FUNCTION, handle);
  if (!changed) return GPU_INVALID_HANDLE;
  if (bytes < 0 || bytes > GPU_MAX_SHARED) return GPU_INVALID_VALUE;
  changed->shared_limit = bytes;
  return GPU_OK;
}

/* The block and its shared memory are the user's choice, which a back end may leave to the driver
 * to refuse. The grid is the back end's own. */
static gpu_status check_geometry(const gpu_geometry *geometry, const function *launched) {
  const unsigned *grid = geometry->grid, *block = geometry->block;
  if (grid[0] - 1 >= GPU_MAX_GRID_WIDTH || grid[1] - 1 >= GPU_MAX_GRID_HEIGHT ||
      grid[2] - 1 >= GPU_MAX_GRID_HEIGHT)
    return gpu_misuse(GPU_INVALID_VALUE, "a grid of %u x %u x %u", grid[0], grid[1], grid[2]);
  double threads = (double)block[0] * block[1] * block[2];
  bool fits = threads >= 1 && threads <= GPU_MAX_THREADS && block[2] <= GPU_MAX_BLOCK_DEPTH &&
              geometry->shared_bytes <= (size_t)launched->shared_limit;
  return fits ? GPU_OK : GPU_INVALID_VALUE;
}

/* Turns a device address into the host address behind it, and lets the kernel use that buffer. */
static gpu_status admit_pointer(launch *job, void *value) {
  gpu_address address;
  memcpy(&address, value, sizeof address);
  if (address == 0) return GPU_OK;
  gpu_region *region = gpu_region_at(GPU_ALLOCATION, address);
  if (!region || region->object.context != gpu_current())
    return gpu_misuse(GPU_INVALID_VALUE, "the argument %#llx is not memory of this context",
                      (unsigned long long)address);
  char *pointer = region->bytes + (address - region->start);
  memcpy(value, (void *)&pointer, sizeof pointer);
  gpu_work_uses(&job->work, &region->object);
  job->buffers[job->grid.buffer_count++] = (gpu_span){region->bytes, region->size};
  return GPU_OK;
}

static gpu_status capture_args(launch *job, void *const *args) {
  const gpu_kernel *kernel = job->grid.kernel;
  for (unsigned i = 0; i < kernel->param_count; i++) {
    size_t offset = param_offset(kernel, i), size = kernel->params[i].size;
    if (!args || !args[i]) return gpu_misuse(GPU_INVALID_VALUE, "argument %u is missing", i);
    if (offset + size > MAX_PARAM_BYTES) return GPU_INVALID_VALUE;
    job->args[i] = memcpy(job->values + offset, args[i], size);
    if (kernel->params[i].is_pointer && admit_pointer(job, job->args[i])) return GPU_INVALID_VALUE;
  }
  return GPU_OK;
}

static char *fiber_stacks(void) {
  static char *stacks;
  if (!stacks)
    stacks = mmap(NULL, (size_t)GPU_MAX_THREADS * GPU_STACK_BYTES, PROT_READ | PROT_WRITE,
                  MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
  gpu_require(stacks != MAP_FAILED, "mmap");
  return stacks;
}

static gpu_status run_launch(gpu_work *work) {
  static const gpu_status outcomes[] = {[GPU_NO_FAULT] = GPU_OK,
                                        [GPU_FAULT_TRAP] = GPU_TRAPPED,
                                        [GPU_FAULT_ADDRESS] = GPU_ILLEGAL_ADDRESS,
                                        [GPU_FAULT_ALIGNMENT] = GPU_MISALIGNED_ADDRESS};
  const launch *job = (launch *)work;
  return gpu_kernel_is_doomed() ? GPU_TRAPPED : outcomes[job->run_grid(&job->grid)];
}

static launch *create_launch(const function *launched, const gpu_geometry *geometry) {
  const unsigned *grid = geometry->grid, *block = geometry->block;
  launch *job = gpu_new(sizeof *job + launched->kernel->param_count * sizeof(void *));
  job->work.run = run_launch;
  job->run_grid = launched->run_grid;
  job->grid = (gpu_grid){.kernel = launched->kernel,
                         .args = job->args,
                         .blocks = {grid[0], grid[1], grid[2]},
                         .threads = {block[0], block[1], block[2]},
                         .shared_bytes = geometry->shared_bytes,
                         .buffers = job->buffers,
                         .stacks = fiber_stacks(),
                         .backwards = (int)gpu_random(2)};
  gpu_work_uses(&job->work, &launched->owner->object);
  return job;
}

gpu_status gpu_launch(gpu_handle stream_handle, gpu_handle function_handle,
                      const gpu_geometry *geometry, void *const *args) {
  gpu_stream *stream = gpu_find_in_current(GPU_STREAM, stream_handle);
  const function *launched = gpu_find_in_current(GPU_FUNCTION, function_handle);
  if (!stream || !launched) return GPU_INVALID_HANDLE;
  if (check_geometry(geometry, launched)) return GPU_INVALID_VALUE;
  launch *job = create_launch(launched, geometry);
  gpu_status status = capture_args(job, args);
  if (status)
    free(job);
  else
    gpu_enqueue(stream, &job->work);
  return status;
}
