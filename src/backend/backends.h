#ifndef IRT_BACKENDS_H
#define IRT_BACKENDS_H

#include <iris/backend.h>

extern const irt_backend openmp_backend, cuda_backend, hip_backend, levelzero_backend,
    opencl_backend;

/* In the default order, and ended by NULL. */
extern const irt_backend *const builtin_backends[];

#endif
