/* What the files of the OpenCL back end share. opencl_X fills the slot X of irt_backend. */
#ifndef IRT_OPENCL_H
#define IRT_OPENCL_H

#include "backend/foreign/foreign.h"
#include "backend/opencl/functions.h"
#include "backend/opencl/types.h"
#include "base/array.h"
#include "base/blob.h"
#include "base/library.h"

#include <iris/backend.h>

#include <stdatomic.h>

typedef struct opencl_api {
  OPENCL_FUNCTIONS(LIBRARY_MEMBER)
} opencl_api;

typedef struct opencl_context {
  const opencl_api *api;
  const char *cache_dir;
  cl_device_id device;
  cl_context handle;
  cl_command_queue allocations; /* only for claiming memory; NULL on a CPU */
  cl_ulong largest_buffer, local_memory;
  size_t group_size[3];
  bool has_compiler;
  OPENCL_IL_FUNCTION(LIBRARY_MEMBER) /* NULL unless the device takes SPIR-V */
  atomic_bool has_borrowed;
  blob identity; /* the device and its compiler, as part of a cache key */
  foreign_device foreign;
} opencl_context;

/* NVIDIA's driver completes a marker before the reads ahead of it have reached host memory, so each
 * read has an event of its own, and the next marker takes those over. */
typedef ARRAY_OF(cl_event) opencl_reads;

typedef struct opencl_stream {
  opencl_reads reads;
  const opencl_api *api;
  cl_command_queue queue;
  foreign_stream foreign;
} opencl_stream;

/* error.c */
irt_status opencl_lost(cl_int error);
/* Reports `error` from `action`, which completes "OpenCL could not". */
irt_status opencl_fail(cl_int error, const char *action);

static inline irt_status opencl_check(cl_int error, const char *action) {
  return error == CL_SUCCESS ? IRT_OK : opencl_fail(error, action);
}

/* device.c */
irt_status opencl_load(const irt_backend_config *config, void **handle, unsigned *count);
void opencl_unload(void *handle);
void opencl_describe(void *handle, unsigned index, irt_hardware *hardware);
irt_status opencl_open(void *handle, unsigned index, void **opened);
void opencl_close(void *handle);
irt_status opencl_stream_finish(void *handle);

/* program.c */
irt_status opencl_build(void *handle, const irt_kernel_desc *kernel,
                        const irt_kernel_version *version, void **built,
                        irt_program_traits *traits);
void opencl_discard(void *handle, void *built);
irt_status opencl_launch(void *handle, void *built, const irt_launch *launch);

/* memory.c */
irt_status opencl_allocate(void *handle, size_t bytes, void **allocation);
void opencl_release(void *handle, void *allocation);
irt_status opencl_borrow(void *handle, void *host, size_t bytes, bool writes, void **allocation);
/* Follows a launch that was given `arg`. If that is borrowed, what was written goes to the host. */
irt_status opencl_publish(const opencl_stream *stream, const irt_launch_arg *arg);
irt_status opencl_copy(void *handle, const irt_copy *copy);
irt_status opencl_fill(void *handle, void *allocation, size_t offset, size_t bytes,
                       const void *pattern, size_t pattern_size);

#endif
