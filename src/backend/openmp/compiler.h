/* Turns C source into a loaded library, through the cache. */
#ifndef IRT_OPENMP_COMPILER_H
#define IRT_OPENMP_COMPILER_H

#include "base/blob.h"

#include <iris/backend.h>

typedef struct host_compiler {
  const char *name;
  const char *cache_dir;
  blob target;    /* the processor, as part of a cache key */
  unsigned level; /* the processor's, as cpu.h counts */
} host_compiler;

static inline const char *host_compiler_name(const irt_backend_config *config) {
  return config->compiler ? config->compiler : "cc";
}

/* `library` is a handle of dlopen, which no other kernel shares. */
irt_status host_compile(const host_compiler *compiler, const irt_kernel_desc *kernel,
                        const irt_kernel_version *version, void **library);

/* The back end's `compile`. */
irt_status host_compile_ahead(const irt_backend_config *config, const irt_kernel_desc *kernel,
                              const irt_kernel_version *version, irt_prebuilt *built);

#endif
