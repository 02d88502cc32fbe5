/* Modules, kernels and launches. A module's native form is its bitcode. */
#include "double.h"
#include "pocl.h"

#include <string.h>

enum { MAX_VALUE_BYTES = 2048 };

typedef struct module {
  gpu_object object;
  blob bitcode;
  cl_program program;
} module;

/* What a launch captures from its kernel. */
typedef struct settings {
  unsigned count;
  struct argument {
    size_t size; /* 0 until it is set */
    bool has_value;
    _Alignas(8) char value[MAX_VALUE_BYTES];
  } args[IRT_MAX_ARGS];
  pocl_range range;
} settings;

typedef struct kernel {
  gpu_object object;
  module *owner;
  cl_kernel handle;
  settings settings;
} kernel;

typedef struct launch {
  gpu_work work;
  command command;
  cl_kernel handle;
  pocl_arg args[IRT_MAX_ARGS];
  unsigned count;
  pocl_range range;
  struct argument values[];
} launch;

/* ---- Modules ---- */

static void finalize_module(void *object) {
  module *self = object;
  clReleaseProgram(self->program);
  blob_free(&self->bitcode);
}

static gpu_status new_module(const ze_module_desc_t *desc, ze_module_handle_t *handle, blob *log) {
  blob bitcode = {0};
  if (desc->format == ZE_MODULE_FORMAT_NATIVE)
    blob_append(&bitcode, desc->pInputModule, desc->inputSize);
  bool readable =
      bitcode.size || pocl_translate(desc->pInputModule, desc->inputSize, &bitcode, log);
  cl_program program = readable ? pocl_build(&bitcode, log) : NULL;
  if (!program) {
    blob_free(&bitcode);
    return GPU_INVALID_IMAGE;
  }
  module *made = gpu_object_create(GPU_MODULE, sizeof *made, finalize_module);
  made->bitcode = bitcode;
  made->program = program;
  return ANSWER(handle, made->object.handle);
}

static ze_result_t create_module(ze_context_handle_t context, ze_device_handle_t device,
                                 const ze_module_desc_t *desc, ze_module_handle_t *handle,
                                 ze_module_build_log_handle_t *log) {
  (void)context;
  *log = gpu_new(sizeof(blob));
  return CALL(ASKS, check_type(desc->stype, ZE_STRUCTURE_TYPE_MODULE_DESC)
                        ?: use_device(device) ?: new_module(desc, handle, (blob *)*log));
}

static ze_result_t destroy_module(ze_module_handle_t handle) {
  return CALL(0, gpu_object_destroy(gpu_find(GPU_MODULE, handle)));
}

static gpu_status hand_over(const void *bytes, size_t size, size_t *told, void *to) {
  if (to && *told < size) return gpu_misuse(GPU_INVALID_VALUE, "the buffer is too small");
  if (to) memcpy(to, bytes, size);
  return ANSWER(told, size);
}

static gpu_status hand_over_bitcode(const module *self, size_t *size, void *to) {
  return self ? hand_over(self->bitcode.data, self->bitcode.size, size, to) : GPU_INVALID_HANDLE;
}

static ze_result_t get_native(ze_module_handle_t handle, size_t *size, uint8_t *binary) {
  return CALL(ASKS, hand_over_bitcode(gpu_find(GPU_MODULE, handle), size, binary));
}

static ze_result_t get_log(ze_module_build_log_handle_t handle, size_t *size, char *text) {
  const blob *log = (blob *)handle;
  return CALL(ASKS, hand_over(blob_text(log), log->size + 1, size, text));
}

static ze_result_t destroy_log(ze_module_build_log_handle_t handle) {
  blob_free((blob *)handle);
  free(handle);
  return ZE_RESULT_SUCCESS;
}

/* ---- Kernels ---- */

#define WITH_KERNEL(handle, work)                                                                  \
  kernel *self = NULL;                                                                             \
  return CALL(ASKS, use_object(GPU_FUNCTION, handle)                                               \
                        ?: ANSWER(&self, gpu_find(GPU_FUNCTION, handle)) ?: (work))

static void finalize_kernel(void *object) {
  kernel *self = object;
  clReleaseKernel(self->handle);
  self->owner->object.users--;
}

static gpu_status new_kernel(module *owner, const char *name, ze_kernel_handle_t *handle) {
  cl_kernel found = clCreateKernel(owner->program, name, NULL);
  if (!found) return GPU_NOT_FOUND;
  kernel *made = gpu_object_create(GPU_FUNCTION, sizeof *made, finalize_kernel);
  made->owner = owner;
  made->handle = found;
  owner->object.users++;
  clGetKernelInfo(found, CL_KERNEL_NUM_ARGS, sizeof(cl_uint), &made->settings.count, NULL);
  return ANSWER(handle, made->object.handle);
}

static ze_result_t create_kernel(ze_module_handle_t owner, const ze_kernel_desc_t *desc,
                                 ze_kernel_handle_t *handle) {
  return CALL(ASKS, check_type(desc->stype, ZE_STRUCTURE_TYPE_KERNEL_DESC)
                        ?: use_object(GPU_MODULE, owner)
                        ?: new_kernel(gpu_find(GPU_MODULE, owner), desc->pKernelName, handle));
}

static ze_result_t destroy_kernel(ze_kernel_handle_t handle) {
  return CALL(0, gpu_object_destroy(gpu_find(GPU_FUNCTION, handle)));
}

