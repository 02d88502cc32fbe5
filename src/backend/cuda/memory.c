/* CUDA allocations, pinned host memory, copies and fills. */
#include "backend/cuda/cuda.h"

#include "backend/copy.h"

#include <string.h>

irt_status cuda_allocate(void *handle, size_t bytes, void **allocation) {
  const cuda_context *context = handle;
  CUdeviceptr address = 0;
  CUcontext before = cuda_enter(context);
  CUresult error = context->api->cuMemAlloc_v2(&address, bytes);
  cuda_leave(context, before);
  TRY(cuda_check(context, error, "allocate memory"));
  *allocation = (void *)(uintptr_t)address;
  return IRT_OK;
}

void cuda_release(void *handle, void *allocation) {
  const cuda_context *context = handle;
  CUcontext before = cuda_enter(context);
  context->api->cuMemFree_v2(cuda_address(allocation, 0));
  cuda_leave(context, before);
}

bool cuda_pin(void *handle, void *host, size_t bytes) {
  const cuda_context *context = handle;
  CUcontext before = cuda_enter(context);
  CUresult error = context->api->cuMemHostRegister_v2(host, bytes, CU_MEMHOSTREGISTER_PORTABLE);
  cuda_leave(context, before);
  return error == CUDA_SUCCESS;
}

void cuda_unpin(void *handle, void *host) {
  const cuda_context *context = handle;
  CUcontext before = cuda_enter(context);
  context->api->cuMemHostUnregister(host);
  cuda_leave(context, before);
}

/* ---- Copies ---- */

static void *host_start(const irt_copy_end *end) {
  return end->context ? NULL : (char *)end->data + end->offset;
}

static CUdeviceptr device_start(const irt_copy_end *end) {
  return end->context ? cuda_address(end->data, end->offset) : 0;
}

static CUcontext context_of(const irt_copy_end *end) {
  return ((const cuda_context *)end->context)->handle;
}

static bool joins_peers(const irt_copy *copy) {
  return copy->to.context && copy->from.context && copy->to.context != copy->from.context;
}

static CUresult enqueue_row(const cuda_stream *stream, const irt_copy *copy) {
  const cuda_api *api = stream->context->api;
  const irt_copy_end *to = &copy->to, *from = &copy->from;
  size_t bytes = copy->row_bytes;
  if (!from->context)
    return api->cuMemcpyHtoDAsync_v2(device_start(to), host_start(from), bytes, stream->handle);
  if (!to->context)
    return api->cuMemcpyDtoHAsync_v2(host_start(to), device_start(from), bytes, stream->handle);
  if (joins_peers(copy))
    return api->cuMemcpyPeerAsync(device_start(to), context_of(to), device_start(from),
                                  context_of(from), bytes, stream->handle);
  return api->cuMemcpyDtoDAsync_v2(device_start(to), device_start(from), bytes, stream->handle);
}

static CUresult enqueue_box(const cuda_stream *stream, const irt_copy *copy) {
  const irt_copy_end *to = &copy->to, *from = &copy->from;
  CUDA_MEMCPY3D box = {
      .srcMemoryType = from->context ? CU_MEMORYTYPE_DEVICE : CU_MEMORYTYPE_HOST,
      .srcHost = host_start(from),
      .srcDevice = device_start(from),
      .srcPitch = from->row_pitch,
      .srcHeight = from->slice_pitch / from->row_pitch,
      .dstMemoryType = to->context ? CU_MEMORYTYPE_DEVICE : CU_MEMORYTYPE_HOST,
      .dstHost = host_start(to),
      .dstDevice = device_start(to),
      .dstPitch = to->row_pitch,
      .dstHeight = to->slice_pitch / to->row_pitch,
      .WidthInBytes = copy->row_bytes,
      .Height = copy->rows,
      .Depth = copy->slices,
  };
  const cuda_api *api = stream->context->api;
  if (!joins_peers(copy)) return api->cuMemcpy3DAsync_v2(&box, stream->handle);
  box.srcContext = context_of(from);
  box.dstContext = context_of(to);
  return api->cuMemcpy3DPeerAsync(&box, stream->handle);
}

irt_status cuda_copy(void *handle, const irt_copy *copy) {
  const cuda_stream *stream = handle;
  const cuda_context *context = stream->context;
  irt_copy simple = copy_simplified(copy);
  size_t pitch = max_size(simple.to.row_pitch, simple.from.row_pitch);
  if (simple.rows > 1 && pitch > context->device->largest_pitch)
    return copy_in_halves(handle, &simple, cuda_copy);
  CUcontext before = cuda_enter(context);
  CUresult error = simple.rows == 1 ? enqueue_row(stream, &simple) : enqueue_box(stream, &simple);
  cuda_leave(context, before);
  return cuda_check(context, error, "copy");
}

/* ---- Fills ---- */

typedef union fill_pattern {
  uint8_t bytes[IRT_MAX_ELEMENT];
  uint16_t half;
  uint32_t words[IRT_MAX_ELEMENT / sizeof(uint32_t)];
} fill_pattern;

/* The driver sets at most four bytes at a time, and is slow with a stride. So only a seed is set
 * word by word, and then doubled by copies. */
static CUresult enqueue_wide_fill(const cuda_stream *stream, CUdeviceptr start, size_t bytes,
                                  const fill_pattern *pattern, size_t size) {
  enum { SEED_BYTES = 1 << 16 };
  const cuda_api *api = stream->context->api;
  size_t done = min_size(bytes, SEED_BYTES);
  CUresult error = CUDA_SUCCESS;
  for (size_t i = 0; i < size / sizeof(uint32_t) && !error; i++)
    error = api->cuMemsetD2D32Async(start + i * sizeof(uint32_t), size, pattern->words[i], 1,
                                    done / size, stream->handle);
  for (; done < bytes && !error; done *= 2)
    error = api->cuMemcpyDtoDAsync_v2(start + done, start, min_size(done, bytes - done),
                                      stream->handle);
  return error;
}

static CUresult enqueue_fill(const cuda_stream *stream, CUdeviceptr start, size_t bytes,
                             const fill_pattern *pattern, size_t size) {
  const cuda_api *api = stream->context->api;
  switch (size) {
  case sizeof(uint8_t):
    return api->cuMemsetD8Async(start, pattern->bytes[0], bytes, stream->handle);
  case sizeof(uint16_t):
    return api->cuMemsetD16Async(start, pattern->half, bytes / size, stream->handle);
  case sizeof(uint32_t):
    return api->cuMemsetD32Async(start, pattern->words[0], bytes / size, stream->handle);
  default:
    return enqueue_wide_fill(stream, start, bytes, pattern, size);
  }
}

irt_status cuda_fill(void *handle, void *allocation, size_t offset, size_t bytes,
                     const void *pattern, size_t pattern_size) {
  const cuda_stream *stream = handle;
  fill_pattern aligned = {0};
  memcpy(aligned.bytes, pattern, pattern_size);
  size_t size = pattern_size; /* the pattern's period: zeros, above all, need only one word */
  while (size > sizeof(uint32_t) && memcmp(aligned.bytes, aligned.bytes + size / 2, size / 2) == 0)
    size /= 2;
  CUcontext before = cuda_enter(stream->context);
  CUresult error = enqueue_fill(stream, cuda_address(allocation, offset), bytes, &aligned, size);
  cuda_leave(stream->context, before);
  return cuda_check(stream->context, error, "fill memory");
}
