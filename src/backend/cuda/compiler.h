/* Turns CUDA source into code that the driver loads, through the cache. */
#ifndef IRT_CUDA_COMPILER_H
#define IRT_CUDA_COMPILER_H

#include "backend/cuda/cuda.h"
#include "base/blob.h"

/* Fills the empty `image` with a cubin or PTX, a NUL, and the kernel's symbol, where `symbol`
 * points. The caller frees `image` whatever the outcome. */
irt_status cuda_compile(const cuda_context *context, const irt_kernel_desc *kernel,
                        const irt_kernel_version *version, blob *image, const char **symbol);

#endif
