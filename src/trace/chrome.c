#include "trace/chrome.h"

#include "trace/text.h"

#include <stdio.h>

/* A dependency's place in a list, and the two ends of its arrow. */
enum { EDGE_BYTES = 256 };

static inline char *put_field(char *at, const char *key, const char *text) {
  return text ? put_json_string(put(at, key), text) : at;
}

static inline char *put_count(char *at, const char *key, uint64_t count) {
  return count ? put_number(put(at, key), count) : at;
}

/* ---- Devices and lanes ---- */

static char *put_rank(char *at, const struct trace_rank *rank) {
  at = put_number(put(at, ",\"rank\":"), rank->rank);
  return put_field(put_count(at, ",\"ranks\":", rank->ranks), ",\"job\":", rank->job);
}

void chrome_begin(struct chrome *chrome, const struct trace_scene *scene,
                  const struct trace_rank *rank) {
  size_t job_bytes = rank && rank->job ? strlen(rank->job) : 0;
  char *at = sheet_room(&chrome->sheet, LINE_BYTES + 6 * job_bytes);
  if (!at) return;
  at = put(at, "{\"otherData\":{\"format\":\"lua-iris trace\",\"version\":1");
  if (scene->is_simulated)
    at = put(at, ",\"simulated\":true");
  else
    at = put_fixed(put(at, ",\"began\":"), nanoseconds(scene->began) / 1000, 6);
  if (rank) at = put_rank(at, rank);
  at = put(at, "},\"displayTimeUnit\":\"ns\",\"traceEvents\":[");
  sheet_advance(&chrome->sheet, at);
  const char *separator = "\n";
  for (unsigned i = 0; i < COUNT_OF(scene->devices); i++) {
    const struct trace_device *device = &scene->devices[i];
    if (!device->name) continue;
    at = sheet_room(&chrome->sheet, LINE_BYTES + 6 * scene->text_bytes);
    if (!at) return;
    at = put_count(put(at, separator), "{\"ph\":\"M\",\"name\":\"process_name\",\"pid\":", i + 1);
    at = put_field(at, ",\"args\":{\"name\":", device->name);
    at = put_field(at, ",\"model\":", device->model);
    at = put_field(at, ",\"kind\":", device->kind);
    sheet_advance(&chrome->sheet, put(put_count(at, ",\"cores\":", device->cores), "}}"));
    separator = ",\n";
  }
}

/* Ranks mostly meet before their runtimes start, and viewers drop events from before 0. */
void chrome_note_meeting(struct chrome *chrome, const struct trace_scene *scene, double moment) {
  char *at = sheet_room(&chrome->sheet, LINE_BYTES);
  if (!at) return;
  double seconds = moment - scene->origin;
  at = put(at, ",\n{\"ph\":\"M\",\"name\":\"ranks_met\",\"args\":{\"at\":");
  at = put_fixed(put(at, seconds < 0 ? "-" : ""), nanoseconds(seconds < 0 ? -seconds : seconds), 3);
  sheet_advance(&chrome->sheet, put(at, "}}"));
}

/* Copies of a constant size are quick, and what they write too much is overwritten. */
static char *put_lane(char *at, const struct lane *lane) {
  memcpy(at, lane->text, sizeof lane->text);
  return at + lane->length;
}

static void name_lane(struct sheet *sheet, const struct lane *lane, const char *name) {
  char *at = sheet_room(sheet, LINE_BYTES);
  if (!at) return;
  at = put_lane(put(at, ",\n{\"ph\":\"M\",\"name\":\"thread_name\""), lane);
  sheet_advance(sheet, put(put_field(at, ",\"args\":{\"name\":", name), "}}"));
}

static bool is_worker(const struct lane *lane) {
  return lane->key != NO_LANE && lane->key != MESSAGE_LANE;
}

/* Perfetto takes threads and processes to share one range of numbers. */
static struct lane *add_lane(struct chrome *chrome, const struct trace_scene *scene,
                             const struct record *record, unsigned number) {
  if (ARRAY_RESERVE(chrome->lanes, 1) != IRT_OK) return NULL;
  unsigned tid = COUNT_OF(scene->devices) + 1 + chrome->lanes.count;
  struct lane *lane = &ARRAY_APPEND(chrome->lanes);
  *lane = (struct lane){.key = record->lane, .device = record->device};
  lane->length = (unsigned)snprintf(lane->text, sizeof lane->text, ",\"pid\":%d,\"tid\":%u",
                                    record->device + 1, tid);
  char thread[32];
  snprintf(thread, sizeof thread, "thread %u", number);
  const char *name = lane->key == NO_LANE ? "not run" : "messages";
  if (is_worker(lane)) name = thread;
  if (is_worker(lane) && scene->devices[lane->device].has_streams)
    name = scene->stream_names[lane->key % scene->stream_count];
  name_lane(&chrome->sheet, lane, name);
  return lane;
}

