/* libamdhip64.so: the HIP runtime's entry points, on the simulated machine. */
#include "../gpu/calls.h"
#include "../gpu/device/abi.h"
#include "backend/hip/functions.h"
#include "backend/hip/types.h"

#include <stdio.h>

HIP_FUNCTIONS(EXPORT)

static const struct {
  hipError_t code;
  const char *name;
} results[GPU_STATUS_COUNT] = {
    [GPU_OK] = {0, "hipSuccess"},
    [GPU_INVALID_VALUE] = {1, "hipErrorInvalidValue"},
    [GPU_OUT_OF_MEMORY] = {2, "hipErrorOutOfMemory"},
    [GPU_NOT_INITIALIZED] = {3, "hipErrorNotInitialized"},
    [GPU_NO_DEVICE] = {100, "hipErrorNoDevice"},
    [GPU_INVALID_DEVICE] = {101, "hipErrorInvalidDevice"},
    [GPU_INVALID_CONTEXT] = {201, "hipErrorInvalidContext"},
    [GPU_INVALID_IMAGE] = {209, "hipErrorNoBinaryForGpu"},
    [GPU_PEER_UNSUPPORTED] = {217, "hipErrorPeerAccessUnsupported"},
    [GPU_INVALID_HANDLE] = {400, "hipErrorInvalidHandle"},
    [GPU_NOT_FOUND] = {500, "hipErrorNotFound"},
    [GPU_NOT_READY] = {600, "hipErrorNotReady"},
    [GPU_ILLEGAL_ADDRESS] = {700, "hipErrorIllegalAddress"},
    [GPU_MISALIGNED_ADDRESS] = {700, "hipErrorIllegalAddress"},
    [GPU_PEER_ALREADY_ENABLED] = {704, "hipErrorPeerAccessAlreadyEnabled"},
    [GPU_ALREADY_PINNED] = {712, "hipErrorHostMemoryAlreadyRegistered"},
    [GPU_NOT_PINNED] = {713, "hipErrorHostMemoryNotRegistered"},
    [GPU_TRAPPED] = {719, "hipErrorLaunchFailure"},
    [GPU_INJECTED] = {999, "hipErrorUnknown"}};

/* AMD's limit, which no attribute raises. */
enum { SHARED_BYTES = 64 << 10 };

/* They last as long as the process, as HIP's do. */
static gpu_context *contexts[GPU_MAX_DEVICES];

static _Thread_local int current_device;
static _Thread_local hipError_t last_error;

static hipError_t leave(gpu_status status) {
  gpu_leave();
  if (status != GPU_OK && status != GPU_NOT_READY) last_error = results[status].code;
  return results[status].code;
}

/* Every thread starts on the first device. */
static gpu_status enter(const char *call, unsigned traits) {
  gpu_set_current(contexts[current_device]);
  return gpu_enter(call, traits);
}
#define gpu_enter enter

/* ---- The runtime and its devices ---- */

const char *hipGetErrorName(hipError_t error) {
  for (int i = 0; i < GPU_STATUS_COUNT; i++)
    if (results[i].code == error) return results[i].name;
  return "hipErrorUnknown";
}

const char *hipGetErrorString(hipError_t error) { return hipGetErrorName(error); }

hipError_t hipGetLastError(void) {
  hipError_t error = last_error;
  last_error = hipSuccess;
  return error;
}

hipError_t hipRuntimeGetVersion(int *version) { return CALL(0, ANSWER(version, 60342134)); }

static gpu_status start(int *count) {
  *count = (int)gpu_get_settings()->devices;
  gpu_status status = gpu_init();
  for (int i = 0; i < *count && !status; i++)
    if (!contexts[i]) status = gpu_context_retain(i, &contexts[i]);
  return status;
}

hipError_t hipGetDeviceCount(int *count) { return CALL(GPU_MAY_FAIL, start(count)); }

hipError_t hipDeviceGet(hipDevice_t *device, int ordinal) {
  return CALL(ASKS, gpu_check_device(ordinal) ?: ANSWER(device, ordinal));
}

hipError_t hipDeviceGetName(char *name, int size, hipDevice_t device) {
  snprintf(name, (size_t)size, "HIP double");
  return CALL(ASKS, gpu_check_device(device));
}

hipError_t hipDeviceGetUuid(hipUUID *uuid, hipDevice_t device) {
  *uuid = (hipUUID){{'h', 'i', 'p', (char)device}};
  return CALL(ASKS, gpu_check_device(device));
}

hipError_t hipDeviceTotalMem(size_t *bytes, hipDevice_t device) {
  return CALL(ASKS, gpu_check_device(device) ?: ANSWER(bytes, gpu_get_settings()->memory));
}

