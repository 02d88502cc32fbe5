/* What CUDA and HIP each supply to the back end that they share. */
#ifndef IRT_SIMT_VENDOR_H
#define IRT_SIMT_VENDOR_H

#include "backend/simt/types.h"
#include "base/blob.h"

#include <iris/backend.h>

typedef struct simt_driver simt_driver;
typedef struct simt_device simt_device;
typedef struct simt_context simt_context;
typedef struct simt_stream simt_stream;
typedef struct simt_compiler simt_compiler;
typedef struct simt_vendor simt_vendor;

/* In the vendor's words: "sm_90", "gfx90a:sramecc+:xnack-". */
typedef char simt_arch[64];

/* What source is compiled for. */
typedef struct simt_target {
  const simt_vendor *vendor;
  const char *arch;
  const simt_driver *driver; /* NULL ahead of time, when `arch` is whatever the user asked for */
  const char *cache_dir;
} simt_target;

/* The driver's own functions, where both vendors' take the same parameters. */
typedef struct simt_calls {
  simt_result (*init)(unsigned flags); /* optional */
  simt_result (*version)(int *version);
  simt_result (*device_count)(int *count);
  simt_result (*device_at)(int *device, int ordinal);
  simt_result (*device_name)(char *name, int size, int device);
  simt_result (*device_uuid)(native_uuid *uuid, int device);
  simt_result (*device_memory)(size_t *bytes, int device);
  simt_result (*device_attribute)(int *value, unsigned attribute, int device);
  simt_result (*device_reaches)(int *can, int device, int peer);
  simt_result (*device_finish)(void);

  simt_result (*module_unload)(native_module module);
  simt_result (*module_function)(native_function *function, native_module module, const char *name);
  simt_result (*function_attribute)(int *value, unsigned attribute, native_function function);
  /* Optional. Past the last parameter it returns SIMT_INVALID_VALUE. */
  simt_result (*function_parameter)(native_function function, size_t index, size_t *offset,
                                    size_t *size);
  simt_result (*launch)(native_function function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                        unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                        native_stream stream, void **params, void **extra);

  simt_result (*pin)(void *host, size_t bytes, unsigned flags);
  simt_result (*unpin)(void *host);

  simt_result (*stream_create)(native_stream *stream, unsigned flags);
  simt_result (*stream_destroy)(native_stream stream);
  simt_result (*stream_poll)(native_stream stream);
  simt_result (*stream_finish)(native_stream stream);
  simt_result (*stream_await)(native_stream stream, native_event event, unsigned flags);

  simt_result (*event_create)(native_event *event, unsigned flags);
  simt_result (*event_destroy)(native_event event);
  simt_result (*event_record)(native_event event, native_stream stream);
  simt_result (*event_poll)(native_event event);
  simt_result (*event_milliseconds)(float *milliseconds, native_event from, native_event to);

  simt_result (*forget_error)(void); /* optional: the application would take it for its own */
} simt_calls;

typedef struct simt_geometry {
  uint32_t grid[3], block[3], shared_bytes;
} simt_geometry;

typedef struct simt_error {
  const char *name, *text; /* NULL if the driver has none */
  bool loses_context;
} simt_error;

typedef union simt_pattern {
  uint8_t bytes[IRT_MAX_ELEMENT];
  uint16_t half;
  uint32_t words[IRT_MAX_ELEMENT / sizeof(uint32_t)];
} simt_pattern;

/* Those that take a context or a stream, other than open, close and enter, find it current. */
struct simt_vendor {
  const char *title;                   /* "CUDA" */
  const char *no_gpu;                  /* the reason, when the driver has no device */
  const char *const *hiding_variables; /* that may be the cause; ended by NULL */
  size_t driver_size;                  /* of its struct, which starts with a simt_driver */
  struct {
    unsigned block, grid; /* for X; those for Y and Z follow */
    unsigned pitch, shared_memory, integrated, reads_pageable;
  } attributes;

  /* Opens the driver's library and fills `calls`. */
  irt_status (*bind)(simt_driver *driver);
  /* Completes a device whose hardware and limits have been read. */
  simt_result (*inspect)(const simt_driver *driver, simt_device *device);
  simt_error (*explain)(const simt_driver *driver, simt_result error);

  /* Optional pair, which gives a context its handle. */
  simt_result (*open)(simt_context *context);
  void (*close)(const simt_context *context);

  /* Makes the context current on this thread, and returns what `leave` must restore. If that
   * fails, so does the call that follows, with the cause. */
  uintptr_t (*enter)(const simt_context *context);
  void (*leave)(const simt_context *context, uintptr_t before);
  simt_result (*enable_peer)(const simt_context *context, const simt_context *peer);

  simt_result (*allocate)(const simt_context *context, size_t bytes, void **address);
  void (*release)(const simt_context *context, void *address);
  simt_result (*copy_row)(const simt_stream *stream, const irt_copy *copy);
  simt_result (*copy_box)(const simt_stream *stream, const irt_copy *copy);
  /* Of `count` elements of 1, 2 or 4 bytes. */
  simt_result (*set)(const simt_stream *stream, void *start, size_t count,
                     const simt_pattern *pattern, size_t size);
  /* Optional: of `count` words, `pitch` bytes apart. */
  simt_result (*set_column)(const simt_stream *stream, void *start, size_t count, uint32_t word,
                            size_t pitch);

  /* Fills the zeroed `compiler` with one for this target and version. */
  irt_status (*find_compiler)(const simt_target *target, const irt_kernel_version *version,
                              simt_compiler *compiler);
  /* How well code for `target` suits a device of `arch`: 0 if it cannot run there. */
  unsigned (*rank)(const char *target, const char *arch);
  /* Optional: these fail for a binary, or a library to call, that the driver would not survive. */
  irt_status (*check_binary)(const blob *image, const char *arch);
  irt_status (*check_library)(const simt_driver *driver, const char *path);
  /* May leave its complaints in `log`, which holds an empty string. */
  simt_result (*load_module)(const simt_context *context, const void *image, native_module *module,
                             char *log, size_t log_size);
  /* Optional: lets a kernel have this much dynamic shared memory. */
  simt_result (*allow_scratch)(const simt_context *context, native_function function,
                               uint32_t bytes);
  /* For a kernel that awaits its predecessor, if the driver `launches_early`. */
  simt_result (*launch_early)(const simt_stream *stream, native_function function,
                              const simt_geometry *geometry, void **params);
};

#endif
