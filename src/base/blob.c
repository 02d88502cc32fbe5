#include "base/blob.h"

#include <stdlib.h>
#include <string.h>

static bool reserve(blob *bytes, size_t extra) {
  if (extra < bytes->capacity - bytes->size) return true;
  if (extra > SIZE_MAX / 4) return false;
  size_t capacity = max_size(bytes->size + extra + 1, 2 * bytes->capacity);
  char *data = realloc(bytes->data, capacity);
  if (!data) return false;
  bytes->data = data;
  bytes->capacity = capacity;
  return true;
}

char *blob_extend(blob *bytes, size_t size) {
  bytes->failed = bytes->failed || !reserve(bytes, size);
  if (bytes->failed) return NULL;
  char *added = bytes->data + bytes->size;
  bytes->size += size;
  added[size] = '\0';
  return added;
}

void blob_append(blob *bytes, const void *data, size_t size) {
  char *added = blob_extend(bytes, size);
  if (added && size) memcpy(added, data, size);
}

void blob_append_text(blob *bytes, const char *text) { blob_append(bytes, text, strlen(text)); }

void blob_truncate(blob *bytes, size_t size) {
  if (size >= bytes->size) return;
  bytes->size = size;
  bytes->data[size] = '\0';
}

void blob_free(blob *bytes) {
  free(bytes->data);
  *bytes = (blob){0};
}
