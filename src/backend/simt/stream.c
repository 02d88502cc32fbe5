/* Streams and events. */
#include "backend/simt/simt.h"

#include <stdlib.h>

static irt_status polled(const simt_context *context, simt_result result, bool *finished) {
  *finished = result == SIMT_SUCCESS;
  if (result == SIMT_SUCCESS || result == SIMT_NOT_READY) return IRT_OK;
  simt_fail(context->driver, result, "finish its work");
  return IRT_DEVICE_LOST;
}

/* ---- Streams ---- */

irt_status simt_stream_create(void *handle, void **created) {
  simt_context *context = handle;
  simt_stream *stream = calloc(1, sizeof *stream);
  if (!stream) return out_of_memory();
  stream->context = context;
  uintptr_t before = simt_enter(context);
  simt_result error = context->calls->stream_create(&stream->handle, SIMT_STREAM_NON_BLOCKING);
  simt_leave(context, before);
  stream->foreign =
      (foreign_stream){.device = &context->foreign, .owner = stream, .native = stream->handle};
  if (error == SIMT_SUCCESS)
    *created = stream;
  else
    free(stream);
  return simt_check(context, error, "create a stream");
}

void simt_stream_destroy(void *handle) {
  simt_stream *stream = handle;
  uintptr_t before = simt_enter(stream->context);
  foreign_stream_clear(&stream->foreign);
  stream->context->calls->stream_destroy(stream->handle);
  simt_leave(stream->context, before);
  free(stream);
}

irt_status simt_stream_poll(void *handle, bool *finished) {
  const simt_stream *stream = handle;
  uintptr_t before = simt_enter(stream->context);
  simt_result result = stream->context->calls->stream_poll(stream->handle);
  simt_leave(stream->context, before);
  return polled(stream->context, result, finished);
}

irt_status simt_stream_finish(void *handle) {
  const simt_stream *stream = handle;
  uintptr_t before = simt_enter(stream->context);
  simt_result result = stream->context->calls->stream_finish(stream->handle);
  simt_leave(stream->context, before);
  return polled(stream->context, result, &(bool){false});
}

/* ---- Events ---- */

void simt_event_release(void *handle, void *released) {
  simt_context *context = handle;
  simt_event *event = released;
  event->next = context->spare_events[event->timed];
  context->spare_events[event->timed] = event;
}

static irt_status add_spare_event(simt_context *context, bool timed) {
  native_event created = NULL;
  unsigned flags = timed ? SIMT_EVENT_TIMED : SIMT_EVENT_UNTIMED;
  TRY(simt_check(context, context->calls->event_create(&created, flags), "create an event"));
  simt_event *event = malloc(sizeof *event);
  if (!event) {
    context->calls->event_destroy(created);
    return out_of_memory();
  }
  *event = (simt_event){.handle = created, .timed = timed};
  simt_event_release(context, event);
  return IRT_OK;
}

static irt_status record_spare_event(const simt_stream *stream, bool timed, void **recorded) {
  simt_context *context = stream->context;
  if (!context->spare_events[timed]) TRY(add_spare_event(context, timed));
  simt_event *event = context->spare_events[timed];
  TRY(simt_check(context, context->calls->event_record(event->handle, stream->handle),
                 "record an event"));
  context->spare_events[timed] = event->next;
  *recorded = event;
  return IRT_OK;
}

irt_status simt_event_record(void *handle, bool timed, void **recorded) {
  const simt_stream *stream = handle;
  uintptr_t before = simt_enter(stream->context);
  irt_status status = record_spare_event(stream, timed, recorded);
  simt_leave(stream->context, before);
  return status;
}

static native_event handle_of(const simt_event *event) { return event->handle; }

irt_status simt_event_await(void *handle, void *event) {
  const simt_stream *stream = handle;
  uintptr_t before = simt_enter(stream->context);
  simt_result error = stream->context->calls->stream_await(stream->handle, handle_of(event), 0);
  simt_leave(stream->context, before);
  return simt_check(stream->context, error, "make one stream wait for another");
}

irt_status simt_event_poll(void *handle, void *event, bool *finished) {
  const simt_context *context = handle;
  uintptr_t before = simt_enter(context);
  simt_result result = context->calls->event_poll(handle_of(event));
  simt_leave(context, before);
  return polled(context, result, finished);
}

irt_status simt_event_seconds(void *handle, void *from, void *to, double *seconds) {
  const simt_context *context = handle;
  float milliseconds = 0;
  uintptr_t before = simt_enter(context);
  simt_result error =
      context->calls->event_milliseconds(&milliseconds, handle_of(from), handle_of(to));
  simt_leave(context, before);
  *seconds = milliseconds * 1e-3;
  return simt_check(context, error, "time an event");
}
