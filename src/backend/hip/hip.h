/* What the files of the HIP back end share. hip_X fills the slot X of simt_vendor. */
#ifndef IRT_HIP_H
#define IRT_HIP_H

#include "backend/hip/functions.h"
#include "backend/hip/types.h"
#include "backend/simt/compiler.h"
#include "base/library.h"

#define HIP_RUNTIME "libamdhip64.so"
#define HIP_COMPILER "libhiprtc.so"

typedef struct hip_library {
  void *handle;
  int major; /* of ROCm */
  file_path folder;
} hip_library;

typedef struct hip_api {
  HIP_FUNCTIONS(LIBRARY_MEMBER)
} hip_api;

typedef struct hip_driver {
  simt_driver shared;
  hip_api api;
  hip_library runtime;
  hipError_t (*get_properties)(hipDeviceProp_t *properties, int device);
  size_t arch_offset; /* in what that function fills */
} hip_driver;

static inline const hip_driver *hip_driver_of(const simt_driver *driver) {
  return (const hip_driver *)driver;
}

static inline const hip_api *hip_api_of(const simt_context *context) {
  return &hip_driver_of(context->driver)->api;
}

/* memory.c */
hipError_t hip_allocate(const simt_context *context, size_t bytes, void **address);
void hip_release(const simt_context *context, void *address);
hipError_t hip_copy_row(const simt_stream *stream, const irt_copy *copy);
hipError_t hip_copy_box(const simt_stream *stream, const irt_copy *copy);
hipError_t hip_set(const simt_stream *stream, void *start, size_t count,
                   const simt_pattern *pattern, size_t size);

/* bundle.c */
irt_status hip_check_binary(const blob *image, const char *arch);

/* rocm.c. Opens the newest version of `name` under ROCM_PATH, or else on the library path, or else
 * in /opt/rocm. Early in ROCm 5, HIP_COMPILER is inside the runtime. Fails with `absent`. */
irt_status hip_find_library(const char *name, irt_status absent, hip_library *found);

/* target.c */
unsigned hip_rank(const char *target, const char *arch);
/* hiprtc crashes on a target that it does not know. */
irt_status hip_check_target(const hip_library *hiprtc, const char *target);

/* hiprtc.c */
irt_status hip_find_compiler(const simt_target *target, const irt_kernel_version *version,
                             simt_compiler *compiler);

#endif
