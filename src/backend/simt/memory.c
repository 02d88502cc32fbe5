/* Allocations, pinned host memory, copies and fills. */
#include "backend/simt/simt.h"

#include <string.h>

irt_status simt_allocate(void *handle, size_t bytes, void **allocation) {
  const simt_context *context = handle;
  void *address = NULL;
  uintptr_t before = simt_enter(context);
  simt_result error = context->vendor->allocate(context, bytes, &address);
  simt_leave(context, before);
  TRY(simt_check(context, error, "allocate memory"));
  *allocation = address;
  return IRT_OK;
}

void simt_release(void *handle, void *allocation) {
  const simt_context *context = handle;
  uintptr_t before = simt_enter(context);
  context->vendor->release(context, allocation);
  simt_leave(context, before);
}

bool simt_pin(void *handle, void *host, size_t bytes) {
  const simt_context *context = handle;
  uintptr_t before = simt_enter(context);
  simt_result error = context->calls->pin(host, bytes, SIMT_PIN_PORTABLE);
  simt_dismiss(context->driver, error);
  simt_leave(context, before);
  return error == SIMT_SUCCESS;
}

void simt_unpin(void *handle, void *host) {
  const simt_context *context = handle;
  uintptr_t before = simt_enter(context);
  context->calls->unpin(host);
  simt_leave(context, before);
}

irt_status simt_copy(void *handle, const irt_copy *copy) {
  const simt_stream *stream = handle;
  const simt_context *context = stream->context;
  irt_copy simple = copy_simplified(copy);
  size_t pitch = max_size(simple.to.row_pitch, simple.from.row_pitch);
  if (simple.rows > 1 && pitch > context->device->largest_pitch)
    return copy_in_halves(handle, &simple, simt_copy);
  uintptr_t before = simt_enter(context);
  simt_result error =
      (simple.rows == 1 ? context->vendor->copy_row : context->vendor->copy_box)(stream, &simple);
  simt_leave(context, before);
  return simt_check(context, error, "copy");
}

/* ---- Fills ---- */

/* Sets the first `bytes`, a word of the pattern at a time. */
static simt_result enqueue_seed(const simt_stream *stream, void *start, size_t bytes,
                                const simt_pattern *pattern, size_t size) {
  const simt_vendor *vendor = stream->context->vendor;
  simt_result error = SIMT_SUCCESS;
  for (size_t i = 0; i < size / sizeof(uint32_t) && !error; i++) {
    void *first = address_at(start, i * sizeof(uint32_t));
    simt_pattern word = {.words = {pattern->words[i]}};
    error = bytes > size ? vendor->set_column(stream, first, bytes / size, word.words[0], size)
                         : vendor->set(stream, first, 1, &word, sizeof(uint32_t));
  }
  return error;
}

/* Drivers set at most four bytes at a time, and with a stride slowly or not at all. So only a seed
 * is set, and then doubled by copies. */
static simt_result enqueue_wide_fill(const simt_stream *stream, void *start, size_t bytes,
                                     const simt_pattern *pattern, size_t size) {
  enum { SEED_BYTES = 1 << 16 };
  const simt_vendor *vendor = stream->context->vendor;
  size_t done = min_size(bytes, vendor->set_column ? SEED_BYTES : size);
  simt_result error = enqueue_seed(stream, start, done, pattern, size);
  irt_copy_end end = {.context = stream->context, .data = start};
  irt_copy doubling = {.to = end, .from = end, .rows = 1, .slices = 1};
  for (; done < bytes && !error; done *= 2) {
    doubling.to.offset = done;
    doubling.row_bytes = min_size(done, bytes - done);
    error = vendor->copy_row(stream, &doubling);
  }
  return error;
}

static simt_result enqueue_fill(const simt_stream *stream, void *start, size_t bytes,
                                const simt_pattern *pattern, size_t size) {
  if (size > sizeof(uint32_t)) return enqueue_wide_fill(stream, start, bytes, pattern, size);
  return stream->context->vendor->set(stream, start, bytes / max_size(size, 1), pattern, size);
}

irt_status simt_fill(void *handle, void *allocation, size_t offset, size_t bytes,
                     const void *pattern, size_t pattern_size) {
  const simt_stream *stream = handle;
  simt_pattern aligned = {0};
  memcpy(aligned.bytes, pattern, pattern_size);
  size_t size = pattern_size; /* the pattern's period: zeros, above all, need only one word */
  while (size > sizeof(uint32_t) && memcmp(aligned.bytes, aligned.bytes + size / 2, size / 2) == 0)
    size /= 2;
  uintptr_t before = simt_enter(stream->context);
  simt_result error = enqueue_fill(stream, address_at(allocation, offset), bytes, &aligned, size);
  simt_leave(stream->context, before);
  return simt_check(stream->context, error, "fill memory");
}
