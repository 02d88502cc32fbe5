/* What the files of the HIP back end share. hip_X fills the slot X of simt_vendor. */
#ifndef IRT_HIP_H
#define IRT_HIP_H

#include "backend/hip/functions.h"
#include "backend/hip/types.h"
#include "backend/simt/compiler.h"
#include "base/library.h"

typedef struct hip_api {
  HIP_FUNCTIONS(LIBRARY_MEMBER)
} hip_api;

typedef struct hip_driver {
  simt_driver shared;
  hip_api api;
  int major; /* of ROCm */
  void *library;
  hipError_t (*get_properties)(hipDeviceProp_t *properties, int device);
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
bool hip_is_truncated(const blob *image);

/* hiprtc.c */
irt_status hip_find_compiler(const simt_context *context, const irt_kernel_version *version,
                             simt_compiler *compiler);

#endif
