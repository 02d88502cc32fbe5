/* What the files of the CUDA back end share. cuda_X fills the slot X of irt_backend. */
#ifndef IRT_CUDA_H
#define IRT_CUDA_H

#include "backend/cuda/functions.h"
#include "backend/cuda/types.h"
#include "backend/foreign/foreign.h"
#include "backend/grid.h"
#include "base/library.h"

typedef struct cuda_api {
  CUDA_FUNCTIONS(LIBRARY_MEMBER)
} cuda_api;

typedef struct cuda_device {
  CUdevice handle;
  irt_hardware hardware;
  grid_limits limits; /* `threads` is left to each kernel */
  uint32_t arch;      /* 90 for compute capability 9.0 */
  uint32_t shared_memory, largest_pitch;
} cuda_device;

typedef struct cuda_driver {
  cuda_api api;
  struct {
    CUDA_OPTIONAL_FUNCTIONS(LIBRARY_MEMBER)
  } optional;
  int version; /* 13000 for CUDA 13.0 */
  const char *cache_dir;
  unsigned count;
  cuda_device devices[IRT_MAX_DEVICES];
} cuda_driver;

typedef struct cuda_event {
  CUevent handle;
  bool timed;
  struct cuda_event *next; /* while it is spare */
} cuda_event;

/* The device's primary context, which the application and its libraries may use too. */
typedef struct cuda_context {
  const cuda_api *api;
  const cuda_driver *driver;
  const cuda_device *device;
  CUcontext handle;
  cuda_event *spare_events[2]; /* by `timed`; no lock, since event calls never overlap */
  foreign_device foreign;
} cuda_context;

typedef struct cuda_stream {
  cuda_context *context;
  CUstream handle;
  foreign_stream foreign;
} cuda_stream;

/* Reports `error` from `action`, which completes "CUDA could not". */
irt_status cuda_fail(const cuda_api *api, CUresult error, const char *action);

static inline irt_status cuda_check(const cuda_context *context, CUresult error,
                                    const char *action) {
  return error == CUDA_SUCCESS ? IRT_OK : cuda_fail(context->api, error, action);
}

/* Makes the context current on this thread, and returns what cuda_leave must restore. If that
 * fails, so does the call that follows, with the cause. */
static inline CUcontext cuda_enter(const cuda_context *context) {
  CUcontext before = NULL;
  context->api->cuCtxGetCurrent(&before);
  if (before == context->handle) return before;
  context->api->cuCtxSetCurrent(context->handle);
  /* To the CUDA runtime, no context means the first device's, so that one can stay. */
  bool stays = !before && context->device == context->driver->devices;
  return stays ? context->handle : before;
}

static inline void cuda_leave(const cuda_context *context, CUcontext before) {
  if (before != context->handle) context->api->cuCtxSetCurrent(before);
}

/* device.c */
irt_status cuda_load(const irt_backend_config *config, void **handle, unsigned *count);
void cuda_unload(void *handle);
void cuda_describe(void *handle, unsigned index, irt_hardware *hardware);
irt_status cuda_open(void *handle, unsigned index, void **opened);
void cuda_close(void *handle);
bool cuda_reaches(void *handle, void *other);

/* program.c */
irt_status cuda_build(void *handle, const irt_kernel_desc *kernel,
                      const irt_kernel_version *version, void **built, irt_program_traits *traits);
void cuda_discard(void *handle, void *built);
irt_status cuda_launch(void *handle, void *built, const irt_launch *launch);

/* memory.c */
irt_status cuda_allocate(void *handle, size_t bytes, void **allocation);
void cuda_release(void *handle, void *allocation);
bool cuda_pin(void *handle, void *host, size_t bytes);
void cuda_unpin(void *handle, void *host);
irt_status cuda_copy(void *handle, const irt_copy *copy);
irt_status cuda_fill(void *handle, void *allocation, size_t offset, size_t bytes,
                     const void *pattern, size_t pattern_size);

/* An allocation is its device address. */
static inline CUdeviceptr cuda_address(const void *allocation, size_t offset) {
  return (uintptr_t)allocation + offset;
}

#endif
