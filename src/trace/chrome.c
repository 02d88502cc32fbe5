#include "trace/chrome.h"

#include <stdio.h>

/* ---- JSON strings ---- */

/* The bytes of the well-formed UTF-8 sequence of two or more at `text`, or 0. */
static size_t sequence_length(const unsigned char *text) {
  static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
  size_t length = 8 - bit_length((unsigned char)~*text);
  if (length < 2 || length > 4) return 0;
  uint32_t code = *text & (0x7FU >> length);
  for (size_t i = 1; i < length; i++) {
    if ((text[i] & 0xC0) != 0x80) return 0;
    code = code << 6 | (text[i] & 0x3F);
  }
  bool is_surrogate = code >= 0xD800 && code <= 0xDFFF;
  return code >= least[length] && code <= 0x10FFFF && !is_surrogate ? length : 0;
}

static bool is_plain(unsigned char byte) {
  return byte >= ' ' && byte < 0x7F && byte != '"' && byte != '\\';
}

/* A byte that is no part of UTF-8 stands for the character of its number. */
static void put_string(struct sheet *sheet, const char *text) {
  put(sheet, "\"");
  for (const unsigned char *at = (const unsigned char *)text; *at;) {
    size_t length = 0;
    while (length < 256 && is_plain(at[length])) length++;
    if (!length) length = sequence_length(at);
    if (length) {
      put_bytes(sheet, at, length);
      at += length;
    } else {
      char escape[8];
      put_bytes(sheet, escape, (size_t)snprintf(escape, sizeof escape, "\\u%04x", *at++));
    }
  }
  put(sheet, "\"");
}

static inline void put_field(struct sheet *sheet, const char *key, const char *text) {
  if (!text) return;
  put(sheet, key);
  put_string(sheet, text);
}

static inline void put_count(struct sheet *sheet, const char *key, uint64_t count) {
  if (!count) return;
  put(sheet, key);
  put_number(sheet, count);
}

/* ---- Devices and lanes ---- */

void chrome_begin(struct chrome *chrome, const struct trace_scene *scene) {
  struct sheet *sheet = &chrome->sheet;
  put(sheet, "{\"otherData\":{\"format\":\"lua-iris trace\",\"version\":1},"
             "\"displayTimeUnit\":\"ns\",\"traceEvents\":[");
  const char *separator = "\n";
  for (unsigned i = 0; i < COUNT_OF(scene->devices); i++) {
    const struct trace_device *device = &scene->devices[i];
    if (!device->name) continue;
    put(sheet, separator);
    put_count(sheet, "{\"ph\":\"M\",\"name\":\"process_name\",\"pid\":", i + 1);
    put_field(sheet, ",\"args\":{\"name\":", device->name);
    put_field(sheet, ",\"model\":", device->model);
    put_field(sheet, ",\"kind\":", device->kind);
    put_count(sheet, ",\"cores\":", device->cores);
    put(sheet, "}}");
    separator = ",\n";
  }
}

static void name_lane(struct sheet *sheet, const struct trace_scene *scene, const struct lane *lane,
                      unsigned number) {
  char thread[32];
  snprintf(thread, sizeof thread, "thread %u", number);
  put_count(sheet, ",\n{\"ph\":\"M\",\"name\":\"thread_name\",\"pid\":", lane->device + 1);
  put_count(sheet, ",\"tid\":", lane->tid);
  put_field(sheet, ",\"args\":{\"name\":",
            scene->devices[lane->device].has_streams ? scene->stream_names[lane->key] : thread);
  put(sheet, "}}");
}

/* NULL if memory is short. */
static struct lane *lane_of(struct chrome *chrome, const struct trace_scene *scene,
                            const struct record *record) {
  unsigned number = 1;
  for (unsigned i = 0; i < chrome->lanes.count; i++) {
    struct lane *lane = &chrome->lanes.items[i];
    if (lane->device == record->device && lane->key == record->lane) return lane;
    number += lane->device == record->device;
  }
  if (ARRAY_RESERVE(chrome->lanes, 1) != IRT_OK) return NULL;
  /* Perfetto takes threads and processes to share one range of numbers. */
  unsigned tid = COUNT_OF(scene->devices) + 1 + chrome->lanes.count;
  struct lane *lane = &ARRAY_APPEND(chrome->lanes);
  *lane = (struct lane){.key = record->lane, .device = record->device, .tid = tid};
  name_lane(&chrome->sheet, scene, lane, number);
  return lane;
}

