/* Turns C source into a loaded library, through the cache. */
#ifndef IRT_OPENMP_COMPILER_H
#define IRT_OPENMP_COMPILER_H

#include "base/blob.h"

#include <iris/backend.h>

typedef struct host_compiler {
  const char *name;
  const char *cache_dir;
  blob target; /* the processor, as part of a cache key */
} host_compiler;

/* `library` is a handle of dlopen, which no other kernel shares. */
irt_status host_compile(const host_compiler *compiler, const irt_kernel_desc *kernel,
                        const irt_kernel_version *version, void **library);

#endif
