/* What a double cannot go on without. Unlike the product, it may abort. */
#ifndef GPU_SUPPORT_H
#define GPU_SUPPORT_H

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

static inline void gpu_require(bool condition, const char *what) {
  if (condition) return;
  perror(what);
  abort();
}

static inline void *gpu_must(void *pointer) {
  gpu_require(pointer != NULL, "gpu double");
  return pointer;
}

static inline void *gpu_new(size_t bytes) { return gpu_must(calloc(1, bytes)); }

/* A template for mkstemp or mkdtemp. */
static inline char *gpu_temporary_name(void) {
  const char *folder = getenv("TMPDIR");
  char *name;
  gpu_require(asprintf(&name, "%s/gpu-double-XXXXXX", folder && *folder ? folder : "/tmp") > 0,
              "asprintf");
  return name;
}

#endif
