/* The Level Zero back end's table and errors. */
#include "backend/levelzero/levelzero.h"

#include "backend/backends.h"
#include "backend/spirv.h"

static irt_status status_of(ze_result_t error) {
  if (error == ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY || error == ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY)
    return IRT_NO_MEMORY;
  bool lost =
      error == ZE_RESULT_ERROR_DEVICE_LOST || error == ZE_RESULT_ERROR_DEVICE_REQUIRES_RESET;
  return lost ? IRT_DEVICE_LOST : IRT_DRIVER_FAILED;
}

irt_status levelzero_fail(ze_result_t error, const char *action) {
#define ENTRY(name, value) {name, #name},
  static const struct {
    ze_result_t error;
    const char *name;
  } known[] = {LEVELZERO_ERRORS(ENTRY)};
#undef ENTRY
  for (size_t i = 0; i < COUNT_OF(known); i++)
    if (known[i].error == error)
      return irt_fail(status_of(error), "Level Zero could not %s: %s", action, known[i].name);
  return irt_fail(IRT_DRIVER_FAILED, "Level Zero could not %s: driver error %#x", action, error);
}

const irt_backend levelzero_backend = {
    .version = IRT_BACKEND_VERSION,
    .name = "levelzero",
    .takes_opencl_c = true,
    .load = levelzero_load,
    .unload = levelzero_unload,
    .describe = levelzero_describe,
    .open = levelzero_open,
    .close = levelzero_close,
    .build = levelzero_build,
    .discard = levelzero_discard,
    .compile = spirv_prebuild,
    .allocate = levelzero_allocate,
    .release = levelzero_release,
    .pin = levelzero_pin,
    .unpin = levelzero_unpin,
    .reaches = levelzero_reaches,
    .stream_create = levelzero_stream_create,
    .stream_destroy = levelzero_stream_destroy,
    .launch = levelzero_launch,
    .copy = levelzero_copy,
    .fill = levelzero_fill,
    .stream_finish = levelzero_stream_finish,
    .event_record = levelzero_event_record,
    .event_await = levelzero_event_await,
    .event_poll = levelzero_event_poll,
    .event_seconds = levelzero_event_seconds,
    .event_release = levelzero_event_release,
};
