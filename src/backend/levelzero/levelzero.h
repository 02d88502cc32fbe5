/* What the files of the Level Zero back end share. levelzero_X fills the slot X of irt_backend. */
#ifndef IRT_LEVELZERO_H
#define IRT_LEVELZERO_H

#include "backend/copy.h"
#include "backend/foreign/foreign.h"
#include "backend/grid.h"
#include "backend/levelzero/functions.h"
#include "backend/levelzero/types.h"
#include "base/array.h"
#include "base/library.h"

typedef struct levelzero_api {
  LEVELZERO_FUNCTIONS(LIBRARY_MEMBER)
} levelzero_api;

/* One vendor's driver under the loader. Its devices share a context, so that they can copy from
 * each other. */
typedef struct levelzero_platform {
  ze_driver_handle_t handle;
  ze_context_handle_t context;
  uint32_t version;
  LEVELZERO_PIN_FUNCTIONS(LIBRARY_MEMBER) /* both or neither */
} levelzero_platform;

typedef struct levelzero_device {
  ze_device_handle_t handle;
  const levelzero_platform *platform;
  ze_device_properties_t properties;
  irt_hardware hardware;
  grid_limits limits;
  uint32_t local_memory;
  uint32_t queue_group, queue_count;
  bool has_doubles;
} levelzero_device;

typedef struct levelzero_event levelzero_event;
typedef ARRAY_OF(levelzero_event *) levelzero_events;

typedef struct levelzero_context {
  const levelzero_api *api;
  const levelzero_device *device;
  ze_context_handle_t handle;
  const char *cache_dir;
  foreign_device foreign;

  /* No lock, since stream and event calls never overlap. */
  unsigned streams_made;
  struct levelzero_pool *pools[2]; /* by whether their events are timed */
  levelzero_event *spare_events[2];
} levelzero_context;

typedef struct levelzero_stream {
  levelzero_context *context;
  ze_command_list_handle_t list;
  bool needs_barrier;       /* a list's commands overlap unless one stands between them */
  levelzero_events awaited; /* since the last event */
  levelzero_event *end;     /* for stream_finish, which must not need to allocate */
  foreign_stream foreign;
} levelzero_stream;

/* error.c. Reports `error` from `action`, which completes "Level Zero could not". */
irt_status levelzero_fail(ze_result_t error, const char *action);

static inline irt_status levelzero_check(ze_result_t error, const char *action) {
  if (error == ZE_RESULT_SUCCESS) return IRT_OK;
  irt_status status = levelzero_fail(error, action);
  if (status == IRT_OK) __builtin_unreachable();
  return status;
}

/* device.c */
irt_status levelzero_load(const irt_backend_config *config, void **handle, unsigned *count);
void levelzero_unload(void *handle);
void levelzero_describe(void *handle, unsigned index, irt_hardware *hardware);
irt_status levelzero_open(void *handle, unsigned index, void **opened);
void levelzero_close(void *handle);
bool levelzero_reaches(void *handle, void *other);

/* program.c */
irt_status levelzero_build(void *handle, const irt_kernel_desc *kernel,
                           const irt_kernel_version *version, void **built,
                           irt_program_traits *traits);
void levelzero_discard(void *handle, void *built);
irt_status levelzero_launch(void *handle, void *built, const irt_launch *launch);

/* memory.c. An allocation is its device address. */
irt_status levelzero_allocate(void *handle, size_t bytes, void **allocation);
void levelzero_release(void *handle, void *allocation);
bool levelzero_pin(void *handle, void *host, size_t bytes);
void levelzero_unpin(void *handle, void *host);
irt_status levelzero_copy(void *handle, const irt_copy *copy);
irt_status levelzero_fill(void *handle, void *allocation, size_t offset, size_t bytes,
                          const void *pattern, size_t pattern_size);

/* stream.c */
irt_status levelzero_stream_create(void *handle, void **created);
void levelzero_stream_destroy(void *handle);
irt_status levelzero_stream_finish(void *handle);
irt_status levelzero_event_record(void *handle, bool timed, void **recorded);
irt_status levelzero_event_await(void *handle, void *awaited);
irt_status levelzero_event_poll(void *handle, void *polled, bool *finished);
irt_status levelzero_event_seconds(void *handle, void *from, void *to, double *seconds);
void levelzero_event_release(void *handle, void *released);
void levelzero_destroy_events(levelzero_context *context);

/* Comes before each command, and puts it after the earlier ones. */
irt_status levelzero_begin_command(levelzero_stream *stream);

#endif
