/* The HIP back end: AMD's runtime under the code in backend/simt. */
#include "backend/hip/hip.h"

#include "backend/backends.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define RUNTIME "libamdhip64.so"

enum { NEWEST_MAJOR = 7, OLDEST_MAJOR = 5 };

#define AGREES(name, value, cuda, hip) _Static_assert((int)(hip) == (value), #hip);
SIMT_CONSTANTS(AGREES)

/* ---- The runtime ---- */

/* Takes the newest version under `root`, or with no root on the library path. `obstacle` gets the
 * reason for one that is there and cannot be loaded. */
static bool open_runtime(hip_driver *driver, const char *root, file_path obstacle) {
  for (driver->major = NEWEST_MAJOR; driver->major >= OLDEST_MAJOR; driver->major--) {
    file_path path;
    path_format(path, "%s%s" RUNTIME ".%d", root ? root : "", root ? "/lib/" : "", driver->major);
    driver->library = library_open(path);
    if (driver->library) return true;
    const char *failure = dlerror();
    bool is_absent = strstr(failure, RUNTIME) && strstr(failure, strerror(ENOENT));
    if (!is_absent) path_format(obstacle, "%s", failure);
  }
  return false;
}

static irt_status find_runtime(hip_driver *driver) {
  const char *root = secure_getenv("ROCM_PATH");
  file_path obstacle = "";
  if (open_runtime(driver, NULL, obstacle) ||
      (root && *root && open_runtime(driver, root, obstacle)) ||
      open_runtime(driver, "/opt/rocm", obstacle))
    return IRT_OK;
  if (obstacle[0])
    return irt_fail(IRT_NO_DEVICE, "ROCm's " RUNTIME " cannot be loaded: %s", obstacle);
  return irt_fail(IRT_NO_DEVICE, "no ROCm (" RUNTIME
                                 ".5, .6 or .7 was not found): install it, or set ROCM_PATH to it");
}

/* The runtime starts itself. Where there is no GPU, ROCm 5's hipInit gives another cause. */
static simt_calls calls_of(const hip_api *api) {
  return (simt_calls){.version = api->hipRuntimeGetVersion,
                      .device_count = api->hipGetDeviceCount,
                      .device_at = api->hipDeviceGet,
                      .device_name = api->hipDeviceGetName,
                      .device_uuid = api->hipDeviceGetUuid,
                      .device_memory = api->hipDeviceTotalMem,
                      .device_attribute = api->hipDeviceGetAttribute,
                      .device_reaches = api->hipDeviceCanAccessPeer,
                      .device_finish = api->hipDeviceSynchronize,
                      .module_unload = api->hipModuleUnload,
                      .module_function = api->hipModuleGetFunction,
                      .function_attribute = api->hipFuncGetAttribute,
                      .launch = api->hipModuleLaunchKernel,
                      .pin = api->hipHostRegister,
                      .unpin = api->hipHostUnregister,
                      .stream_create = api->hipStreamCreateWithFlags,
                      .stream_destroy = api->hipStreamDestroy,
                      .stream_poll = api->hipStreamQuery,
                      .stream_finish = api->hipStreamSynchronize,
                      .stream_await = api->hipStreamWaitEvent,
                      .event_create = api->hipEventCreateWithFlags,
                      .event_destroy = api->hipEventDestroy,
                      .event_record = api->hipEventRecord,
                      .event_poll = api->hipEventQuery,
                      .event_milliseconds = api->hipEventElapsedTime,
                      .forget_error = api->hipGetLastError};
}

static irt_status bind_runtime(simt_driver *shared) {
  static const char *const names[] = {HIP_FUNCTIONS(LIBRARY_NAME)};
  static const char *const renamed[] = {"hipGetDevicePropertiesR0600", "hipGetDeviceProperties"};
  hip_driver *driver = (hip_driver *)shared;
  TRY(find_runtime(driver));
  const char *missing = library_bind(driver->library, names, COUNT_OF(names), &driver->api);
  if (!missing && library_bind(driver->library, &renamed[0], 1, (void *)&driver->get_properties))
    missing = library_bind(driver->library, &renamed[1], 1, (void *)&driver->get_properties);
  if (missing)
    return irt_fail(IRT_NO_DEVICE, RUNTIME ".%d lacks %s: ROCm 5.1 or later is needed",
                    driver->major, missing);
  shared->calls = calls_of(&driver->api);
  return IRT_OK;
}

