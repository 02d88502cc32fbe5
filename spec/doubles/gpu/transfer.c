/* Copies and fills. */
#include "machine.h"

#include <string.h>

typedef struct end {
  char *bytes;
  size_t row_pitch, slice_pitch;
  gpu_region *region; /* NULL for pageable host memory */
} end;

typedef struct transfer {
  gpu_work work;
  end to, from;
  gpu_extent extent;
  char element[GPU_MAX_PATTERN];
  size_t element_size; /* 0 for a copy */
} transfer;

static bool is_empty(gpu_extent extent) {
  return extent.row_bytes == 0 || extent.rows == 0 || extent.slices == 0;
}

static gpu_status check_pitches(gpu_place place, gpu_extent extent) {
  if (extent.rows == 1 && extent.slices == 1) return GPU_OK;
  if (place.row_pitch < extent.row_bytes || place.row_pitch > GPU_MAX_PITCH)
    return gpu_misuse(GPU_INVALID_VALUE, "a pitch of %zu for rows of %zu bytes", place.row_pitch,
                      extent.row_bytes);
  if (extent.slices > 1 && place.slice_pitch < place.row_pitch * extent.rows)
    return gpu_misuse(GPU_INVALID_VALUE, "the slices overlap");
  return GPU_OK;
}

static gpu_status resolve(gpu_place place, gpu_extent extent, end *resolved) {
  if (check_pitches(place, extent)) return GPU_INVALID_VALUE;
  uint64_t start = place.on_device ? place.address : (uintptr_t)place.host;
  size_t span = (extent.slices - 1) * place.slice_pitch + (extent.rows - 1) * place.row_pitch +
                extent.row_bytes;
  gpu_region *region = gpu_region_at(place.on_device ? GPU_ALLOCATION : GPU_PINNED_RANGE, start);
  *resolved = (end){place.host, place.row_pitch, place.slice_pitch, region};
  if (!region && (place.on_device || !place.host))
    return gpu_misuse(GPU_INVALID_VALUE, "%#llx is in no allocation", (unsigned long long)start);
  if (!region) return GPU_OK;
  size_t offset = start - region->start;
  if (span > region->size - offset)
    return gpu_misuse(GPU_INVALID_VALUE, "%zu bytes at offset %zu overrun a region of %zu", span,
                      offset, region->size);
  if (place.context && place.context != region->object.context)
    return gpu_misuse(GPU_INVALID_VALUE, "the memory is of another context");
  resolved->bytes = region->bytes + offset;
  return place.on_device ? region->object.context->lost : GPU_OK;
}

static char *row_at(const end *place, size_t slice, size_t row) {
  return place->bytes + slice * place->slice_pitch + row * place->row_pitch;
}

static void fill_row(const transfer *fill, char *row) {
  for (size_t at = 0; at < fill->extent.row_bytes; at += fill->element_size)
    memcpy(row + at, fill->element, fill->element_size);
}

static gpu_status copy_row(char *to, const char *from, size_t bytes) {
  if ((uintptr_t)to - (uintptr_t)from < bytes || (uintptr_t)from - (uintptr_t)to < bytes)
    return gpu_misuse(GPU_ILLEGAL_ADDRESS, "the two ends of an earlier copy overlap");
  memcpy(to, from, bytes);
  return GPU_OK;
}

static gpu_status run_transfer(gpu_work *work) {
  const transfer *job = (transfer *)work;
  for (size_t slice = 0; slice < job->extent.slices; slice++)
    for (size_t row = 0; row < job->extent.rows; row++) {
      char *to = row_at(&job->to, slice, row);
      if (job->element_size > 0)
        fill_row(job, to);
      else if (copy_row(to, row_at(&job->from, slice, row), job->extent.row_bytes))
        return GPU_ILLEGAL_ADDRESS;
    }
  return GPU_OK;
}

static void enqueue_transfer(gpu_stream *stream, const transfer *plan) {
  transfer *job = gpu_new(sizeof *job);
  *job = *plan;
  job->work.run = run_transfer;
  if (job->to.region) gpu_work_uses(&job->work, &job->to.region->object);
  if (job->from.region) gpu_work_uses(&job->work, &job->from.region->object);
  gpu_enqueue(stream, &job->work);
}

gpu_status gpu_copy(gpu_handle handle, gpu_place to, gpu_place from, gpu_extent extent) {
  gpu_stream *stream = gpu_find_in_current(GPU_STREAM, handle);
  if (!stream) return GPU_INVALID_HANDLE;
  if (is_empty(extent)) return GPU_OK;
  transfer plan = {.extent = extent};
  gpu_status status = resolve(to, extent, &plan.to);
  if (!status) status = resolve(from, extent, &plan.from);
  if (status) return status;
  enqueue_transfer(stream, &plan);
  /* Drivers say only that a copy of pageable memory might be synchronous. */
  bool pageable = !plan.to.region || !plan.from.region;
  return pageable && gpu_random(4) == 0 ? gpu_drain(stream) : GPU_OK;
}

gpu_status gpu_fill(gpu_handle handle, gpu_place to, gpu_extent extent, const void *element,
                    size_t element_size) {
  gpu_stream *stream = gpu_find_in_current(GPU_STREAM, handle);
  if (!stream) return GPU_INVALID_HANDLE;
  if (is_empty(extent)) return GPU_OK;
  if (to.address % element_size != 0 || (extent.rows > 1 && to.row_pitch % element_size != 0))
    return gpu_misuse(GPU_INVALID_VALUE, "a fill is not aligned to %zu bytes", element_size);
  transfer plan = {.extent = extent, .element_size = element_size};
  memcpy(plan.element, element, element_size);
  to.context = gpu_current();
  gpu_status status = resolve(to, extent, &plan.to);
  if (!status) enqueue_transfer(stream, &plan);
  return status;
}
