/* CUDA's allocations, copies and fills. */
#include "backend/cuda/cuda.h"

CUresult cuda_allocate(const simt_context *context, size_t bytes, void **address) {
  CUdeviceptr allocated = 0;
  CUresult error = cuda_api_of(context)->cuMemAlloc_v2(&allocated, bytes);
  *address = (void *)(uintptr_t)allocated;
  return error;
}

void cuda_release(const simt_context *context, void *address) {
  cuda_api_of(context)->cuMemFree_v2((uintptr_t)address);
}

static void *host_start(const irt_copy_end *end) {
  return end->context ? NULL : (char *)end->data + end->offset;
}

static CUdeviceptr device_start(const irt_copy_end *end) {
  return end->context ? (uintptr_t)end->data + end->offset : 0;
}

static CUcontext context_of(const irt_copy_end *end) {
  return ((const simt_context *)end->context)->handle;
}

CUresult cuda_copy_row(const simt_stream *stream, const irt_copy *copy) {
  const cuda_api *api = cuda_api_of(stream->context);
  const irt_copy_end *to = &copy->to, *from = &copy->from;
  size_t bytes = copy->row_bytes;
  if (!from->context)
    return api->cuMemcpyHtoDAsync_v2(device_start(to), host_start(from), bytes, stream->handle);
  if (!to->context)
    return api->cuMemcpyDtoHAsync_v2(host_start(to), device_start(from), bytes, stream->handle);
  if (simt_joins_peers(copy))
    return api->cuMemcpyPeerAsync(device_start(to), context_of(to), device_start(from),
                                  context_of(from), bytes, stream->handle);
  return api->cuMemcpyDtoDAsync_v2(device_start(to), device_start(from), bytes, stream->handle);
}

CUresult cuda_copy_box(const simt_stream *stream, const irt_copy *copy) {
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
  const cuda_api *api = cuda_api_of(stream->context);
  if (!simt_joins_peers(copy)) return api->cuMemcpy3DAsync_v2(&box, stream->handle);
  box.srcContext = context_of(from);
  box.dstContext = context_of(to);
  return api->cuMemcpy3DPeerAsync(&box, stream->handle);
}

CUresult cuda_set(const simt_stream *stream, void *start, size_t count, const simt_pattern *pattern,
                  size_t size) {
  const cuda_api *api = cuda_api_of(stream->context);
  CUdeviceptr to = (uintptr_t)start;
  if (size == sizeof(uint8_t))
    return api->cuMemsetD8Async(to, pattern->bytes[0], count, stream->handle);
  if (size == sizeof(uint16_t))
    return api->cuMemsetD16Async(to, pattern->half, count, stream->handle);
  return api->cuMemsetD32Async(to, pattern->words[0], count, stream->handle);
}

CUresult cuda_set_column(const simt_stream *stream, void *start, size_t count, uint32_t word,
                         size_t pitch) {
  const cuda_api *api = cuda_api_of(stream->context);
  return api->cuMemsetD2D32Async((uintptr_t)start, pitch, word, 1, count, stream->handle);
}
