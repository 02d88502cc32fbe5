/* Runs routines in a stream, which keeps their libraries open between launches. */
#include "backend/foreign/routine.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

/* It serves every routine that opens and closes the same library in the same way. */
struct foreign_opening {
  foreign_opening *next;
  foreign_routine *routine;
  foreign_value values[]; /* of the opening steps */
};

/* It guards the devices' lists, and is held while their openings open and close. It is the
 * process's, as is the state of a planner like FFTW's, which one thread may use at a time. */
static pthread_mutex_t shared_openings = PTHREAD_MUTEX_INITIALIZER;

/* ---- Openings ---- */

static bool opens_alike(const foreign_routine *a, const foreign_routine *b) {
  return a == b || (a->library == b->library && a->running == b->running &&
                    // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): copies of one text
                    memcmp(a->steps, b->steps, a->running * sizeof *a->steps) == 0);
}

static size_t kept_bytes(const foreign_routine *routine) {
  return routine->closing * sizeof(foreign_value);
}

static void note_warm_up(const foreign_frame *frame) {
  if (frame->launch->warmed_up) *frame->launch->warmed_up = true;
}

/* An opening may enqueue work where our streams would not wait for it: cuFFT uploads a plan's
 * tables in the default stream. So all of that is waited for. */
static irt_status add_opening(foreign_frame *frame, foreign_opening **list) {
  foreign_routine *routine = frame->routine;
  foreign_opening *opening = malloc(sizeof *opening + kept_bytes(routine));
  irt_status status = opening ? foreign_evaluate(frame, 0, routine->closing) : out_of_memory();
  if (status != IRT_OK) {
    free(opening);
    return status;
  }
  ref_take(&routine->refs);
  opening->routine = routine;
  opening->next = *list;
  memcpy(opening->values, frame->values, kept_bytes(routine));
  *list = opening;
  note_warm_up(frame);
  return foreign_finish(frame->stream);
}

static irt_status use_opening(foreign_frame *frame, foreign_opening **list) {
  const foreign_routine *routine = frame->routine;
  for (const foreign_opening *opening = *list; opening; opening = opening->next) {
    if (!opens_alike(opening->routine, routine)) continue;
    memcpy(frame->values, opening->values, kept_bytes(routine));
    return IRT_OK;
  }
  return add_opening(frame, list);
}

/* Gives the frame the values of the opening steps. */
static irt_status open_library(foreign_frame *frame) {
  const foreign_routine *routine = frame->routine;
  if (routine->running == 1) return IRT_OK; /* there is nothing to open or close */
  if (!routine->steps[routine->closing].a) return use_opening(frame, &frame->stream->openings);
  pthread_mutex_lock(&shared_openings);
  irt_status status = use_opening(frame, &frame->stream->device->openings);
  pthread_mutex_unlock(&shared_openings);
  return status;
}

/* No task is left to hear of a failure. */
static void close_libraries(foreign_opening **list) {
  for (foreign_opening *opening; (opening = *list); free(opening)) {
    foreign_routine *routine = opening->routine;
    foreign_frame frame = {.routine = routine};
    memcpy(frame.values, opening->values, kept_bytes(routine));
    foreign_evaluate(&frame, routine->closing + 1, routine->running);
    foreign_release(routine);
    *list = opening->next;
  }
}

/* ---- Streams ---- */

irt_status foreign_run(foreign_stream *stream, foreign_routine *routine, const irt_launch *launch) {
  const size_t *offset = launch->range->offset;
  if (!routine->takes_range && (offset[0] | offset[1] | offset[2]))
    return irt_fail(IRT_INVALID, "a library's call takes no range, so it cannot take an offset");
  foreign_frame frame; /* too large to clear for each launch */
  frame.routine = routine;
  frame.stream = stream;
  frame.launch = launch;
  if (!PEEK(routine->has_run)) { /* libraries load their code on first use */
    POKE(routine->has_run, true);
    note_warm_up(&frame);
  }
  TRY(open_library(&frame));
  return foreign_evaluate(&frame, routine->running + 1, routine->count);
}

void foreign_stream_clear(foreign_stream *stream) {
  close_libraries(&stream->openings);
  foreign_release_workspaces(stream);
}

void foreign_device_clear(foreign_device *device) {
  if (!device->openings) return;
  pthread_mutex_lock(&shared_openings);
  close_libraries(&device->openings);
  pthread_mutex_unlock(&shared_openings);
}
