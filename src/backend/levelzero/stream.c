/* Streams, which are immediate command lists, and events. */
#include "backend/levelzero/levelzero.h"

#include <stdlib.h>

enum { POOL_SIZE = 64 };

/* A wait looks at the event only when the device gets there. So an event is not reset for its next
 * use until every stream that awaits it is known to have passed. */
struct levelzero_event {
  ze_event_handle_t handle;
  bool timed, is_used;
  unsigned refs;            /* the engine's, and one for each such wait */
  levelzero_events awaited; /* by its stream, since the event before */
  levelzero_event *next;    /* while it is spare */
};

typedef struct levelzero_pool {
  ze_event_pool_handle_t handle;
  unsigned count;
  levelzero_event events[POOL_SIZE];
  struct levelzero_pool *next;
} levelzero_pool;

static irt_status lost(ze_result_t error) {
  levelzero_fail(error, "finish its work");
  return IRT_DEVICE_LOST;
}

/* ---- The supply of events ---- */

static irt_status add_pool(levelzero_context *context, bool timed) {
  levelzero_pool *pool = calloc(1, sizeof *pool);
  if (!pool) return out_of_memory();
  ze_event_pool_desc_t desc = {.stype = ZE_STRUCTURE_TYPE_EVENT_POOL_DESC,
                               .flags = ZE_EVENT_POOL_FLAG_HOST_VISIBLE |
                                        (timed ? ZE_EVENT_POOL_FLAG_KERNEL_TIMESTAMP : 0),
                               .count = POOL_SIZE};
  ze_device_handle_t device = context->device->handle;
  ze_result_t error =
      context->api->zeEventPoolCreate(context->handle, &desc, 1, &device, &pool->handle);
  if (error) {
    free(pool);
    return levelzero_check(error, "create a pool of events");
  }
  pool->next = context->pools[timed];
  context->pools[timed] = pool;
  return IRT_OK;
}

static irt_status add_spare_event(levelzero_context *context, bool timed) {
  if (!context->pools[timed] || context->pools[timed]->count == POOL_SIZE)
    TRY(add_pool(context, timed));
  levelzero_pool *pool = context->pools[timed];
  levelzero_event *event = &pool->events[pool->count];
  ze_event_desc_t desc = {.stype = ZE_STRUCTURE_TYPE_EVENT_DESC,
                          .index = pool->count,
                          .signal = ZE_EVENT_SCOPE_FLAG_HOST};
  TRY(levelzero_check(context->api->zeEventCreate(pool->handle, &desc, &event->handle),
                      "create an event"));
  pool->count++;
  event->timed = timed;
  context->spare_events[timed] = event;
  return IRT_OK;
}

static irt_status take_event(levelzero_context *context, bool timed, levelzero_event **taken) {
  if (!context->spare_events[timed]) TRY(add_spare_event(context, timed));
  *taken = context->spare_events[timed];
  context->spare_events[timed] = (*taken)->next;
  (*taken)->refs = 1;
  return IRT_OK;
}

static void drop_event(levelzero_context *context, levelzero_event *event) {
  if (--event->refs > 0) return;
  event->next = context->spare_events[event->timed];
  context->spare_events[event->timed] = event;
}

static void drop_events(levelzero_context *context, levelzero_events *events) {
  while (events->count) drop_event(context, events->items[--events->count]);
}

void levelzero_event_release(void *handle, void *released) {
  levelzero_event *event = released;
  drop_events(handle, &event->awaited);
  drop_event(handle, event);
}

void levelzero_destroy_events(levelzero_context *context) {
  for (size_t timed = 0; timed < COUNT_OF(context->pools); timed++) {
    for (levelzero_pool *pool = context->pools[timed], *next; pool; pool = next) {
      for (unsigned i = 0; i < pool->count; i++) {
        context->api->zeEventDestroy(pool->events[i].handle);
        free((void *)pool->events[i].awaited.items);
      }
      context->api->zeEventPoolDestroy(pool->handle);
      next = pool->next;
      free(pool);
    }
  }
}

/* ---- Streams ---- */

