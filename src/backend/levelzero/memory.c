/* Allocations, pinned host memory, copies and fills. */
#include "backend/levelzero/levelzero.h"

#include <inttypes.h>

enum { ALIGNMENT = 128 }; /* of OpenCL's widest type */

irt_status levelzero_allocate(void *handle, size_t bytes, void **allocation) {
  const levelzero_context *context = handle;
  const levelzero_api *api = context->api;
  const levelzero_device *device = context->device;
  if (bytes > device->properties.maxMemAllocSize)
    return irt_fail(IRT_NO_MEMORY,
                    "Level Zero could not allocate %zu bytes: this device allows %" PRIu64
                    " in one buffer",
                    bytes, device->properties.maxMemAllocSize);
  ze_device_mem_alloc_desc_t desc = {.stype = ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC};
  TRY(levelzero_check(
      api->zeMemAllocDevice(context->handle, &desc, bytes, ALIGNMENT, device->handle, allocation),
      "allocate memory"));
  /* Drivers find memory only on its first use, when it is too late to evict. */
  ze_result_t error =
      api->zeContextMakeMemoryResident(context->handle, device->handle, *allocation, bytes);
  if (error) levelzero_release(handle, *allocation);
  return levelzero_check(error, "allocate memory");
}

void levelzero_release(void *handle, void *allocation) {
  const levelzero_context *context = handle;
  context->api->zeMemFree(context->handle, allocation);
}

bool levelzero_pin(void *handle, void *host, size_t bytes) {
  const levelzero_platform *platform = ((const levelzero_context *)handle)->device->platform;
  return platform->zexDriverImportExternalPointer &&
         platform->zexDriverImportExternalPointer(platform->handle, host, bytes) == 0;
}

void levelzero_unpin(void *handle, void *host) {
  const levelzero_platform *platform = ((const levelzero_context *)handle)->device->platform;
  platform->zexDriverReleaseImportedPointer(platform->handle, host);
}

static ze_result_t append_copy(const levelzero_stream *stream, const irt_copy *copy) {
  const levelzero_api *api = stream->context->api;
  const irt_copy_end *to = &copy->to, *from = &copy->from;
  if (copy->rows == 1)
    return api->zeCommandListAppendMemoryCopy(stream->list, start_of(to), start_of(from),
                                              copy->row_bytes, NULL, 0, NULL);
  ze_copy_region_t box = {.width = (uint32_t)copy->row_bytes,
                          .height = (uint32_t)copy->rows,
                          .depth = copy->slices > 1 ? (uint32_t)copy->slices : 0};
  return api->zeCommandListAppendMemoryCopyRegion(
      stream->list, start_of(to), &box, (uint32_t)to->row_pitch, (uint32_t)to->slice_pitch,
      start_of(from), &box, (uint32_t)from->row_pitch, (uint32_t)from->slice_pitch, NULL, 0, NULL);
}

irt_status levelzero_copy(void *handle, const irt_copy *copy) {
  irt_copy simple = copy_simplified(copy);
  /* A box is described in 32 bits. */
  size_t span = simple.slices * max_size(simple.to.slice_pitch, simple.from.slice_pitch);
  if (simple.rows > 1 && span > UINT32_MAX) return copy_in_halves(handle, &simple, levelzero_copy);
  TRY(levelzero_begin_command(handle));
  return levelzero_check(append_copy(handle, &simple), "copy");
}

irt_status levelzero_fill(void *handle, void *allocation, size_t offset, size_t bytes,
                          const void *pattern, size_t pattern_size) {
  levelzero_stream *stream = handle;
  TRY(levelzero_begin_command(stream));
  return levelzero_check(stream->context->api->zeCommandListAppendMemoryFill(
                             stream->list, address_at(allocation, offset), pattern, pattern_size,
                             bytes, NULL, 0, NULL),
                         "fill memory");
}
