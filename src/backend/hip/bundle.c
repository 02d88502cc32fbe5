/* Clang's offload bundles, in which hipcc --genco puts a code object for each architecture. */
#include "backend/hip/hip.h"

#include <string.h>

#define MAGIC "__CLANG_OFFLOAD_BUNDLE__"

/* The magic is followed by a count, and then by that many of these, each with its name after it. */
typedef struct bundle_entry {
  uint64_t offset, size, name_size;
} bundle_entry;

static bool holds(const blob *image, uint64_t offset, uint64_t size) {
  return offset <= image->size && size <= image->size - offset;
}

static bool take(const blob *image, size_t *at, void *field, size_t size) {
  if (!holds(image, *at, size)) return false;
  memcpy(field, image->data + *at, size);
  *at += size;
  return true;
}

bool hip_is_truncated(const blob *image) {
  size_t at = strlen(MAGIC);
  if (image->size < at || memcmp(image->data, MAGIC, at) != 0) return false;
  uint64_t count = 0;
  if (!take(image, &at, &count, sizeof count)) return true;
  for (bundle_entry entry; count > 0; count--) {
    if (!take(image, &at, &entry, sizeof entry) || !holds(image, entry.offset, entry.size) ||
        !holds(image, at, entry.name_size))
      return true;
    at += entry.name_size;
  }
  return false;
}