static gpu_status get_device_attribute(int *value, hipDeviceAttribute_t attribute) {
  static const int values[] = {[hipDeviceAttributeMaxBlockDimX] = GPU_MAX_THREADS,
                               GPU_MAX_THREADS,
                               GPU_MAX_BLOCK_DEPTH,
                               [hipDeviceAttributeMaxGridDimX] = GPU_MAX_GRID_WIDTH,
                               GPU_MAX_GRID_HEIGHT,
                               GPU_MAX_GRID_HEIGHT,
                               [hipDeviceAttributeMaxPitch] = GPU_MAX_PITCH,
                               [hipDeviceAttributeMaxSharedMemoryPerBlock] = SHARED_BYTES};
  if (attribute == hipDeviceAttributeIntegrated ||
      attribute == hipDeviceAttributePageableMemoryAccess)
    return ANSWER(value, 0);
  bool known = attribute < sizeof values / sizeof *values && values[attribute] != 0;
  return known ? ANSWER(value, values[attribute]) : unknown_attribute(attribute);
}

hipError_t hipDeviceGetAttribute(int *value, hipDeviceAttribute_t attribute, int device) {
  return CALL(ASKS, gpu_check_device(device) ?: get_device_attribute(value, attribute));
}

hipError_t hipDeviceCanAccessPeer(int *can, int device, int peer) {
  return CALL(ASKS, can_access_peer(can, device, peer));
}

hipError_t hipGetDevice(int *device) {
  return CALL(GPU_NEEDS_INIT, ANSWER(device, current_device));
}

hipError_t hipSetDevice(int device) {
  return CALL(GPU_NEEDS_INIT, gpu_check_device(device) ?: ANSWER(&current_device, device));
}

hipError_t hipDeviceSynchronize(void) { return CALL(POLLS, gpu_finish_streams()); }

static gpu_status enable_peer(int peer, unsigned flags) {
  if (check_flags(flags, 0) || gpu_check_device(peer)) return GPU_INVALID_VALUE;
  return gpu_enable_peer(contexts[peer]);
}

hipError_t hipDeviceEnablePeerAccess(int peer, unsigned flags) {
  return CALL(WORKS, enable_peer(peer, flags));
}

/* ---- Kernels ---- */

hipError_t hipModuleLoadData(hipModule_t *module, const void *image) {
  return CALL(WORKS, gpu_module_load(image, (gpu_handle *)module));
}

hipError_t hipModuleUnload(hipModule_t module) { return CALL(RELEASES, gpu_module_unload(module)); }

hipError_t hipModuleGetFunction(hipFunction_t *function, hipModule_t module, const char *name) {
  return CALL(WORKS, gpu_module_function(module, name, (gpu_handle *)function)
                         ?: gpu_function_set_shared_limit(*function, SHARED_BYTES));
}

static gpu_status get_function_attribute(int *value, hipFunction_attribute attribute) {
  if (attribute == HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK) return ANSWER(value, GPU_MAX_THREADS);
  return attribute == HIP_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES ? ANSWER(value, 0)
                                                           : unknown_attribute(attribute);
}

hipError_t hipFuncGetAttribute(int *value, hipFunction_attribute attribute,
                               hipFunction_t function) {
  return CALL(WORKS, gpu_function_check(function) ?: get_function_attribute(value, attribute));
}

/* The hardware counts a launch in threads, with 32 bits. */
static gpu_status check_launch(const gpu_geometry *geometry, void **extra) {
  for (int axis = 0; axis < 3; axis++)
    if ((uint64_t)geometry->grid[axis] * geometry->block[axis] > UINT32_MAX)
      return gpu_misuse(GPU_INVALID_VALUE, "2^32 threads or more along one axis");
  return extra ? gpu_misuse(GPU_INVALID_VALUE, "the double takes no `extra`") : GPU_OK;
}

hipError_t hipModuleLaunchKernel(hipFunction_t function, unsigned grid_x, unsigned grid_y,
                                 unsigned grid_z, unsigned block_x, unsigned block_y,
                                 unsigned block_z, unsigned shared_bytes, hipStream_t stream,
                                 void **params, void **extra) {
  gpu_geometry geometry = {{grid_x, grid_y, grid_z}, {block_x, block_y, block_z}, shared_bytes};
  return CALL(WORKS,
              check_launch(&geometry, extra) ?: gpu_launch(stream, function, &geometry, params));
}

/* ---- Memory ---- */

hipError_t hipMalloc(void **pointer, size_t bytes) {
  gpu_address address = 0;
  return CALL(ALLOCATES, gpu_allocate(bytes, &address) ?: ANSWER(pointer, (void *)address));
}

hipError_t hipFree(void *pointer) { return CALL(RELEASES, gpu_free((uintptr_t)pointer)); }

