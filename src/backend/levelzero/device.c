/* Finds the devices of every Level Zero driver, and opens one. */
#include "backend/levelzero/levelzero.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#define LOADER "libze_loader.so.1"

enum { MOST_PLATFORMS = 8, MOST_GROUPS = 8 };

typedef struct levelzero_driver {
  levelzero_api api;
  const char *cache_dir;
  uint32_t platform_count;
  levelzero_platform platforms[MOST_PLATFORMS];
  unsigned count;
  levelzero_device devices[IRT_MAX_DEVICES];
} levelzero_driver;

/* ---- One device ---- */

static const char *kind_of(uint32_t type) {
  if (type == ZE_DEVICE_TYPE_GPU) return "gpu";
  if (type == ZE_DEVICE_TYPE_CPU) return "cpu";
  return type == ZE_DEVICE_TYPE_FPGA ? "fpga" : "accelerator";
}

static ze_result_t read_hardware(const levelzero_api *api, levelzero_device *device) {
  ze_device_properties_t *properties = &device->properties;
  properties->stype = ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES;
  ze_device_memory_access_properties_t access = {
      .stype = ZE_STRUCTURE_TYPE_DEVICE_MEMORY_ACCESS_PROPERTIES};
  ze_result_t error = api->zeDeviceGetProperties(device->handle, properties);
  if (!error) error = api->zeDeviceGetMemoryAccessProperties(device->handle, &access);
  irt_hardware *hardware = &device->hardware;
  *hardware = (irt_hardware){
      .kind = kind_of(properties->type),
      .takes_offsets = true,
      .shares_memory = properties->flags & ZE_DEVICE_PROPERTY_FLAG_INTEGRATED &&
                       access.sharedSystemAllocCapabilities & ZE_MEMORY_ACCESS_CAP_FLAG_RW};
  memcpy(hardware->model, properties->name, sizeof hardware->model - 1);
  memcpy(hardware->uuid, properties->uuid.id, sizeof hardware->uuid);
  return error;
}

/* Allocations come from the first of a device's memories. */
static ze_result_t read_memory(const levelzero_api *api, levelzero_device *device) {
  ze_device_memory_properties_t memory = {.stype = ZE_STRUCTURE_TYPE_DEVICE_MEMORY_PROPERTIES};
  ze_result_t error = api->zeDeviceGetMemoryProperties(device->handle, &(uint32_t){1}, &memory);
  device->hardware.memory = max_size(memory.totalSize, device->properties.maxMemAllocSize);
  return error;
}

static ze_result_t read_limits(const levelzero_api *api, levelzero_device *device) {
  ze_device_compute_properties_t most = {.stype = ZE_STRUCTURE_TYPE_DEVICE_COMPUTE_PROPERTIES};
  ze_device_module_properties_t modules = {.stype = ZE_STRUCTURE_TYPE_DEVICE_MODULE_PROPERTIES};
  ze_result_t error = api->zeDeviceGetComputeProperties(device->handle, &most);
  if (!error) error = api->zeDeviceGetModuleProperties(device->handle, &modules);
  device->limits = (grid_limits){most.maxTotalGroupSize,
                                 {most.maxGroupSizeX, most.maxGroupSizeY, most.maxGroupSizeZ},
                                 {most.maxGroupCountX, most.maxGroupCountY, most.maxGroupCountZ}};
  device->local_memory = most.maxSharedLocalMemory;
  device->has_doubles = modules.flags & ZE_DEVICE_MODULE_FLAG_FP64;
  return modules.spirvVersionSupported || error ? error : ZE_RESULT_ERROR_UNSUPPORTED_FEATURE;
}

static ze_result_t find_queues(const levelzero_api *api, levelzero_device *device) {
  ze_command_queue_group_properties_t groups[MOST_GROUPS] = {0};
  for (size_t i = 0; i < MOST_GROUPS; i++)
    groups[i].stype = ZE_STRUCTURE_TYPE_COMMAND_QUEUE_GROUP_PROPERTIES;
  uint32_t count = MOST_GROUPS;
  ze_result_t error = api->zeDeviceGetCommandQueueGroupProperties(device->handle, &count, groups);
  for (uint32_t i = 0; i < min_size(count, MOST_GROUPS) && !error; i++) {
    if (!(groups[i].flags & ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE)) continue;
    device->queue_group = i;
    device->queue_count = groups[i].numQueues;
    return ZE_RESULT_SUCCESS;
  }
  return error ? error : ZE_RESULT_ERROR_UNSUPPORTED_FEATURE;
}

static ze_result_t inspect(const levelzero_api *api, levelzero_device *device) {
  ze_result_t error = read_hardware(api, device);
  if (!error) error = read_memory(api, device);
  if (!error) error = read_limits(api, device);
  return error ? error : find_queues(api, device);
}

/* ---- Discovery ---- */

static void find_pin_functions(const levelzero_api *api, levelzero_platform *platform) {
  static const char *const names[] = {LEVELZERO_PIN_FUNCTIONS(LIBRARY_NAME)};
  void *pin = NULL, *unpin = NULL;
  if (api->zeDriverGetExtensionFunctionAddress(platform->handle, names[0], &pin) ||
      api->zeDriverGetExtensionFunctionAddress(platform->handle, names[1], &unpin) || !unpin)
    return;
  platform->zexDriverImportExternalPointer = pin;
  platform->zexDriverReleaseImportedPointer = unpin;
}

