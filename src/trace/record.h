/* What happened to one command, transfer or message. Nothing here knows of jobs or drivers. */
#ifndef IRT_RECORD_H
#define IRT_RECORD_H

#include "base/base.h"

/* A command's is its kind, and the name is the trace's. */
#define RECORD_KINDS(X)                                                                            \
  X(RECORD_EMPTY, "empty")                                                                         \
  X(RECORD_KERNEL, "kernel")                                                                       \
  X(RECORD_COPY, "copy")                                                                           \
  X(RECORD_FILL, "fill")                                                                           \
  X(RECORD_FLUSH, "flush")                                                                         \
  X(RECORD_CALL, "call")                                                                           \
  X(RECORD_TRANSFER, "transfer")                                                                   \
  X(RECORD_SEND, "send")                                                                           \
  X(RECORD_RECEIVE, "receive")

#define RECORD_ENUMERATOR(kind, name) kind,
enum record_kind { RECORD_KINDS(RECORD_ENUMERATOR) };
#undef RECORD_ENUMERATOR

/* Devices and memories are told by a device's index, or by these. */
enum { THE_HOST = IRT_MAX_DEVICES, NOWHERE };

/* The lane of what failed before it could start, and that of all messages. */
#define NO_LANE UINT64_MAX
#define MESSAGE_LANE (UINT64_MAX - 1)

enum record_text { TEXT_NAME, TEXT_KERNEL, TEXT_POLICY, TEXT_ERROR, RECORD_TEXTS };

struct record {
  uint64_t task; /* 0 for a transfer that no task asked for */
  uint64_t lane; /* a thread, or the index of a stream */
  double start, seconds;
  uint64_t bytes;
  uint64_t serial; /* of a message, like `peer` */
  uint32_t peer;
  uint32_t after_count;
  uint16_t cores;
  uint8_t kind, device, from, to;
  bool is_errand; /* a task of the runtime's own */
};

/* A record with its lists. Any text may be NULL. */
struct full_record {
  struct record is;
  const uint64_t *after;
  const char *texts[RECORD_TEXTS];
  size_t text_bytes; /* of them all; the recorder counts them */
};

struct trace_device {
  const char *name, *model, *kind;
  unsigned cores;
  bool has_streams;
};

/* A process as one of a job's. */
struct trace_rank {
  unsigned rank;
  unsigned ranks;  /* 0 if that is not known */
  const char *job; /* the launcher's name for it, or NULL */
};

/* What the writers know of the runtime. Devices without a name do not exist. */
struct trace_scene {
  double origin;
  double began; /* the origin, in seconds since 1970 */
  bool is_simulated;
  struct trace_device devices[THE_HOST + 1];
  const char *const *stream_names; /* of lanes, over and over */
  unsigned stream_count;
  size_t text_bytes; /* the most that one device's texts come to; the recorder counts them */
};

static inline bool record_is_message(const struct record *record) {
  return record->kind == RECORD_SEND || record->kind == RECORD_RECEIVE;
}

/* Many messages are open at once, and mostly wait. So each is shown as a moment: a send as its
 * start, and a receive as its end. */
static inline double shown_start(const struct record *record) {
  return record->start + (record->kind == RECORD_RECEIVE ? record->seconds : 0);
}

static inline double shown_seconds(const struct record *record) {
  return record_is_message(record) ? 0 : record->seconds;
}

const char *record_kind_name(const struct record *record);

/* "h2d", "d2h", "d2d", "pack" or "init" */
const char *record_direction(const struct record *record);

/* The task's name, or else the best there is. */
const char *record_title(const struct full_record *record);

#endif