hipError_t hipHostRegister(void *host, size_t bytes, unsigned flags) {
  return CALL(ALLOCATES, check_flags(flags, hipHostRegisterPortable) ?: gpu_pin(host, bytes));
}

hipError_t hipHostUnregister(void *host) { return CALL(RELEASES, gpu_unpin(host)); }

static gpu_place place_of(const void *pointer, bool is_on_host) {
  return is_on_host ? on_host(pointer) : on_device((uintptr_t)pointer, NULL);
}

hipError_t hipMemcpyAsync(void *to, const void *from, size_t bytes, hipMemcpyKind kind,
                          hipStream_t stream) {
  return CALL(WORKS, gpu_copy(stream, place_of(to, kind == hipMemcpyDeviceToHost),
                              place_of(from, kind == hipMemcpyHostToDevice), line(bytes)));
}

hipError_t hipMemcpyPeerAsync(void *to, int to_device, const void *from, int from_device,
                              size_t bytes, hipStream_t stream) {
  return CALL(WORKS,
              gpu_check_device(to_device) || gpu_check_device(from_device)
                  ? GPU_INVALID_DEVICE
                  : gpu_copy(stream, on_device((uintptr_t)to, contexts[to_device]),
                             on_device((uintptr_t)from, contexts[from_device]), line(bytes)));
}

static gpu_place corner_of(hipPitchedPtr array, hipPos at, bool is_on_host) {
  size_t offset = (at.z * array.ysize + at.y) * array.pitch + at.x;
  gpu_place place = place_of((void *)((uintptr_t)array.ptr + offset), is_on_host);
  place.row_pitch = array.pitch;
  place.slice_pitch = array.pitch * array.ysize;
  return place;
}

hipError_t hipMemcpy3DAsync(const hipMemcpy3DParms *copy, hipStream_t stream) {
  gpu_place to = corner_of(copy->dstPtr, copy->dstPos, copy->kind == hipMemcpyDeviceToHost);
  gpu_place from = corner_of(copy->srcPtr, copy->srcPos, copy->kind == hipMemcpyHostToDevice);
  gpu_extent extent = {copy->extent.width, copy->extent.height, copy->extent.depth};
  return CALL(WORKS, gpu_copy(stream, to, from, extent));
}

hipError_t hipMemsetD8Async(hipDeviceptr_t to, unsigned char value, size_t count,
                            hipStream_t stream) {
  return CALL(WORKS, fill(stream, (uintptr_t)to, count, &value, sizeof value));
}

hipError_t hipMemsetD16Async(hipDeviceptr_t to, unsigned short value, size_t count,
                             hipStream_t stream) {
  return CALL(WORKS, fill(stream, (uintptr_t)to, count, &value, sizeof value));
}

hipError_t hipMemsetD32Async(hipDeviceptr_t to, int value, size_t count, hipStream_t stream) {
  return CALL(WORKS, fill(stream, (uintptr_t)to, count, &value, sizeof value));
}

/* ---- Streams and events. There is no default stream ---- */

hipError_t hipStreamCreateWithFlags(hipStream_t *stream, unsigned flags) {
  return CALL(WORKS,
              check_flags(flags, hipStreamNonBlocking) ?: gpu_stream_create((gpu_handle *)stream));
}

hipError_t hipStreamDestroy(hipStream_t stream) {
  return CALL(RELEASES, gpu_stream_destroy(stream));
}

hipError_t hipStreamQuery(hipStream_t stream) { return CALL(POLLS, gpu_stream_poll(stream)); }

hipError_t hipStreamSynchronize(hipStream_t stream) {
  return CALL(POLLS, gpu_stream_finish(stream));
}

hipError_t hipStreamWaitEvent(hipStream_t stream, hipEvent_t event, unsigned flags) {
  return CALL(WORKS, check_flags(flags, 0) ?: gpu_stream_await(stream, event));
}

hipError_t hipEventCreateWithFlags(hipEvent_t *event, unsigned flags) {
  bool timed = !(flags & hipEventDisableTiming);
  return CALL(WORKS, check_flags(flags, hipEventDisableTiming)
                         ?: gpu_event_create(timed, (gpu_handle *)event));
}

hipError_t hipEventDestroy(hipEvent_t event) { return CALL(RELEASES, gpu_event_destroy(event)); }

hipError_t hipEventRecord(hipEvent_t event, hipStream_t stream) {
  return CALL(WORKS, gpu_event_record(event, stream));
}

hipError_t hipEventQuery(hipEvent_t event) { return CALL(POLLS, gpu_event_poll(event)); }

hipError_t hipEventElapsedTime(float *milliseconds, hipEvent_t from, hipEvent_t to) {
  return CALL(WORKS, gpu_event_elapsed(from, to, milliseconds));
}
