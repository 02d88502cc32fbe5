/* The Level Zero back end's table. */
#include "backend/levelzero/levelzero.h"

#include "backend/backends.h"
#include "backend/spirv.h"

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
