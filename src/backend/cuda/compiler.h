/* Turns CUDA source into code that the driver loads, through the cache. */
#ifndef IRT_CUDA_COMPILER_H
#define IRT_CUDA_COMPILER_H

#include "backend/cuda/cuda.h"
#include "base/blob.h"

typedef struct cuda_image {
  blob code;               /* a cubin or PTX, a NUL, and perhaps the symbol */
  const char *symbol;      /* the kernel's */
  bool awaits_predecessor; /* so its launch need not wait for the kernel before it */
} cuda_image;

/* Fills the empty `image`. The caller frees its code whatever the outcome. */
irt_status cuda_compile(const cuda_context *context, const irt_kernel_desc *kernel,
                        const irt_kernel_version *version, cuda_image *image);

#endif
