/* Finds the devices of every OpenCL platform, and opens a context on one. */
#include "backend/opencl/opencl.h"

#include "base/cache.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define LOADER "libOpenCL.so.1"

typedef struct opencl_device {
  cl_platform_id platform;
  cl_device_id id;
} opencl_device;

typedef struct opencl_driver {
  opencl_api api;
  void *loader;
  const char *cache_dir;
  unsigned count;
  opencl_device devices[IRT_MAX_DEVICES];
} opencl_driver;

/* ---- Properties. One that the driver does not give is 0, or empty ---- */

static cl_ulong device_number(const opencl_api *api, cl_device_id device, cl_uint name) {
  cl_ulong value = 0;
  api->clGetDeviceInfo(device, name, sizeof value, &value, NULL);
  return value;
}

static bool device_flag(const opencl_api *api, cl_device_id device, cl_uint name) {
  cl_bool value = false;
  api->clGetDeviceInfo(device, name, sizeof value, &value, NULL);
  return value;
}

static blob device_text(const opencl_api *api, cl_device_id device, cl_uint name) {
  blob text = {0};
  size_t size = 0;
  api->clGetDeviceInfo(device, name, 0, NULL, &size);
  if (blob_extend(&text, size) &&
      api->clGetDeviceInfo(device, name, size, text.data, NULL) != CL_SUCCESS)
    blob_free(&text);
  return text;
}

/* ---- Discovery ---- */

/* The loader forwards newer calls to a driver even if it lacks them. */
static bool is_usable(const opencl_api *api, cl_device_id device) {
  blob version = device_text(api, device, CL_DEVICE_VERSION);
  bool recent = strverscmp(blob_text(&version), "OpenCL 1.2") >= 0;
  blob_free(&version);
  return recent && device_flag(api, device, CL_DEVICE_AVAILABLE);
}

static cl_int add_devices(opencl_driver *driver, cl_platform_id platform) {
  cl_device_id ids[IRT_MAX_DEVICES];
  cl_uint count = 0;
  cl_device_type types = CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_GPU | CL_DEVICE_TYPE_ACCELERATOR;
  cl_int error = driver->api.clGetDeviceIDs(platform, types, COUNT_OF(ids), ids, &count);
  if (error != CL_SUCCESS) return error;
  for (size_t i = 0; i < min_size(count, COUNT_OF(ids)); i++)
    if (driver->count < IRT_MAX_DEVICES && is_usable(&driver->api, ids[i]))
      driver->devices[driver->count++] = (opencl_device){platform, ids[i]};
  return CL_SUCCESS;
}

static irt_status find_devices(opencl_driver *driver) {
  cl_platform_id platforms[IRT_MAX_DEVICES];
  cl_uint count = 0;
  cl_int error = driver->api.clGetPlatformIDs(COUNT_OF(platforms), platforms, &count);
  if (error == CL_PLATFORM_NOT_FOUND_KHR || (error == CL_SUCCESS && count == 0))
    return irt_fail(IRT_NO_DEVICE, "no OpenCL driver is listed in /etc/OpenCL/vendors or "
                                   "OCL_ICD_VENDORS: install your device's, or PoCL for the CPU");
  TRY(opencl_check(error, "list its platforms"));
  /* One broken platform must not hide the devices of another. */
  for (size_t i = 0; i < min_size(count, COUNT_OF(platforms)); i++) {
    cl_int outcome = add_devices(driver, platforms[i]);
    if (outcome != CL_SUCCESS && outcome != CL_DEVICE_NOT_FOUND) error = outcome;
  }
  if (driver->count > 0) return IRT_OK;
  TRY(opencl_check(error, "list its devices"));
  return irt_fail(IRT_NO_DEVICE, "the installed drivers have no device of OpenCL 1.2 or later");
}

static irt_status start(opencl_driver *driver) {
  static const char *const names[] = {OPENCL_FUNCTIONS(LIBRARY_NAME)};
  driver->loader = library_open(LOADER);
  if (!driver->loader)
    return irt_fail(IRT_NO_DEVICE, "no OpenCL loader (%s): install ocl-icd and an OpenCL driver",
                    dlerror());
  const char *missing = library_bind(driver->loader, names, COUNT_OF(names), &driver->api);
  if (missing) return irt_fail(IRT_NO_DEVICE, LOADER " lacks %s: OpenCL 1.2 is needed", missing);
  return find_devices(driver);
}

