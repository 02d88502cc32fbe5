/* SPIR-V, apart from any driver: recognising it, and making it from OpenCL C with clang and
 * llvm-spirv, through the cache. */
#ifndef IRT_SPIRV_H
#define IRT_SPIRV_H

#include "base/blob.h"

#include <iris/backend.h>

/* The name of this target in an irt_prebuilt. */
#define SPIRV_TARGET "spirv"

bool spirv_is_module(const void *code, size_t size);

/* Fails for what is not a whole module, since drivers' readers abort the process over one. */
irt_status spirv_check(const irt_kernel_desc *kernel, const void *code, size_t size);

/* NULL if the version has none. */
const irt_prebuilt *spirv_find_prebuilt(const irt_kernel_version *version);

/* Fills the empty `module` with SPIR-V 1.2 or earlier; the caller frees it whatever the outcome.
 * Without `has_doubles` the type is refused, and a literal such as 0.5 is a float. */
irt_status spirv_compile(const char *cache_dir, const irt_kernel_desc *kernel,
                         const irt_kernel_version *version, bool has_doubles, blob *module);

/* Fills the `compile` slot of a back end that loads SPIR-V. */
irt_status spirv_prebuild(const irt_backend_config *config, const irt_kernel_desc *kernel,
                          const irt_kernel_version *version, irt_prebuilt *built);

#endif
