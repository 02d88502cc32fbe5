/* Executes SPIR-V: llvm-spirv turns it back into LLVM's bitcode, which PoCL builds and runs. */
#ifndef LEVELZERO_DOUBLE_POCL_H
#define LEVELZERO_DOUBLE_POCL_H

#include "base/blob.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

/* Each returns false or NULL, and appends the reason to `log`, if the code is refused. */
bool pocl_translate(const void *spirv, size_t size, blob *bitcode, blob *log);
cl_program pocl_build(const blob *bitcode, blob *log);

size_t pocl_local_bytes(cl_kernel kernel);

/* A buffer has `bytes` and is not a `value`. Local memory has neither. */
typedef struct pocl_arg {
  void *bytes, *value;
  size_t size;
} pocl_arg;

typedef struct pocl_range {
  size_t offset[3], size[3], group[3];
} pocl_range;

/* Returns when the kernel has finished. */
bool pocl_run(cl_kernel kernel, const pocl_arg *args, unsigned count, const pocl_range *range);

#endif
