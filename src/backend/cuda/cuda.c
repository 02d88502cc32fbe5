/* The CUDA back end's table, errors, streams and events. */
#include "backend/cuda/cuda.h"

#include "backend/backends.h"

#include <stdlib.h>

/* ---- Errors ---- */

static irt_status status_of(CUresult error) {
  switch (error) {
  case CUDA_ERROR_OUT_OF_MEMORY:
    return IRT_NO_MEMORY;
  /* After any of these, every call in the context fails. */
  case CUDA_ERROR_DEINITIALIZED:
  case CUDA_ERROR_ECC_UNCORRECTABLE:
  case CUDA_ERROR_NVLINK_UNCORRECTABLE:
  case CUDA_ERROR_CONTAINED:
  case CUDA_ERROR_ILLEGAL_ADDRESS:
  case CUDA_ERROR_LAUNCH_TIMEOUT:
  case CUDA_ERROR_CONTEXT_IS_DESTROYED:
  case CUDA_ERROR_ASSERT:
  case CUDA_ERROR_HARDWARE_STACK_ERROR:
  case CUDA_ERROR_ILLEGAL_INSTRUCTION:
  case CUDA_ERROR_MISALIGNED_ADDRESS:
  case CUDA_ERROR_INVALID_ADDRESS_SPACE:
  case CUDA_ERROR_INVALID_PC:
  case CUDA_ERROR_LAUNCH_FAILED:
  case CUDA_ERROR_TENSOR_MEMORY_LEAK:
    return IRT_DEVICE_LOST;
  default:
    return IRT_DRIVER_FAILED;
  }
}

irt_status cuda_fail(const cuda_api *api, CUresult error, const char *action) {
  const char *name = NULL, *text = NULL;
  api->cuGetErrorName(error, &name);
  api->cuGetErrorString(error, &text);
  if (!name || !text)
    return irt_fail(status_of(error), "CUDA could not %s: driver error %u", action, error);
  return irt_fail(status_of(error), "CUDA could not %s: %s (%s)", action, text, name);
}

static irt_status polled(const cuda_context *context, CUresult result, bool *finished) {
  *finished = result == CUDA_SUCCESS;
  if (result == CUDA_SUCCESS || result == CUDA_ERROR_NOT_READY) return IRT_OK;
  cuda_fail(context->api, result, "finish its work");
  return IRT_DEVICE_LOST;
}

/* ---- Streams ---- */

static irt_status stream_create(void *handle, void **created) {
  cuda_context *context = handle;
  cuda_stream *stream = calloc(1, sizeof *stream);
  if (!stream) return out_of_memory();
  stream->context = context;
  CUcontext before = cuda_enter(context);
  CUresult error = context->api->cuStreamCreate(&stream->handle, CU_STREAM_NON_BLOCKING);
  cuda_leave(context, before);
  stream->foreign =
      (foreign_stream){.device = &context->foreign, .owner = stream, .native = stream->handle};
  if (error == CUDA_SUCCESS)
    *created = stream;
  else
    free(stream);
  return cuda_check(context, error, "create a stream");
}

static void stream_destroy(void *handle) {
  cuda_stream *stream = handle;
  CUcontext before = cuda_enter(stream->context);
  foreign_stream_clear(&stream->foreign);
  stream->context->api->cuStreamDestroy_v2(stream->handle);
  cuda_leave(stream->context, before);
  free(stream);
}

static irt_status stream_poll(void *handle, bool *finished) {
  const cuda_stream *stream = handle;
  CUcontext before = cuda_enter(stream->context);
  CUresult result = stream->context->api->cuStreamQuery(stream->handle);
  cuda_leave(stream->context, before);
  return polled(stream->context, result, finished);
}

static irt_status stream_finish(void *handle) {
  const cuda_stream *stream = handle;
  CUcontext before = cuda_enter(stream->context);
  CUresult result = stream->context->api->cuStreamSynchronize(stream->handle);
  cuda_leave(stream->context, before);
  return polled(stream->context, result, &(bool){false});
}

/* ---- Events ---- */

static void event_release(void *handle, void *released) {
  cuda_context *context = handle;
  cuda_event *event = released;
  event->next = context->spare_events[event->timed];
  context->spare_events[event->timed] = event;
}

static irt_status add_spare_event(cuda_context *context, bool timed) {
  CUevent created = NULL;
  unsigned flags = timed ? CU_EVENT_DEFAULT : CU_EVENT_DISABLE_TIMING;
  TRY(cuda_check(context, context->api->cuEventCreate(&created, flags), "create an event"));
  cuda_event *event = malloc(sizeof *event);
  if (!event) {
    context->api->cuEventDestroy_v2(created);
    return out_of_memory();
  }
  *event = (cuda_event){.handle = created, .timed = timed};
  event_release(context, event);
  return IRT_OK;
}

static irt_status record_spare_event(const cuda_stream *stream, bool timed, void **recorded) {
  cuda_context *context = stream->context;
  if (!context->spare_events[timed]) TRY(add_spare_event(context, timed));
  cuda_event *event = context->spare_events[timed];
  TRY(cuda_check(context, context->api->cuEventRecord(event->handle, stream->handle),
                 "record an event"));
  context->spare_events[timed] = event->next;
  *recorded = event;
  return IRT_OK;
}

static irt_status event_record(void *handle, bool timed, void **recorded) {
  const cuda_stream *stream = handle;
  CUcontext before = cuda_enter(stream->context);
  irt_status status = record_spare_event(stream, timed, recorded);
  cuda_leave(stream->context, before);
  return status;
}

static CUevent handle_of(const cuda_event *event) { return event->handle; }

static irt_status event_await(void *handle, void *event) {
  const cuda_stream *stream = handle;
  CUcontext before = cuda_enter(stream->context);
  CUresult error = stream->context->api->cuStreamWaitEvent(stream->handle, handle_of(event), 0);
  cuda_leave(stream->context, before);
  return cuda_check(stream->context, error, "make one stream wait for another");
}

static irt_status event_poll(void *handle, void *event, bool *finished) {
  const cuda_context *context = handle;
  CUcontext before = cuda_enter(context);
  CUresult result = context->api->cuEventQuery(handle_of(event));
  cuda_leave(context, before);
  return polled(context, result, finished);
}

static irt_status event_seconds(void *handle, void *from, void *to, double *seconds) {
  const cuda_context *context = handle;
  float milliseconds = 0;
  CUcontext before = cuda_enter(context);
  CUresult error = context->api->cuEventElapsedTime(&milliseconds, handle_of(from), handle_of(to));
  cuda_leave(context, before);
  *seconds = milliseconds * 1e-3;
  return cuda_check(context, error, "time an event");
}

const irt_backend cuda_backend = {
    .version = IRT_BACKEND_VERSION,
    .name = "cuda",
    .load = cuda_load,
    .unload = cuda_unload,
    .describe = cuda_describe,
    .open = cuda_open,
    .close = cuda_close,
    .build = cuda_build,
    .discard = cuda_discard,
    .allocate = cuda_allocate,
    .release = cuda_release,
    .pin = cuda_pin,
    .unpin = cuda_unpin,
    .reaches = cuda_reaches,
    .stream_create = stream_create,
    .stream_destroy = stream_destroy,
    .launch = cuda_launch,
    .copy = cuda_copy,
    .fill = cuda_fill,
    .stream_poll = stream_poll,
    .stream_finish = stream_finish,
    .event_record = event_record,
    .event_await = event_await,
    .event_poll = event_poll,
    .event_seconds = event_seconds,
    .event_release = event_release,
};
