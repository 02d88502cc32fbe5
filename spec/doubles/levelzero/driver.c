/* The driver, its devices and its context. */
#include "double.h"

#include <string.h>

static gpu_context *contexts[GPU_MAX_DEVICES];

/* Handles point at these. A newer loader looks at their first words. */
static void *the_driver[8], *the_context[8], *devices[GPU_MAX_DEVICES][8];

ze_result_t leave(gpu_status status) {
  static const ze_result_t results[GPU_STATUS_COUNT] = {
      [GPU_NOT_READY] = ZE_RESULT_NOT_READY,
      [GPU_OUT_OF_MEMORY] = ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY,
      [GPU_NO_DEVICE] = ZE_RESULT_ERROR_UNINITIALIZED,
      [GPU_INVALID_IMAGE] = ZE_RESULT_ERROR_MODULE_BUILD_FAILURE,
      [GPU_NOT_FOUND] = ZE_RESULT_ERROR_INVALID_KERNEL_NAME,
      [GPU_INVALID_GROUP] = ZE_RESULT_ERROR_INVALID_GROUP_SIZE_DIMENSION,
      [GPU_ILLEGAL_ADDRESS] = ZE_RESULT_ERROR_DEVICE_LOST,
      [GPU_TRAPPED] = ZE_RESULT_ERROR_DEVICE_LOST,
      [GPU_INJECTED] = ZE_RESULT_ERROR_UNKNOWN};
  gpu_leave();
  return !status || results[status] ? results[status] : ZE_RESULT_ERROR_INVALID_ARGUMENT;
}

gpu_status check_type(ze_structure_type_t given, ze_structure_type_t wanted) {
  if (given == wanted) return GPU_OK;
  return gpu_misuse(GPU_INVALID_VALUE, "stype is %#x, not %#x", given, wanted);
}

static int number_of(ze_device_handle_t device) {
  return (int)(((uintptr_t)device - (uintptr_t)devices) / sizeof *devices);
}

gpu_status use_device(ze_device_handle_t device) {
  if (gpu_check_device(number_of(device))) return GPU_INVALID_DEVICE;
  gpu_set_current(contexts[number_of(device)]);
  return gpu_check_context(gpu_current());
}

gpu_status use_first_device(void) { return gpu_set_current(contexts[0]); }

gpu_status use_object(gpu_kind kind, void *handle) {
  const gpu_object *object = gpu_find(kind, handle);
  return object ? gpu_set_current(object->context) : GPU_INVALID_HANDLE;
}

/* ---- The driver ---- */

static ze_result_t init(ze_init_flags_t flags) {
  (void)flags;
  return CALL(0, gpu_init());
}

static ze_result_t get_drivers(uint32_t *count, ze_driver_handle_t *handles) {
  if (handles && *count) *handles = (ze_driver_handle_t)the_driver;
  return CALL(GPU_NEEDS_INIT, ANSWER(count, 1));
}

static ze_result_t get_api_version(ze_driver_handle_t driver, ze_api_version_t *version) {
  (void)driver;
  return CALL(0, ANSWER(version, ZE_API_VERSION_1_1));
}

static ze_result_t list_extensions(ze_driver_handle_t driver, uint32_t *count,
                                   ze_driver_extension_properties_t *extensions) {
  (void)driver, (void)extensions;
  return CALL(0, ANSWER(count, 0));
}

static ze_result_t describe_driver(ze_driver_handle_t driver, ze_driver_properties_t *properties) {
  (void)driver;
  properties->driverVersion = 1;
  return CALL(GPU_NEEDS_INIT, check_type(properties->stype, ZE_STRUCTURE_TYPE_DRIVER_PROPERTIES));
}

static ze_result_t find_extension(ze_driver_handle_t driver, const char *name, void **function) {
  (void)driver;
  *function = strcmp(name, "zexDriverImportExternalPointer") == 0    ? (void *)pin
              : strcmp(name, "zexDriverReleaseImportedPointer") == 0 ? (void *)unpin
                                                                     : NULL;
  return *function ? ZE_RESULT_SUCCESS : ZE_RESULT_ERROR_INVALID_ARGUMENT;
}

/* ---- Devices ---- */

static gpu_status list_devices(uint32_t *count, ze_device_handle_t *handles) {
  unsigned present = gpu_get_settings()->devices;
  if (*count == 0 || *count > present) *count = present;
  for (uint32_t i = 0; handles && i < *count; i++) handles[i] = (ze_device_handle_t)devices[i];
  return GPU_OK;
}

static ze_result_t get_devices(ze_driver_handle_t driver, uint32_t *count,
                               ze_device_handle_t *handles) {
  (void)driver;
  return CALL(ASKS, list_devices(count, handles));
}

