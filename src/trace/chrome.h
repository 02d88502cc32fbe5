/* Chrome's trace format, as docs/tracing.md describes it. */
#ifndef IRT_CHROME_H
#define IRT_CHROME_H

#include "base/array.h"
#include "trace/record.h"
#include "trace/sheet.h"

#define CHROME_ENDING "\n]}\n"

/* An arrow is drawn only from one of this many latest tasks. */
enum { REMEMBERED_TASKS = 1 << 16 };

/* The text that says where and when a slice begins. */
struct anchor {
  uint64_t task;
  bool has_arrows;
  uint8_t length;
  char text[54];
};

struct lane {
  uint64_t key;
  uint64_t free_at; /* nanoseconds */
  unsigned device, tid;
};

struct chrome {
  struct sheet sheet;
  ARRAY_OF(struct lane) lanes;
  struct anchor anchors[REMEMBERED_TASKS];
};

void chrome_begin(struct chrome *chrome, const struct trace_scene *scene);
void chrome_write(struct chrome *chrome, const struct trace_scene *scene,
                  const struct full_record *record);

#endif
