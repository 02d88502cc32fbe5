/* Loads NVIDIA's driver, finds its devices, and opens their primary contexts. */
#include "backend/cuda/cuda.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#define DRIVER "libcuda.so.1"

static CUresult read_attributes(const cuda_api *api, cuda_device *device) {
  uint32_t major = 0, minor = 0;
  const struct {
    CUdevice_attribute first;
    unsigned count;
    uint32_t *values;
  } runs[] = {
      {CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X, 3, device->limits.block},
      {CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X, 3, device->limits.grid},
      {CU_DEVICE_ATTRIBUTE_MAX_PITCH, 1, &device->largest_pitch},
      {CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, 1, &device->shared_memory},
      {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 1, &major},
      {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 1, &minor},
  };
  CUresult error = CUDA_SUCCESS;
  for (size_t i = 0; i < COUNT_OF(runs); i++)
    for (unsigned j = 0; j < runs[i].count && !error; j++)
      error =
          api->cuDeviceGetAttribute((int *)&runs[i].values[j], runs[i].first + j, device->handle);
  device->arch = 10 * major + minor;
  return error;
}

static CUresult inspect_device(const cuda_api *api, int ordinal, cuda_device *device) {
  irt_hardware *hardware = &device->hardware;
  size_t memory = 0;
  CUuuid uuid = {0};
  CUresult error = api->cuDeviceGet(&device->handle, ordinal);
  if (!error) error = api->cuDeviceGetName(hardware->model, sizeof hardware->model, device->handle);
  if (!error) error = api->cuDeviceTotalMem_v2(&memory, device->handle);
  if (!error) error = api->cuDeviceGetUuid_v2(&uuid, device->handle);
  hardware->kind = "gpu";
  hardware->memory = memory;
  hardware->takes_offsets = true;
  memcpy(hardware->uuid, uuid.bytes, sizeof hardware->uuid);
  return error ? error : read_attributes(api, device);
}

static irt_status no_gpu(void) {
  const char *visible = getenv("CUDA_VISIBLE_DEVICES");
  if (!visible) return irt_fail(IRT_NO_DEVICE, "the NVIDIA driver finds no GPU");
  return irt_fail(IRT_NO_DEVICE, "the NVIDIA driver finds no GPU with CUDA_VISIBLE_DEVICES='%s'",
                  visible);
}

static irt_status find_devices(cuda_driver *driver) {
  const cuda_api *api = &driver->api;
  int count = 0;
  CUresult error = api->cuInit(0);
  if (!error) error = api->cuDriverGetVersion(&driver->version);
  if (!error) error = api->cuDeviceGetCount(&count);
  if (error == CUDA_ERROR_NO_DEVICE || (!error && count == 0)) return no_gpu();
  driver->count = (unsigned)min_size((size_t)count, IRT_MAX_DEVICES);
  for (unsigned i = 0; i < driver->count && !error; i++)
    error = inspect_device(api, (int)i, &driver->devices[i]);
  return error ? cuda_fail(api, error, "start") : IRT_OK;
}

static irt_status start(cuda_driver *driver) {
  static const char *const names[] = {CUDA_FUNCTIONS(LIBRARY_NAME)};
  static const char *const optional[] = {CUDA_OPTIONAL_FUNCTIONS(LIBRARY_NAME)};
  void *library = library_open(DRIVER);
  if (!library)
    return irt_fail(IRT_NO_DEVICE,
                    "no NVIDIA driver (%s): install it, or add its directory to LD_LIBRARY_PATH",
                    dlerror());
  const char *missing = library_bind(library, names, COUNT_OF(names), &driver->api);
  if (missing)
    return irt_fail(IRT_NO_DEVICE, DRIVER " lacks %s: a driver for CUDA 11.4 or later is needed",
                    missing);
  library_bind(library, optional, COUNT_OF(optional), &driver->optional);
  return find_devices(driver);
}

irt_status cuda_load(const irt_backend_config *config, void **handle, unsigned *count) {
  cuda_driver *driver = calloc(1, sizeof *driver);
  if (!driver) return out_of_memory();
  driver->cache_dir = config->cache_dir;
  irt_status status = start(driver);
  if (status != IRT_OK) {
    free(driver);
    return status;
  }
  *handle = driver;
  *count = driver->count;
  return IRT_OK;
}

void cuda_unload(void *handle) { free(handle); }

void cuda_describe(void *handle, unsigned index, irt_hardware *hardware) {
  const cuda_driver *driver = handle;
  *hardware = driver->devices[index].hardware;
}

/* A library that was given no stream works in the default one. */
static irt_status finish_device(void *stream) {
  const cuda_context *context = ((const cuda_stream *)stream)->context;
  return cuda_check(context, context->api->cuCtxSynchronize(), "finish its work");
}

irt_status cuda_open(void *handle, unsigned index, void **opened) {
  const cuda_driver *driver = handle;
  cuda_context *context = malloc(sizeof *context);
  if (!context) return out_of_memory();
  *context =
      (cuda_context){.api = &driver->api, .driver = driver, .device = &driver->devices[index]};
  context->foreign = (foreign_device){.context = context,
                                      .number = (int)index,
                                      .allocate = cuda_allocate,
                                      .release = cuda_release,
                                      .finish = finish_device};
  CUresult error = driver->api.cuDevicePrimaryCtxRetain(&context->handle, context->device->handle);
  if (error) {
    free(context);
    return cuda_fail(&driver->api, error, "open the device");
  }
  *opened = context;
  return IRT_OK;
}

static void destroy_events(const cuda_api *api, cuda_event *event) {
  while (event) {
    cuda_event *next = event->next;
    api->cuEventDestroy_v2(event->handle);
    free(event);
    event = next;
  }
}

void cuda_close(void *handle) {
  cuda_context *context = handle;
  CUcontext before = cuda_enter(context);
  foreign_device_clear(&context->foreign);
  for (size_t i = 0; i < COUNT_OF(context->spare_events); i++)
    destroy_events(context->api, context->spare_events[i]);
  cuda_leave(context, before);
  context->api->cuDevicePrimaryCtxRelease_v2(context->device->handle);
  free(context);
}

bool cuda_reaches(void *handle, void *other) {
  const cuda_context *context = handle, *peer = other;
  if (context->handle == peer->handle) return true;
  int linked = 0;
  context->api->cuDeviceCanAccessPeer(&linked, context->device->handle, peer->device->handle);
  if (!linked) return false;
  CUcontext before = cuda_enter(context);
  CUresult error = context->api->cuCtxEnablePeerAccess(peer->handle, 0);
  cuda_leave(context, before);
  return !error || error == CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED;
}