/* NULL if memory is short. */
static struct lane *lane_of(struct chrome *chrome, const struct trace_scene *scene,
                            const struct record *record) {
  unsigned number = 1;
  for (unsigned i = 0; i < chrome->lanes.count; i++) {
    struct lane *lane = &chrome->lanes.items[i];
    if (lane->device == record->device && lane->key == record->lane) return lane;
    number += lane->device == record->device && is_worker(lane);
  }
  return add_lane(chrome, scene, record, number);
}

/* ---- Slices and arrows ---- */

static char *put_anchor(char *at, const struct chrome *chrome, const struct anchor *anchor) {
  at = put_lane(at, &chrome->lanes.items[anchor->lane]);
  return put_fixed(put(at, ",\"ts\":"), anchor->start, 3);
}

static const char *memory_name(const struct trace_scene *scene, unsigned memory) {
  if (memory == NOWHERE) return NULL;
  return memory == THE_HOST ? "host" : scene->devices[memory].name;
}

static char *put_message(char *at, const struct record *record) {
  at = put_number(put(at, ",\"peer\":"), record->peer);
  at = put_number(put(at, ",\"serial\":"), record->serial);
  return put_fixed(put(at, ",\"open\":"), nanoseconds(record->seconds), 3);
}

static char *put_args(char *at, const struct trace_scene *scene, const struct full_record *record) {
  at = put_number(put(at, ",\"args\":{\"bytes\":"), record->is.bytes);
  at = put_count(at, ",\"task\":", record->is.task);
  if (record->is.is_errand) at = put(at, ",\"errand\":true");
  if (record_is_message(&record->is)) at = put_message(at, &record->is);
  at = put_field(at, ",\"kernel\":", record->texts[TEXT_KERNEL]);
  at = put_field(at, ",\"policy\":", record->texts[TEXT_POLICY]);
  if (record->is.cores > 1) at = put_count(at, ",\"cores\":", record->is.cores);
  at = put_field(at, ",\"from\":", memory_name(scene, record->is.from));
  at = put_field(at, ",\"to\":", memory_name(scene, record->is.to));
  at = put_field(at, ",\"error\":", record->texts[TEXT_ERROR]);
  if (!record->is.after_count) return put(at, "}}");
  at = put_count(at, ",\"after\":[", record->after[0]);
  for (unsigned i = 1; i < record->is.after_count; i++) at = put_count(at, ",", record->after[i]);
  return put(at, "]}}");
}

/* Arrows are most of a trace. Perfetto lets those from one task share their start. */
static char *put_arrows(char *at, struct chrome *chrome, const struct full_record *record,
                        const struct anchor *to) {
  for (unsigned i = 0; i < record->is.after_count; i++) {
    struct anchor *from = &chrome->anchors[record->after[i] % REMEMBERED_TASKS];
    if (from->task != record->after[i]) continue;
    if (!from->has_arrows)
      at =
          put(put_anchor(put_count(at, ",\n{\"ph\":\"s\",\"id\":", from->task), chrome, from), "}");
    from->has_arrows = true;
    at = put_count(at, ",\n{\"ph\":\"f\",\"bp\":\"e\",\"id\":", from->task);
    at = put(put_anchor(at, chrome, to), "}");
  }
  return at;
}

void chrome_write(struct chrome *chrome, const struct trace_scene *scene,
                  const struct full_record *record) {
  struct lane *lane = lane_of(chrome, scene, &record->is);
  /* The kernel's name may be written twice, and a copy names two devices. */
  size_t room = LINE_BYTES + 12 * (record->text_bytes + scene->text_bytes) +
                EDGE_BYTES * (size_t)record->is.after_count;
  char *at = lane ? sheet_room(&chrome->sheet, room) : NULL;
  if (!at) return;
  uint64_t start = nanoseconds(shown_start(&record->is) - scene->origin);
  /* A device's clock is matched to the host's as it goes, which could make slices overlap. Sends
   * come in the order of their ends, and keep their times. */
  if (lane->key != MESSAGE_LANE) start = max_size(start, lane->free_at);
  lane->free_at = start + nanoseconds(shown_seconds(&record->is));
  struct anchor anchor = {
      .task = record->is.task, .start = start, .lane = (unsigned)(lane - chrome->lanes.items)};
  at = put_field(at, ",\n{\"ph\":\"X\",\"cat\":", record_kind_name(&record->is));
  at = put_anchor(put_field(at, ",\"name\":", record_title(record)), chrome, &anchor);
  at = put_args(put_fixed(put(at, ",\"dur\":"), lane->free_at - start, 3), scene, record);
  sheet_advance(&chrome->sheet, put_arrows(at, chrome, record, &anchor));
  if (record->is.kind != RECORD_TRANSFER) chrome->anchors[anchor.task % REMEMBERED_TASKS] = anchor;
}
