/* Device allocations and pinned host memory. */
#include "machine.h"

#include <string.h>

enum { ALIGNMENT = 256, GAP = 1 << 20 };

/* No processor maps these addresses, so the host faults on them. None is given out twice. */
static gpu_address next_address = 0x00d0000000000000U;

gpu_region *gpu_region_at(gpu_kind kind, uint64_t address) {
  for (gpu_object *object = gpu_objects(kind); object; object = object->next) {
    gpu_region *region = (gpu_region *)object;
    if (address - region->start < region->size) return region;
  }
  return NULL;
}

static size_t footprint(size_t bytes) { return (bytes + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT; }

static void finalize_allocation(void *object) {
  gpu_region *allocation = object;
  allocation->object.context->bytes_in_use -= allocation->size;
  free(allocation->bytes);
}

gpu_status gpu_allocate(size_t bytes, gpu_address *address) {
  gpu_context *context = gpu_current();
  if (bytes == 0) return gpu_misuse(GPU_INVALID_VALUE, "an allocation of no bytes");
  if (bytes > gpu_get_settings()->memory - context->bytes_in_use) return GPU_OUT_OF_MEMORY;
  gpu_region *region = gpu_object_create(GPU_ALLOCATION, sizeof *region, finalize_allocation);
  region->start = *address = next_address;
  region->size = bytes;
  region->bytes = gpu_must(aligned_alloc(ALIGNMENT, footprint(bytes)));
  memset(region->bytes, (int)(0x81 + gpu_random(0x7e)), bytes);
  next_address += footprint(bytes) + GAP;
  context->bytes_in_use += bytes;
  return GPU_OK;
}

gpu_status gpu_free(gpu_address address) {
  gpu_region *region = gpu_region_at(GPU_ALLOCATION, address);
  if (region && region->start == address) return gpu_object_destroy(&region->object);
  return gpu_misuse(GPU_INVALID_VALUE, "%#llx is not a live allocation",
                    (unsigned long long)address);
}

gpu_status gpu_pin(void *host, size_t bytes) {
  uint64_t start = (uintptr_t)host;
  if (!host || bytes == 0) return gpu_misuse(GPU_INVALID_VALUE, "nothing to pin");
  for (gpu_object *object = gpu_objects(GPU_PINNED_RANGE); object; object = object->next) {
    const gpu_region *other = (gpu_region *)object;
    if (start < other->start + other->size && other->start < start + bytes)
      return object->context->lost ? GPU_ALREADY_PINNED
                                   : gpu_misuse(GPU_ALREADY_PINNED, "%p is still pinned", host);
  }
  gpu_region *region = gpu_object_create(GPU_PINNED_RANGE, sizeof *region, NULL);
  region->start = start;
  region->size = bytes;
  region->bytes = host;
  return GPU_OK;
}

gpu_status gpu_unpin(void *host) {
  gpu_region *region = gpu_region_at(GPU_PINNED_RANGE, (uintptr_t)host);
  if (region && region->bytes == host) return gpu_object_destroy(&region->object);
  return gpu_misuse(GPU_NOT_PINNED, "%p does not start a pinned range", host);
}
