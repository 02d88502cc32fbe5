/* How long one kernel, or one link, has taken on one piece of hardware, by size. Reading
 * takes no lock: a torn entry spoils one prediction, and nothing else. */
#ifndef IRT_MODEL_H
#define IRT_MODEL_H

#include "task/job.h"

enum { MODEL_ENTRIES = 64, MODEL_WINDOW = 5 };

/* On the host, a launch on one core and on all of them are timed apart. */
enum width { NARROW, WIDE, WIDTHS };

struct timing {
  _Atomic float seconds; /* the median of `latest`, so that outliers pass by */
  atomic_uint samples;
  float latest[MODEL_WINDOW];
};

struct model_entry {
  _Atomic uint64_t key; /* 0 if unused */
  _Atomic float size;
  struct timing timings[WIDTHS];
};

struct model {
  struct lock lock;     /* a leaf, for writers */
  bool is_kept;         /* between runs */
  bool has_learned;     /* since it was loaded */
  atomic_bool in_doubt; /* a run that should have been brief may not have been */
  _Atomic uint64_t used;
  struct model_entry entries[MODEL_ENTRIES];
};

void workload_measure(struct job *job);

struct workload workload_of_transfer(size_t bytes);

/* What a kernel's time is scaled by. */
static inline float workload_size(const struct workload *workload) {
  return workload->items + workload->bytes / 16 + 1;
}

static inline unsigned model_samples(const struct model_entry *entry) {
  return PEEK(entry->timings[NARROW].samples) + PEEK(entry->timings[WIDE].samples);
}

/* NULL if no launch of about this size was timed. */
const struct model_entry *model_find(const struct model *model, const struct workload *workload);

/* NULL if none at all was. */
const struct model_entry *model_nearest(const struct model *model, float size);

/* Makes the next few samples enough to overturn what is known of this size on one core. */
void model_unsettle(struct model *model, const struct workload *workload);

void model_record(struct model *model, const struct workload *workload, enum width width,
                  float seconds);

#endif
