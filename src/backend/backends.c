#include "backend/backends.h"

const irt_backend *const builtin_backends[] = {&openmp_backend,    &cuda_backend,   &hip_backend,
                                               &levelzero_backend, &opencl_backend, NULL};