static gpu_status describe(const kernel *self, ze_kernel_properties_t *properties) {
  properties->numKernelArgs = self->settings.count;
  properties->localMemSize = (uint32_t)pocl_local_bytes(self->handle);
  return check_type(properties->stype, ZE_STRUCTURE_TYPE_KERNEL_PROPERTIES);
}

static ze_result_t describe_kernel(ze_kernel_handle_t handle, ze_kernel_properties_t *properties) {
  WITH_KERNEL(handle, describe(self, properties));
}

static gpu_status store_argument(settings *into, uint32_t index, size_t size, const void *value) {
  if (index >= into->count || size == 0 || (value && size > MAX_VALUE_BYTES))
    return gpu_misuse(GPU_INVALID_VALUE, "argument %u of %zu bytes", index, size);
  into->args[index].size = size;
  into->args[index].has_value = value != NULL;
  if (value) memcpy(into->args[index].value, value, size);
  return GPU_OK;
}

static ze_result_t set_argument(ze_kernel_handle_t handle, uint32_t index, size_t size,
                                const void *value) {
  WITH_KERNEL(handle, store_argument(&self->settings, index, size, value));
}

static gpu_status store_triple(size_t triple[3], size_t x, size_t y, size_t z) {
  triple[0] = x, triple[1] = y, triple[2] = z;
  return GPU_OK;
}

static ze_result_t set_group(ze_kernel_handle_t handle, uint32_t x, uint32_t y, uint32_t z) {
  WITH_KERNEL(handle, (double)x * y * z > MAX_GROUP
                          ? GPU_INVALID_GROUP
                          : store_triple(self->settings.range.group, x, y, z));
}

static ze_result_t set_offset(ze_kernel_handle_t handle, uint32_t x, uint32_t y, uint32_t z) {
  WITH_KERNEL(handle, store_triple(self->settings.range.offset, x, y, z));
}

/* ---- Launches ---- */

static gpu_status run_launch(gpu_work *work) {
  const launch *self = (launch *)work;
  bool ran =
      !gpu_kernel_is_doomed() && pocl_run(self->handle, self->args, self->count, &self->range);
  return ran ? GPU_OK : GPU_TRAPPED;
}

static gpu_status enqueue_launch(command *self, gpu_handle stream) {
  gpu_enqueue(gpu_find(GPU_STREAM, stream), self->block);
  return GPU_OK;
}

/* A value that is a device's address stands for the rest of that allocation. */
static gpu_status capture(launch *self, struct argument *given, pocl_arg *arg) {
  *arg = (pocl_arg){.value = given->has_value ? given->value : NULL, .size = given->size};
  if (given->size == 0) return gpu_misuse(GPU_INVALID_VALUE, "an argument was never set");
  gpu_address address = 0;
  if (given->has_value && given->size == sizeof address)
    memcpy(&address, given->value, sizeof address);
  gpu_region *region = gpu_region_at(GPU_ALLOCATION, address);
  if (!region) return GPU_OK;
  if (region->object.context != gpu_current())
    return gpu_misuse(GPU_INVALID_VALUE, "an argument is the memory of another device");
  size_t offset = address - region->start;
  *arg = (pocl_arg){.bytes = region->bytes + offset, .size = region->size - offset};
  gpu_work_uses(&self->work, &region->object);
  return GPU_OK;
}

static gpu_status new_launch(kernel *launched, const ze_group_count_t *groups, launch **made) {
  const settings *given = &launched->settings;
  launch *self = *made = gpu_new(sizeof *self + given->count * sizeof *self->values);
  self->work.run = run_launch;
  self->command = (command){.enqueue = enqueue_launch, .block = self};
  self->handle = launched->handle;
  self->count = given->count;
  self->range = given->range;
  const size_t *group = given->range.group;
  store_triple(self->range.size, groups->groupCountX * group[0], groups->groupCountY * group[1],
               groups->groupCountZ * group[2]);
  gpu_work_uses(&self->work, &launched->object);
  memcpy(self->values, given->args, given->count * sizeof *self->values);
  for (unsigned i = 0; i < given->count; i++)
    gpu_require(capture(self, &self->values[i], &self->args[i]) == GPU_OK, "gpu double");
  return GPU_OK;
}

ze_result_t append_launch(ze_command_list_handle_t list, ze_kernel_handle_t handle,
                          const ze_group_count_t *groups, ze_event_handle_t signal,
                          uint32_t wait_count, ze_event_handle_t *waits) {
  (void)waits;
  launch *made = NULL;
  WITH_KERNEL(handle, !gpu_find_in_current(GPU_LIST, list)
                          ? GPU_INVALID_HANDLE
                          : new_launch(self, groups, &made)
                                ?: list_append(list, &made->command, signal, wait_count));
}

TABLE(Module, module, .pfnCreate = create_module, .pfnDestroy = destroy_module,
      .pfnGetNativeBinary = get_native)
TABLE(ModuleBuildLog, module_build_log, .pfnGetString = get_log, .pfnDestroy = destroy_log)
TABLE(Kernel, kernel, .pfnCreate = create_kernel, .pfnDestroy = destroy_kernel,
      .pfnGetProperties = describe_kernel, .pfnSetArgumentValue = set_argument,
      .pfnSetGroupSize = set_group)
TABLE(KernelExp, kernel_exp, .pfnSetGlobalOffsetExp = set_offset)