/* Checks the struct's type, and fills the rest of it. */
#define DESCRIBE(properties, type, ...)                                                            \
  CALL(ASKS, gpu_check_device(number_of(device))                                                   \
                 ?: check_type((properties)->stype, ZE_STRUCTURE_TYPE_##type)                      \
                 ?: ANSWER(properties, ((__typeof__(*(properties))){(properties)->stype,           \
                                                                    (properties)->pNext, __VA_ARGS__})))

static ze_result_t describe_device(ze_device_handle_t device, ze_device_properties_t *properties) {
  return DESCRIBE(properties, DEVICE_PROPERTIES, .type = ZE_DEVICE_TYPE_GPU,
                  .maxMemAllocSize = gpu_get_settings()->memory / 2,
                  .timerResolution = TICK_NANOSECONDS, .kernelTimestampValidBits = 32,
                  .uuid = {{'z', 'e', (uint8_t)number_of(device)}}, .name = "Level Zero double");
}

static ze_result_t describe_compute(ze_device_handle_t device,
                                    ze_device_compute_properties_t *properties) {
  return DESCRIBE(properties, DEVICE_COMPUTE_PROPERTIES, .maxTotalGroupSize = MAX_GROUP,
                  .maxGroupSizeX = MAX_GROUP, .maxGroupSizeY = MAX_GROUP,
                  .maxGroupSizeZ = MAX_GROUP, .maxGroupCountX = UINT32_MAX,
                  .maxGroupCountY = UINT32_MAX, .maxGroupCountZ = UINT32_MAX,
                  .maxSharedLocalMemory = LOCAL_BYTES);
}

static ze_result_t describe_modules(ze_device_handle_t device,
                                    ze_device_module_properties_t *properties) {
  return DESCRIBE(properties, DEVICE_MODULE_PROPERTIES,
                  .spirvVersionSupported = ZE_MAKE_VERSION(1, 2),
                  .flags = ZE_DEVICE_MODULE_FLAG_FP64);
}

static ze_result_t describe_access(ze_device_handle_t device,
                                   ze_device_memory_access_properties_t *properties) {
  return DESCRIBE(properties, DEVICE_MEMORY_ACCESS_PROPERTIES,
                  .deviceAllocCapabilities = ZE_MEMORY_ACCESS_CAP_FLAG_RW);
}

static ze_result_t describe_memory(ze_device_handle_t device, uint32_t *count,
                                   ze_device_memory_properties_t *properties) {
  *count = 1;
  return DESCRIBE(properties, DEVICE_MEMORY_PROPERTIES, .totalSize = gpu_get_settings()->memory);
}

/* The first group only copies, so a back end must look for the one that computes. */
static ze_result_t describe_queues(ze_device_handle_t device, uint32_t *count,
                                   ze_command_queue_group_properties_t *groups) {
  *count = 2;
  groups[0].flags = ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COPY;
  return DESCRIBE(&groups[1], COMMAND_QUEUE_GROUP_PROPERTIES,
                  .flags = ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE, .numQueues = QUEUES);
}

static ze_result_t reaches(ze_device_handle_t device, ze_device_handle_t peer, ze_bool_t *can) {
  int answer = 0;
  return CALL(ASKS, can_access_peer(&answer, number_of(device), number_of(peer))
                        ?: ANSWER(can, (ze_bool_t)answer));
}

/* ---- Contexts. The end of the last one shows what has leaked ---- */

static gpu_status hold_devices(bool holds) {
  gpu_status status = GPU_OK;
  for (int i = 0; i < (int)gpu_get_settings()->devices && !status; i++)
    status = holds ? gpu_context_retain(i, &contexts[i]) : gpu_context_release(i);
  return status;
}

static ze_result_t create_context(ze_driver_handle_t driver, const ze_context_desc_t *desc,
                                  ze_context_handle_t *context) {
  (void)driver;
  return CALL(ASKS, check_type(desc->stype, ZE_STRUCTURE_TYPE_CONTEXT_DESC)
                        ?: hold_devices(true) ?: ANSWER(context, (ze_context_handle_t)the_context));
}

static ze_result_t destroy_context(ze_context_handle_t context) {
  (void)context;
  return CALL(GPU_NEEDS_INIT, hold_devices(false));
}

TABLE(Global, global, .pfnInit = init)
TABLE(Driver, driver, .pfnGet = get_drivers, .pfnGetApiVersion = get_api_version,
      .pfnGetProperties = describe_driver, .pfnGetExtensionProperties = list_extensions,
      .pfnGetExtensionFunctionAddress = find_extension)
TABLE(Device, device, .pfnGet = get_devices, .pfnGetProperties = describe_device,
      .pfnGetComputeProperties = describe_compute, .pfnGetModuleProperties = describe_modules,
      .pfnGetMemoryAccessProperties = describe_access, .pfnGetMemoryProperties = describe_memory,
      .pfnGetCommandQueueGroupProperties = describe_queues, .pfnCanAccessPeer = reaches)
TABLE(Context, context, .pfnCreate = create_context, .pfnDestroy = destroy_context,
      .pfnMakeMemoryResident = make_resident)