irt_status levelzero_stream_create(void *handle, void **created) {
  levelzero_context *context = handle;
  levelzero_stream *stream = calloc(1, sizeof *stream);
  if (!stream) return out_of_memory();
  const levelzero_device *device = context->device;
  ze_command_queue_desc_t desc = {.stype = ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC,
                                  .ordinal = device->queue_group,
                                  .index = context->streams_made++ % device->queue_count,
                                  .mode = ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS};
  irt_status status = levelzero_check(context->api->zeCommandListCreateImmediate(
                                          context->handle, device->handle, &desc, &stream->list),
                                      "create a command list");
  if (status == IRT_OK) status = take_event(context, false, &stream->end);
  stream->context = context;
  stream->foreign =
      (foreign_stream){.device = &context->foreign, .owner = stream, .native = stream->list};
  if (status == IRT_OK)
    *created = stream;
  else
    levelzero_stream_destroy(stream);
  return status;
}

void levelzero_stream_destroy(void *handle) {
  levelzero_stream *stream = handle;
  foreign_stream_clear(&stream->foreign);
  if (stream->list) stream->context->api->zeCommandListDestroy(stream->list);
  if (stream->end) drop_event(stream->context, stream->end);
  free((void *)stream->awaited.items);
  free(stream);
}

static ze_result_t append_barrier(levelzero_stream *stream, levelzero_event *signal) {
  const levelzero_api *api = stream->context->api;
  ze_result_t error = signal && signal->is_used ? api->zeEventHostReset(signal->handle) : 0;
  if (!error)
    error = api->zeCommandListAppendBarrier(stream->list, signal ? signal->handle : NULL, 0, NULL);
  if (error) return error;
  if (signal) signal->is_used = true;
  stream->needs_barrier = false;
  return ZE_RESULT_SUCCESS;
}

irt_status levelzero_begin_command(levelzero_stream *stream) {
  if (stream->needs_barrier) TRY(levelzero_check(append_barrier(stream, NULL), "order its work"));
  stream->needs_barrier = true;
  return IRT_OK;
}

irt_status levelzero_stream_finish(void *handle) {
  levelzero_stream *stream = handle;
  ze_result_t error = append_barrier(stream, stream->end);
  if (!error) error = stream->context->api->zeEventHostSynchronize(stream->end->handle, UINT64_MAX);
  if (error) return lost(error);
  drop_events(stream->context, &stream->awaited);
  return IRT_OK;
}

/* ---- Using events ---- */

irt_status levelzero_event_record(void *handle, bool timed, void **recorded) {
  levelzero_stream *stream = handle;
  levelzero_event *event = NULL;
  TRY(take_event(stream->context, timed, &event));
  ze_result_t error = append_barrier(stream, event);
  if (error) {
    drop_event(stream->context, event);
    return levelzero_fail(error, "record an event");
  }
  levelzero_events empty = event->awaited;
  event->awaited = stream->awaited;
  stream->awaited = empty;
  *recorded = event;
  return IRT_OK;
}

irt_status levelzero_event_await(void *handle, void *awaited) {
  levelzero_stream *stream = handle;
  levelzero_event *event = awaited;
  TRY(ARRAY_RESERVE(stream->awaited, 1));
  TRY(levelzero_check(
      stream->context->api->zeCommandListAppendWaitOnEvents(stream->list, 1, &event->handle),
      "make one command list wait for another"));
  ARRAY_APPEND(stream->awaited) = event;
  event->refs++;
  return IRT_OK;
}

irt_status levelzero_event_poll(void *handle, void *polled, bool *finished) {
  const levelzero_context *context = handle;
  ze_result_t result = context->api->zeEventQueryStatus(((levelzero_event *)polled)->handle);
  *finished = result == ZE_RESULT_SUCCESS;
  return *finished || result == ZE_RESULT_NOT_READY ? IRT_OK : lost(result);
}

static irt_status end_tick(const levelzero_context *context, const levelzero_event *event,
                           uint64_t *tick) {
  ze_kernel_timestamp_result_t times = {0};
  ze_result_t error = context->api->zeEventQueryKernelTimestamp(event->handle, &times);
  *tick = times.global.kernelEnd;
  return levelzero_check(error, "time an event");
}

/* The counter may have only 32 bits, and then wraps every few minutes. */
irt_status levelzero_event_seconds(void *handle, void *from, void *to, double *seconds) {
  const levelzero_context *context = handle;
  const ze_device_properties_t *device = &context->device->properties;
  uint64_t start = 0, end = 0;
  TRY(end_tick(context, from, &start));
  TRY(end_tick(context, to, &end));
  unsigned spare_bits = (64 - device->kernelTimestampValidBits) % 64;
  int64_t ticks = (int64_t)((end - start) << spare_bits) >> spare_bits;
  *seconds = (double)ticks * (double)device->timerResolution * 1e-9;
  return IRT_OK;
}