/* No attribute gives the architecture, and its place among the properties depends on the version.
 * But nothing else that follows the device's name can start as it does. */
static hipError_t read_arch(const hip_driver *driver, simt_device *device) {
  hipDeviceProp_t properties = {0};
  hipError_t error = driver->get_properties(&properties, device->handle);
  if (error) return error;
  const char *arch = memmem(properties.rest, sizeof properties.rest, "gfx", strlen("gfx"));
  if (!arch) return hipErrorNotFound;
  snprintf(device->arch.name, sizeof device->arch.name, "%s", arch);
  if (!device->hardware.model[0]) /* as for a card that libdrm's list of names lacks */
    snprintf(device->hardware.model, sizeof device->hardware.model, "AMD %.*s",
             (int)strcspn(arch, ":"), arch);
  return hipSuccess;
}

/* Whatever the attributes say, a launch has fewer than 2^32 threads along each axis. */
static hipError_t inspect(const simt_driver *driver, simt_device *device) {
  grid_limits *limits = &device->limits;
  for (int axis = 0; axis < 3; axis++)
    limits->grid[axis] = (uint32_t)min_size(limits->grid[axis], UINT32_MAX / limits->block[axis]);
  device->largest_pitch--; /* some versions refuse the very pitch that they name */
  return read_arch(hip_driver_of(driver), device);
}

static bool loses_context(hipError_t error) {
  switch (error) {
  case hipErrorDeinitialized:
  case hipErrorECCNotCorrectable:
  case hipErrorIllegalAddress:
  case hipErrorLaunchTimeOut:
  case hipErrorContextIsDestroyed:
  case hipErrorAssert:
  case hipErrorLaunchFailure:
    return true;
  default:
    return false;
  }
}

static simt_error explain(const simt_driver *driver, hipError_t error) {
  const hip_api *api = &hip_driver_of(driver)->api;
  return (simt_error){.name = api->hipGetErrorName(error),
                      .text = api->hipGetErrorString(error),
                      .loses_context = loses_context(error)};
}

/* ---- Contexts, which to HIP are devices ---- */

static uintptr_t enter(const simt_context *context) {
  int before = context->device->handle;
  hip_api_of(context)->hipGetDevice(&before);
  if (before != context->device->handle) hip_api_of(context)->hipSetDevice(context->device->handle);
  return (uintptr_t)before;
}

static void leave(const simt_context *context, uintptr_t before) {
  if ((int)before != context->device->handle) hip_api_of(context)->hipSetDevice((int)before);
}

static hipError_t enable_peer(const simt_context *context, const simt_context *peer) {
  return hip_api_of(context)->hipDeviceEnablePeerAccess(peer->device->handle, 0);
}

/* ---- Kernels ---- */

static hipError_t load_module(const simt_context *context, const void *image, hipModule_t *module,
                              char *log, size_t log_size) {
  hipError_t error = hip_api_of(context)->hipModuleLoadData(module, image);
  if (error == hipErrorNoBinaryForGpu)
    snprintf(log, log_size, "The device needs code for %s", context->device->arch.name);
  return error;
}

static const simt_vendor amd = {
    .title = "HIP",
    .no_gpu = "ROCm finds no GPU",
    .hiding_variables = (const char *const[]){"HIP_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES",
                                              "CUDA_VISIBLE_DEVICES", NULL},
    .driver_size = sizeof(hip_driver),
    .attributes = {.block = hipDeviceAttributeMaxBlockDimX,
                   .grid = hipDeviceAttributeMaxGridDimX,
                   .pitch = hipDeviceAttributeMaxPitch,
                   .shared_memory = hipDeviceAttributeMaxSharedMemoryPerBlock},
    .bind = bind_runtime,
    .inspect = inspect,
    .explain = explain,
    .enter = enter,
    .leave = leave,
    .enable_peer = enable_peer,
    .allocate = hip_allocate,
    .release = hip_release,
    .copy_row = hip_copy_row,
    .copy_box = hip_copy_box,
    .set = hip_set,
    .find_compiler = hip_find_compiler,
    .is_truncated = hip_is_truncated,
    .load_module = load_module,
};

static irt_status load(const irt_backend_config *config, void **driver, unsigned *count) {
  return simt_load(&amd, config, driver, count);
}

const irt_backend hip_backend = SIMT_BACKEND("hip", load);
