/* The OpenCL back end's table, streams and events. */
#include "backend/opencl/opencl.h"

#include "backend/backends.h"

#include <stdlib.h>

/* ---- Streams ---- */

static irt_status stream_create(void *handle, void **created) {
  opencl_context *context = handle;
  opencl_stream *stream = calloc(1, sizeof *stream);
  if (!stream) return out_of_memory();
  cl_int error = CL_SUCCESS;
  stream->api = context->api;
  stream->queue = context->api->clCreateCommandQueue(context->handle, context->device,
                                                     CL_QUEUE_PROFILING_ENABLE, &error);
  if (error != CL_SUCCESS) {
    free(stream);
    return opencl_fail(error, "create a queue");
  }
  stream->foreign =
      (foreign_stream){.device = &context->foreign, .owner = stream, .native = stream->queue};
  *created = stream;
  return IRT_OK;
}

static void release_reads(const opencl_api *api, opencl_reads *reads) {
  while (reads->count) api->clReleaseEvent(reads->items[--reads->count]);
  free((void *)reads->items);
}

static void stream_destroy(void *handle) {
  opencl_stream *stream = handle;
  foreign_stream_clear(&stream->foreign);
  release_reads(stream->api, &stream->reads);
  stream->api->clReleaseCommandQueue(stream->queue);
  free(stream);
}

/* ---- Events ---- */

typedef struct opencl_event {
  cl_event marker;
  opencl_reads reads; /* those not yet seen to be complete */
} opencl_event;

static irt_status enqueue_marker(const opencl_stream *stream, cl_event *marker) {
  TRY(opencl_check(stream->api->clEnqueueMarkerWithWaitList(stream->queue, 0, NULL, marker),
                   "record an event"));
  /* Unflushed, the marker may never start, and whatever polls or awaits it would hang. */
  cl_int error = stream->api->clFlush(stream->queue);
  if (error == CL_SUCCESS) return IRT_OK;
  stream->api->clReleaseEvent(*marker);
  return opencl_lost(error);
}

static irt_status event_record(void *handle, bool timed, void **recorded) {
  (void)timed; /* OpenCL decides that for a whole queue */
  opencl_stream *stream = handle;
  opencl_event *event = calloc(1, sizeof *event);
  irt_status status = event ? enqueue_marker(stream, &event->marker) : out_of_memory();
  if (status != IRT_OK) {
    free(event);
    return status;
  }
  if (stream->reads.count) {
    event->reads = stream->reads;
    stream->reads = (opencl_reads){0};
  }
  *recorded = event;
  return IRT_OK;
}

/* The marker is enough: what follows a read into unpinned memory waits until it has finished.
 */
static irt_status event_await(void *handle, void *awaited) {
  const opencl_stream *stream = handle;
  const opencl_event *event = awaited;
  return opencl_check(
      stream->api->clEnqueueBarrierWithWaitList(stream->queue, 1, &event->marker, NULL),
      "make one queue wait for another");
}

static irt_status is_complete(const opencl_api *api, cl_event event, bool *complete) {
  cl_int state = CL_COMPLETE;
  cl_int error =
      api->clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL);
  if (error == CL_SUCCESS && state < 0) error = state;
  *complete = state == CL_COMPLETE;
  return error == CL_SUCCESS ? IRT_OK : opencl_lost(error);
}

static irt_status event_poll(void *handle, void *polled, bool *finished) {
  const opencl_api *api = ((const opencl_context *)handle)->api;
  opencl_event *event = polled;
  opencl_reads *reads = &event->reads;
  for (; reads->count; api->clReleaseEvent(reads->items[--reads->count])) {
    TRY(is_complete(api, reads->items[reads->count - 1], finished));
    if (!*finished) return IRT_OK;
  }
  return is_complete(api, event->marker, finished);
}

static irt_status end_time(const opencl_api *api, const opencl_event *event,
                           cl_ulong *nanoseconds) {
  return opencl_check(api->clGetEventProfilingInfo(event->marker, CL_PROFILING_COMMAND_END,
                                                   sizeof *nanoseconds, nanoseconds, NULL),
                      "time an event");
}

static irt_status event_seconds(void *handle, void *from, void *to, double *seconds) {
  const opencl_context *context = handle;
  cl_ulong start = 0, end = 0;
  TRY(end_time(context->api, from, &start));
  TRY(end_time(context->api, to, &end));
  *seconds = (double)(int64_t)(end - start) * 1e-9;
  return IRT_OK;
}

static void event_release(void *handle, void *released) {
  const opencl_context *context = handle;
  opencl_event *event = released;
  release_reads(context->api, &event->reads);
  context->api->clReleaseEvent(event->marker);
  free(event);
}

const irt_backend opencl_backend = {
    .version = IRT_BACKEND_VERSION,
    .name = "opencl",
    .takes_opencl_c = true,
    .slow_events = true,
    .load = opencl_load,
    .unload = opencl_unload,
    .describe = opencl_describe,
    .open = opencl_open,
    .close = opencl_close,
    .build = opencl_build,
    .discard = opencl_discard,
    .allocate = opencl_allocate,
    .release = opencl_release,
    .borrow = opencl_borrow,
    .stream_create = stream_create,
    .stream_destroy = stream_destroy,
    .launch = opencl_launch,
    .copy = opencl_copy,
    .fill = opencl_fill,
    .stream_finish = opencl_stream_finish,
    .event_record = event_record,
    .event_await = event_await,
    .event_poll = event_poll,
    .event_seconds = event_seconds,
    .event_release = event_release,
};
