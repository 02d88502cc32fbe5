/* Drives the tables of the back ends that have memory of their own, with shapes that the engine
 * seldom asks for. It uses the first device of each, which under `make test` is PoCL or the CUDA
 * double. */
#include "backend/backends.h"
#include "support.h"

enum { BYTES = 1 << 20, HALF = BYTES / 2 };

static const irt_backend *backend;
static void *context, *stream, *memory;
static unsigned char expected[BYTES], host[BYTES], fetched[BYTES];

static void await_event(void *event) {
  irt_status status = IRT_OK;
  for (bool finished = false; !finished && status == IRT_OK;)
    status = backend->event_poll(context, event, &finished);
  CHECK_OK(status);
}

static void finish(void *queue) {
  void *event = NULL;
  CHECK_OK(backend->event_record(queue, false, &event));
  if (!event) return;
  await_event(event);
  backend->event_release(context, event);
}

static irt_copy whole(irt_copy_end to, irt_copy_end from) {
  to.row_pitch = to.slice_pitch = from.row_pitch = from.slice_pitch = BYTES;
  return (irt_copy){to, from, BYTES, 1, 1};
}

static size_t below(size_t limit) {
  static uint64_t state = 1;
  state = state * 6364136223846793005U + 1442695040888963407U;
  return (state >> 33) % limit;
}

static void upload_noise(void) {
  for (size_t i = 0; i < BYTES; i++) expected[i] = (unsigned char)below(256);
  irt_copy up =
      whole((irt_copy_end){.context = context, .data = memory}, (irt_copy_end){.data = expected});
  CHECK_OK(backend->copy(stream, &up));
  finish(stream);
}

static bool device_is_as_expected(void *queue) {
  irt_copy down =
      whole((irt_copy_end){.data = fetched}, (irt_copy_end){.context = context, .data = memory});
  CHECK_OK(backend->copy(queue, &down));
  finish(queue);
  return memcmp(fetched, expected, BYTES) == 0;
}

/* In the half that starts at `base`, and one time in four right at its end. */
static irt_copy_end random_end(const irt_copy *copy, bool on_device, size_t base) {
  irt_copy_end end = {.context = on_device ? context : NULL, .data = on_device ? memory : host};
  end.row_pitch = copy->row_bytes + below(2) * below(40);
  end.slice_pitch = end.row_pitch * (copy->rows + below(2) * below(4));
  size_t extent =
      (copy->slices - 1) * end.slice_pitch + (copy->rows - 1) * end.row_pitch + copy->row_bytes;
  end.offset = base + HALF - extent - (below(4) ? below(HALF - extent) : 0);
  return end;
}

static void copy_by_hand(const irt_copy *copy, unsigned char *to, const unsigned char *from) {
  for (size_t z = 0; z < copy->slices; z++)
    for (size_t y = 0; y < copy->rows; y++)
      memcpy(to + copy->to.offset + z * copy->to.slice_pitch + y * copy->to.row_pitch,
             from + copy->from.offset + z * copy->from.slice_pitch + y * copy->from.row_pitch,
             copy->row_bytes);
}

static void copy_random_boxes(bool to_device, bool from_device) {
  static unsigned char expected_on_host[BYTES];
  memcpy(host, expected, BYTES);
  upload_noise();
  memcpy(expected_on_host, host, BYTES);
  for (int round = 0; round < 200; round++) {
    irt_copy copy = {.row_bytes = 1 + below(70), .rows = 1 + below(5), .slices = 1 + below(3)};
    size_t half = below(2);
    copy.to = random_end(&copy, to_device, half * HALF);
    copy.from = random_end(&copy, from_device, (1 - half) * HALF);
    CHECK_OK(backend->copy(stream, &copy));
    copy_by_hand(&copy, to_device ? expected : expected_on_host, from_device ? expected : host);
  }
  CHECK(device_is_as_expected(stream));
  CHECK(memcmp(host, expected_on_host, BYTES) == 0);
}

static void boxes_reach_the_device(void) { copy_random_boxes(true, false); }
static void boxes_reach_the_host(void) { copy_random_boxes(false, true); }
static void boxes_move_within_an_allocation(void) { copy_random_boxes(true, true); }

static void fills_repeat_every_size_of_pattern(void) {
  static const char *const patterns[] = {"0123456789abcdef", "0123456701234567",
                                         "zzzzzzzzzzzzzzzz"};
  upload_noise();
  for (size_t size = 1; size <= IRT_MAX_ELEMENT; size *= 2) {
    for (size_t i = 0; i < 2 * COUNT_OF(patterns); i++) {
      size_t offset = size * (1 + below(9)), bytes = size * (1 + (i % 2) * (300001 / size));
      CHECK_OK(backend->fill(stream, memory, offset, bytes, patterns[i / 2], size));
      for (size_t at = 0; at < bytes; at += size)
        memcpy(expected + offset + at, patterns[i / 2], size);
      CHECK(device_is_as_expected(stream));
    }
  }
}

static void events_order_streams_and_tell_the_time(void) {
  void *other = NULL, *start = NULL, *end = NULL;
  CHECK_OK(backend->stream_create(context, &other));
  CHECK_OK(backend->event_record(stream, true, &start));
  for (char value = 1; value <= 20; value++)
    CHECK_OK(backend->fill(stream, memory, 0, BYTES, &value, 1));
  CHECK_OK(backend->event_record(stream, true, &end));
  CHECK_OK(backend->event_await(other, end));
  memset(expected, 20, BYTES);
  CHECK(device_is_as_expected(other));
  await_event(end);
  double seconds = -1;
  CHECK_OK(backend->event_seconds(context, start, end, &seconds));
  CHECK(seconds > 0);
  backend->event_release(context, start);
  backend->event_release(context, end);
  backend->stream_destroy(other);
}

static void too_large_an_allocation_is_out_of_memory(void) {
  void *allocation = NULL;
  CHECK_FAILS(backend->allocate(context, (size_t)1 << 44, &allocation), IRT_NO_MEMORY, "allocate");
}

static void test_first_device(void) {
  irt_backend_config config = {0};
  void *driver = NULL;
  unsigned count = 0;
  if (backend->load(&config, &driver, &count) != IRT_OK) {
    skip(backend->name, irt_last_error());
    return;
  }
  if (backend->open(driver, 0, &context) != IRT_OK ||
      backend->stream_create(context, &stream) != IRT_OK ||
      backend->allocate(context, BYTES, &memory) != IRT_OK) {
    printf("Bail out! %s\n", irt_last_error());
    exit(EXIT_FAILURE);
  }
  printf("# %s\n", backend->name);
  RUN(boxes_reach_the_device);
  RUN(boxes_reach_the_host);
  RUN(boxes_move_within_an_allocation);
  RUN(fills_repeat_every_size_of_pattern);
  RUN(events_order_streams_and_tell_the_time);
  RUN(too_large_an_allocation_is_out_of_memory);
  backend->release(context, memory);
  backend->stream_destroy(stream);
  backend->close(context);
  backend->unload(driver);
}

int main(void) {
  for (size_t i = 0; (backend = builtin_backends[i]); i++)
    if (backend->copy) test_first_device();
  return check_summary();
}