static ze_result_t start_platform(const levelzero_api *api, levelzero_platform *platform) {
  ze_driver_properties_t properties = {.stype = ZE_STRUCTURE_TYPE_DRIVER_PROPERTIES};
  ze_context_desc_t desc = {.stype = ZE_STRUCTURE_TYPE_CONTEXT_DESC};
  ze_result_t error = api->zeDriverGetProperties(platform->handle, &properties);
  platform->version = properties.driverVersion;
  find_pin_functions(api, platform);
  return error ? error : api->zeContextCreate(platform->handle, &desc, &platform->context);
}

/* A device that cannot run kernels, such as an NPU, must not hide the others. */
static ze_result_t add_devices(levelzero_driver *driver, const levelzero_platform *platform) {
  ze_device_handle_t handles[IRT_MAX_DEVICES];
  uint32_t count = IRT_MAX_DEVICES;
  ze_result_t error = driver->api.zeDeviceGet(platform->handle, &count, handles);
  if (error) return error;
  for (uint32_t i = 0; i < count && driver->count < IRT_MAX_DEVICES; i++) {
    levelzero_device device = {.handle = handles[i], .platform = platform};
    ze_result_t outcome = inspect(&driver->api, &device);
    if (outcome)
      error = outcome;
    else
      driver->devices[driver->count++] = device;
  }
  return error;
}

static irt_status find_devices(levelzero_driver *driver) {
  ze_driver_handle_t handles[MOST_PLATFORMS];
  uint32_t count = MOST_PLATFORMS;
  ze_result_t error = driver->api.zeInit(0);
  if (error == ZE_RESULT_ERROR_UNINITIALIZED)
    return irt_fail(IRT_NO_DEVICE, "the Level Zero loader finds no driver that has a device");
  if (!error) error = driver->api.zeDriverGet(&count, handles);
  TRY(levelzero_check(error, "start"));
  for (uint32_t i = 0; i < min_size(count, MOST_PLATFORMS); i++) {
    levelzero_platform *platform = &driver->platforms[driver->platform_count++];
    platform->handle = handles[i];
    ze_result_t outcome = start_platform(&driver->api, platform);
    if (!outcome) outcome = add_devices(driver, platform);
    if (outcome) error = outcome;
  }
  if (driver->count > 0) return IRT_OK;
  TRY(levelzero_check(error, "find a device that runs SPIR-V"));
  return irt_fail(IRT_NO_DEVICE, "the Level Zero drivers have no device");
}

static irt_status start(levelzero_driver *driver) {
  static const char *const names[] = {LEVELZERO_FUNCTIONS(LIBRARY_NAME)};
  void *library = library_open(LOADER);
  if (!library)
    return irt_fail(IRT_NO_DEVICE, "no Level Zero loader (%s): install it, and Intel's GPU driver",
                    dlerror());
  const char *missing = library_bind(library, names, COUNT_OF(names), &driver->api);
  if (missing) return irt_fail(IRT_NO_DEVICE, LOADER " lacks %s: version 1.1 is needed", missing);
  return find_devices(driver);
}

irt_status levelzero_load(const irt_backend_config *config, void **handle, unsigned *count) {
  levelzero_driver *driver = calloc(1, sizeof *driver);
  if (!driver) return out_of_memory();
  driver->cache_dir = config->cache_dir;
  irt_status status = start(driver);
  *count = driver->count;
  if (status == IRT_OK)
    *handle = driver;
  else
    levelzero_unload(driver);
  return status;
}

void levelzero_unload(void *handle) {
  levelzero_driver *driver = handle;
  for (uint32_t i = 0; i < driver->platform_count; i++)
    if (driver->platforms[i].context) driver->api.zeContextDestroy(driver->platforms[i].context);
  free(driver);
}

void levelzero_describe(void *handle, unsigned index, irt_hardware *hardware) {
  *hardware = ((const levelzero_driver *)handle)->devices[index].hardware;
}

/* ---- Contexts ---- */

irt_status levelzero_open(void *handle, unsigned index, void **opened) {
  const levelzero_driver *driver = handle;
  levelzero_context *context = malloc(sizeof *context);
  if (!context) return out_of_memory();
  *context = (levelzero_context){.api = &driver->api,
                                 .device = &driver->devices[index],
                                 .handle = driver->devices[index].platform->context,
                                 .cache_dir = driver->cache_dir,
                                 .foreign = {.context = context,
                                             .number = (int)index,
                                             .allocate = levelzero_allocate,
                                             .release = levelzero_release,
                                             .finish = levelzero_stream_finish}};
  *opened = context;
  return IRT_OK;
}

void levelzero_close(void *handle) {
  levelzero_context *context = handle;
  foreign_device_clear(&context->foreign);
  levelzero_destroy_events(context);
  free(context);
}

bool levelzero_reaches(void *handle, void *other) {
  const levelzero_context *context = handle, *peer = other;
  if (context->device == peer->device) return true;
  ze_bool_t can = false;
  return context->handle == peer->handle &&
         !context->api->zeDeviceCanAccessPeer(context->device->handle, peer->device->handle,
                                              &can) &&
         can;
}
