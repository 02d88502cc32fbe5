/* A growing run of bytes. Start it zeroed. Appending never reports failure: check `failed`, or
 * blob_status, once at the end. */
#ifndef IRT_BLOB_H
#define IRT_BLOB_H

#include "base/base.h"

typedef struct blob {
  char *data; /* NULL until the first append; then followed by a NUL that `size` leaves out */
  size_t size, capacity;
  bool failed;
} blob;

/* Adds `size` bytes for the caller to fill, and returns them; NULL if there is no memory. */
char *blob_extend(blob *bytes, size_t size);

void blob_append(blob *bytes, const void *data, size_t size);
void blob_append_text(blob *bytes, const char *text);

/* Keeps the first `size` bytes. */
void blob_truncate(blob *bytes, size_t size);

/* Leaves it empty and usable. */
void blob_free(blob *bytes);

static inline irt_status blob_status(const blob *bytes) {
  return bytes->failed ? out_of_memory() : IRT_OK;
}

/* For numbers from a file, whose sum may wrap round. */
static inline bool blob_holds(const blob *bytes, uint64_t offset, uint64_t size) {
  return offset <= bytes->size && size <= bytes->size - offset;
}

static inline const char *blob_text(const blob *bytes) { return bytes->data ? bytes->data : ""; }

#endif
