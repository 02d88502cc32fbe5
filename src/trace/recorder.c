#include "trace/recorder.h"

#include "base/blob.h"
#include "base/lock.h"
#include "base/thread.h"
#include "base/warm.h"
#include "trace/chrome.h"
#include "trace/history.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* The writer wakes for a batch, or a moment after the first record. Past the limit, whoever adds a
 * record waits, so that memory stays flat. */
enum { BATCH_BYTES = 64 << 10, LIMIT_BYTES = 512 << 10 };
static const double PATIENCE_SECONDS = 0.1;

/* `writing` comes before `lock`, which is a leaf. */
struct recorder {
  struct lock lock;
  blob pending;

  pthread_mutex_t writing; /* guards the fields down to `writer` */
  blob batch;
  bool begun;
  struct trace_scene scene;
  struct sheet history;
  struct chrome chrome;

  struct service writer;
};

/* ---- Records as bytes: this header, the predecessors, the texts, padding ---- */

struct packed {
  struct record is;
  uint32_t text_sizes[RECORD_TEXTS]; /* with the NUL; 0 for NULL */
};

static size_t packed_size(const struct packed *packed) {
  size_t size = sizeof *packed + packed->is.after_count * sizeof(uint64_t);
  for (int i = 0; i < RECORD_TEXTS; i++) size += packed->text_sizes[i];
  return (size + sizeof(uint64_t) - 1) & -sizeof(uint64_t);
}

static void pack(char *bytes, const struct packed *header, const struct full_record *record) {
  bytes = mempcpy(bytes, header, sizeof *header);
  if (record->is.after_count)
    bytes = mempcpy(bytes, record->after, record->is.after_count * sizeof(uint64_t));
  for (int i = 0; i < RECORD_TEXTS; i++)
    if (record->texts[i]) bytes = mempcpy(bytes, record->texts[i], header->text_sizes[i]);
}

static struct full_record unpack(const struct packed *packed) {
  struct full_record record = {.is = packed->is, .after = (const uint64_t *)(packed + 1)};
  const char *text = (const char *)(record.after + record.is.after_count);
  for (int i = 0; i < RECORD_TEXTS; text += packed->text_sizes[i++])
    record.texts[i] = packed->text_sizes[i] ? text : NULL;
  record.text_bytes = (size_t)(text - (const char *)(record.after + record.is.after_count));
  return record;
}

/* ---- Writing ---- */

static void begin(struct recorder *recorder, const struct trace_rank *rank) {
  recorder->begun = true;
  if (sheet_is_open(&recorder->chrome.sheet))
    chrome_begin(&recorder->chrome, &recorder->scene, rank);
  if (sheet_is_open(&recorder->history)) history_begin(&recorder->history);
}

static void write_batch(struct recorder *recorder) {
  const blob *batch = &recorder->batch;
  if (batch->size && !recorder->begun) begin(recorder, NULL);
  for (size_t at = 0; at < batch->size;) {
    const struct packed *packed = (const struct packed *)(batch->data + at);
    struct full_record record = unpack(packed);
    if (sheet_is_open(&recorder->chrome.sheet))
      chrome_write(&recorder->chrome, &recorder->scene, &record);
    if (sheet_is_open(&recorder->history))
      history_write(&recorder->history, &recorder->scene, &record);
    at += packed_size(packed);
  }
  sheet_flush(&recorder->chrome.sheet);
  sheet_flush(&recorder->history);
  if (batch->failed) recorder->chrome.sheet.error = recorder->history.error = ENOMEM;
}

void recorder_flush(struct recorder *recorder) {
  pthread_mutex_lock(&recorder->writing);
  blob spent = recorder->batch;
  spent.size = 0;
  lock_take(&recorder->lock);
  recorder->batch = recorder->pending;
  recorder->pending = spent;
  lock_drop(&recorder->lock);
  write_batch(recorder);
  pthread_mutex_unlock(&recorder->writing);
}

void recorder_begin_as_rank(struct recorder *recorder, const struct trace_rank *rank) {
  pthread_mutex_lock(&recorder->writing);
  begin(recorder, rank);
  pthread_mutex_unlock(&recorder->writing);
  recorder_flush(recorder);
}

void recorder_note_meeting(struct recorder *recorder, double moment) {
  pthread_mutex_lock(&recorder->writing);
  if (!recorder->begun) begin(recorder, NULL);
  if (sheet_is_open(&recorder->chrome.sheet))
    chrome_note_meeting(&recorder->chrome, &recorder->scene, moment);
  pthread_mutex_unlock(&recorder->writing);
}

static size_t pending_bytes(struct recorder *recorder) {
  lock_take(&recorder->lock);
  size_t size = recorder->pending.size;
  lock_drop(&recorder->lock);
  return size;
}