irt_status opencl_load(const irt_backend_config *config, void **handle, unsigned *count) {
  opencl_driver *driver = calloc(1, sizeof *driver);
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

void opencl_unload(void *handle) { free(handle); }

/* OpenCL has no type for an FPGA, but their makers' platforms are for nothing else. */
static const char *kind_of(const opencl_api *api, const opencl_device *device) {
  cl_device_type type = device_number(api, device->id, CL_DEVICE_TYPE);
  if (type & CL_DEVICE_TYPE_CPU) return "cpu";
  if (type & CL_DEVICE_TYPE_GPU) return "gpu";
  char name[256] = "";
  api->clGetPlatformInfo(device->platform, CL_PLATFORM_NAME, sizeof name, name, NULL);
  return strstr(name, "FPGA") || strstr(name, "Xilinx") ? "fpga" : "accelerator";
}

void opencl_describe(void *handle, unsigned index, irt_hardware *hardware) {
  const opencl_driver *driver = handle;
  const opencl_api *api = &driver->api;
  cl_device_id device = driver->devices[index].id;
  *hardware =
      (irt_hardware){.kind = kind_of(api, &driver->devices[index]),
                     .memory = device_number(api, device, CL_DEVICE_GLOBAL_MEM_SIZE),
                     .shares_memory = device_flag(api, device, CL_DEVICE_HOST_UNIFIED_MEMORY)};
  blob name = device_text(api, device, CL_DEVICE_NAME);
  snprintf(hardware->model, sizeof hardware->model, "%s", blob_text(&name));
  blob_free(&name);
  blob extensions = device_text(api, device, CL_DEVICE_EXTENSIONS);
  if (strstr(blob_text(&extensions), "cl_khr_device_uuid"))
    api->clGetDeviceInfo(device, CL_DEVICE_UUID_KHR, sizeof hardware->uuid, hardware->uuid, NULL);
  blob_free(&extensions);
}

/* ---- Contexts ---- */

irt_status opencl_stream_finish(void *handle) {
  const opencl_stream *stream = handle;
  cl_int error = stream->api->clFinish(stream->queue);
  return error == CL_SUCCESS ? IRT_OK : opencl_lost(error);
}

static irt_status identify(opencl_context *context, cl_platform_id platform) {
  static const cl_uint properties[] = {CL_DEVICE_NAME, CL_DEVICE_VERSION, CL_DRIVER_VERSION,
                                       CL_DEVICE_EXTENSIONS};
  char version[1024] = "";
  context->api->clGetPlatformInfo(platform, CL_PLATFORM_VERSION, sizeof version, version, NULL);
  key_add_text(&context->identity, version);
  for (size_t i = 0; i < COUNT_OF(properties); i++) {
    blob text = device_text(context->api, context->device, properties[i]);
    TRY(blob_status(&text));
    key_add_text(&context->identity, text.data);
    blob_free(&text);
  }
  return blob_status(&context->identity);
}

static irt_status create_handles(opencl_context *context, cl_platform_id platform) {
  const opencl_api *api = context->api;
  const cl_context_properties properties[] = {CL_CONTEXT_PLATFORM, (intptr_t)platform, 0};
  cl_int error = CL_SUCCESS;
  context->handle = api->clCreateContext(properties, 1, &context->device, NULL, NULL, &error);
  TRY(opencl_check(error, "create a context"));
  if (device_number(api, context->device, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_CPU) return IRT_OK;
  context->allocations = api->clCreateCommandQueue(context->handle, context->device, 0, &error);
  return opencl_check(error, "create a queue");
}

static void *find_spirv_entry(const opencl_driver *driver, const opencl_device *device) {
  blob languages = device_text(&driver->api, device->id, CL_DEVICE_IL_VERSION);
  bool takes_spirv = strstr(blob_text(&languages), "SPIR-V");
  blob_free(&languages);
  if (!takes_spirv) return NULL;
  void *extension = driver->api.clGetExtensionFunctionAddressForPlatform(
      device->platform, "clCreateProgramWithILKHR");
  return extension ? extension : dlsym(driver->loader, "clCreateProgramWithIL");
}

irt_status opencl_open(void *handle, unsigned index, void **opened) {
  const opencl_driver *driver = handle;
  const opencl_device *device = &driver->devices[index];
  opencl_context *context = malloc(sizeof *context);
  if (!context) return out_of_memory();
  *context = (opencl_context){
      .api = &driver->api,
      .cache_dir = driver->cache_dir,
      .device = device->id,
      .largest_buffer = device_number(&driver->api, device->id, CL_DEVICE_MAX_MEM_ALLOC_SIZE),
      .local_memory = device_number(&driver->api, device->id, CL_DEVICE_LOCAL_MEM_SIZE),
      .has_compiler = device_flag(&driver->api, device->id, CL_DEVICE_COMPILER_AVAILABLE),
      .clCreateProgramWithIL = find_spirv_entry(driver, device),
      .foreign = {.context = context,
                  .number = (int)index,
                  .allocate = opencl_allocate,
                  .release = opencl_release,
                  .finish = opencl_stream_finish},
  };
  driver->api.clGetDeviceInfo(device->id, CL_DEVICE_MAX_WORK_ITEM_SIZES, sizeof context->group_size,
                              context->group_size, NULL);
  irt_status status = identify(context, device->platform);
  if (status == IRT_OK) status = create_handles(context, device->platform);
  if (status == IRT_OK)
    *opened = context;
  else
    opencl_close(context);
  return status;
}

void opencl_close(void *handle) {
  opencl_context *context = handle;
  foreign_device_clear(&context->foreign);
  if (context->allocations) context->api->clReleaseCommandQueue(context->allocations);
  if (context->handle) context->api->clReleaseContext(context->handle);
  blob_free(&context->identity);
  free(context);
}