/* ---- Slices and arrows ---- */

static inline char *prepend(char *start, const char *text) {
  size_t size = strlen(text);
  return memcpy(start - size, text, size); /* NOLINT(bugprone-not-null-terminated-result) */
}

static struct anchor anchor_at(uint64_t task, const struct lane *lane, uint64_t start) {
  char text[2 * sizeof(struct anchor)] = "";
  char *end = text + sizeof(struct anchor);
  char *at = prepend(format_fixed(end, start, 3), ",\"ts\":");
  at = prepend(format_fixed(at, lane->tid, 0), ",\"tid\":");
  at = prepend(format_fixed(at, lane->device + 1, 0), ",\"pid\":");
  struct anchor anchor = {.task = task, .length = (uint8_t)(end - at)};
  memcpy(anchor.text, at, sizeof anchor.text);
  return anchor;
}

static void put_anchor(struct sheet *sheet, const struct anchor *anchor) {
  put_bytes(sheet, anchor->text, sizeof anchor->text);
  sheet->used -= sizeof anchor->text - anchor->length;
}

static const char *memory_name(const struct trace_scene *scene, unsigned memory) {
  if (memory == NOWHERE) return NULL;
  return memory == THE_HOST ? "host" : scene->devices[memory].name;
}

static void put_args(struct sheet *sheet, const struct trace_scene *scene,
                     const struct full_record *record) {
  put(sheet, ",\"args\":{\"bytes\":");
  put_number(sheet, record->is.bytes);
  put_count(sheet, ",\"task\":", record->is.task);
  put_field(sheet, ",\"kernel\":", record->texts[TEXT_KERNEL]);
  put_field(sheet, ",\"policy\":", record->texts[TEXT_POLICY]);
  if (record->is.cores > 1) put_count(sheet, ",\"cores\":", record->is.cores);
  put_field(sheet, ",\"from\":", memory_name(scene, record->is.from));
  put_field(sheet, ",\"to\":", memory_name(scene, record->is.to));
  put_field(sheet, ",\"error\":", record->texts[TEXT_ERROR]);
  if (record->is.after_count) put_count(sheet, ",\"after\":[", record->after[0]);
  for (unsigned i = 1; i < record->is.after_count; i++) put_count(sheet, ",", record->after[i]);
  if (record->is.after_count) put(sheet, "]");
  put(sheet, "}}");
}

/* Arrows are most of a trace. Perfetto lets those from one task share their start. */
static void put_arrows(struct chrome *chrome, const struct full_record *record,
                       const struct anchor *to) {
  struct sheet *sheet = &chrome->sheet;
  for (unsigned i = 0; i < record->is.after_count; i++) {
    struct anchor *from = &chrome->anchors[record->after[i] % REMEMBERED_TASKS];
    if (from->task != record->after[i]) continue;
    if (!from->has_arrows) {
      from->has_arrows = true;
      put_count(sheet, ",\n{\"ph\":\"s\",\"id\":", from->task);
      put_anchor(sheet, from);
      put(sheet, "}");
    }
    put_count(sheet, ",\n{\"ph\":\"f\",\"bp\":\"e\",\"id\":", from->task);
    put_anchor(sheet, to);
    put(sheet, "}");
  }
}

void chrome_write(struct chrome *chrome, const struct trace_scene *scene,
                  const struct full_record *record) {
  struct sheet *sheet = &chrome->sheet;
  struct lane *lane = lane_of(chrome, scene, &record->is);
  if (!lane) return;
  /* A device's clock is matched to the host's as it goes, which could make slices overlap. */
  uint64_t start = max_size(nanoseconds(record->is.start - scene->origin), lane->free_at);
  lane->free_at = start + nanoseconds(record->is.seconds);
  struct anchor anchor = anchor_at(record->is.task, lane, start);
  put(sheet, ",\n{\"ph\":\"X\",\"cat\":\"");
  put(sheet, record_kind_name(&record->is));
  put_field(sheet, "\",\"name\":", record_title(record));
  put_anchor(sheet, &anchor);
  put(sheet, ",\"dur\":");
  put_fixed(sheet, lane->free_at - start, 3);
  put_args(sheet, scene, record);
  put_arrows(chrome, record, &anchor);
  if (record->is.kind != RECORD_TRANSFER) chrome->anchors[anchor.task % REMEMBERED_TASKS] = anchor;
}