static void *keep_writing(void *argument) {
  struct recorder *recorder = argument;
  for (;;) {
    unsigned heard = bell_listen(&recorder->writer.bell);
    if (atomic_load(&recorder->writer.stopping)) return NULL;
    size_t size = pending_bytes(recorder);
    if (size < BATCH_BYTES)
      bell_wait(&recorder->writer.bell, heard, size ? PATIENCE_SECONDS : BELL_FOR_EVER);
    if (size) recorder_flush(recorder);
  }
}

void recorder_add(struct recorder *recorder, const struct full_record *record) {
  struct packed header = {.is = record->is};
  for (int i = 0; i < RECORD_TEXTS; i++)
    if (record->texts[i]) header.text_sizes[i] = (uint32_t)strlen(record->texts[i]) + 1;
  size_t size = packed_size(&header);
  lock_take(&recorder->lock);
  size_t before = recorder->pending.size;
  char *bytes = blob_extend(&recorder->pending, size);
  if (bytes) {
    pack(bytes, &header, record);
    warm_to_write(bytes + 4 * (size_t)CACHE_LINE); /* the writer's core had it last */
  }
  lock_drop(&recorder->lock);
  if (before == 0 || (before < BATCH_BYTES && before + size >= BATCH_BYTES))
    bell_ring(&recorder->writer.bell);
  if (before < LIMIT_BYTES) return;
  pthread_mutex_lock(&recorder->writing); /* until the writer is through with its batch */
  pthread_mutex_unlock(&recorder->writing);
}

/* ---- Beginning and end ---- */

static irt_status set_up(struct recorder *recorder, const char *trace, const char *history) {
  TRY(sheet_open(&recorder->chrome.sheet, trace, CHROME_ENDING));
  TRY(sheet_open(&recorder->history, history, ""));
  if (trace && history && same_file(recorder->chrome.sheet.file, recorder->history.file))
    return irt_fail(IRT_INVALID, "the trace and the history cannot both go to %s", trace);
  return service_start(&recorder->writer, "iris recorder", keep_writing, recorder);
}

static void count_texts(struct trace_scene *scene) {
  for (size_t i = 0; i < COUNT_OF(scene->devices); i++) {
    const struct trace_device *device = &scene->devices[i];
    if (!device->name) continue;
    size_t bytes = strlen(device->name) + strlen(device->model) + strlen(device->kind);
    scene->text_bytes = max_size(scene->text_bytes, bytes);
  }
}

irt_status recorder_open(const char *trace, const char *history, const struct trace_scene *scene,
                         struct recorder **opened) {
  struct recorder *recorder = calloc(1, sizeof *recorder);
  if (!recorder) return out_of_memory();
  recorder->scene = *scene;
  count_texts(&recorder->scene);
  pthread_mutex_init(&recorder->writing, NULL);
  irt_status status = set_up(recorder, trace, history);
  if (status == IRT_OK)
    *opened = recorder;
  else
    recorder_close(recorder);
  return status;
}

/* A run with no task, such as `iris info`, leaves an earlier run's file alone. */
static void begin_empty_files(struct recorder *recorder) {
  struct sheet *trace = &recorder->chrome.sheet;
  struct sheet *history = &recorder->history;
  if (sheet_is_open(trace) && sheet_file_is_empty(trace))
    chrome_begin(&recorder->chrome, &recorder->scene, NULL);
  if (sheet_is_open(history) && sheet_file_is_empty(history)) history_begin(history);
}

int recorder_take_error(struct recorder *recorder) {
  struct sheet *trace = &recorder->chrome.sheet;
  struct sheet *history = &recorder->history;
  recorder_flush(recorder);
  pthread_mutex_lock(&recorder->writing);
  if (!recorder->begun) begin(recorder, NULL);
  sheet_flush(trace);
  sheet_flush(history);
  int error = trace->error ? trace->error : history->error;
  trace->is_error_known = history->is_error_known = error != 0;
  pthread_mutex_unlock(&recorder->writing);
  return error;
}

void recorder_seal(struct recorder *recorder) {
  recorder_flush(recorder);
  pthread_mutex_lock(&recorder->writing);
  if (recorder->writer.started && !recorder->begun) begin_empty_files(recorder);
  sheet_close(&recorder->chrome.sheet);
  sheet_close(&recorder->history);
  pthread_mutex_unlock(&recorder->writing);
}

void recorder_close(struct recorder *recorder) {
  if (!recorder) return;
  service_stop(&recorder->writer);
  recorder_seal(recorder);
  blob_free(&recorder->pending);
  blob_free(&recorder->batch);
  free(recorder->chrome.lanes.items);
  pthread_mutex_destroy(&recorder->writing);
  free(recorder);
}
