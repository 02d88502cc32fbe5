#include "sched/model.h"

#include <math.h>
#include <string.h>

enum { PROBES = 4 };

/* ---- Workloads ---- */

/* Two steps to each doubling. */
static uint64_t magnitude(float amount) {
  uint32_t bits;
  memcpy(&bits, &amount, sizeof bits);
  return bits >> 22;
}

/* An integer argument may be a loop's bound, which no range or buffer shows. */
static uint64_t integer_magnitude(const irt_param *param, const struct operand *operand) {
  if (param->kind != IRT_PARAM_SIGNED && param->kind != IRT_PARAM_UNSIGNED) return 0;
  return bit_length(operand->word) / 2;
}

void workload_measure(struct job *job) {
  struct workload *workload = &job->is.workload;
  size_t bytes = 0;
  EACH_ACCESS (access, job) bytes += access->view->bytes;
  workload->bytes = (float)(ptrdiff_t)bytes;
  if (!job->is.kernel) return;
  const size_t *size = job->range.size;
  if (job->range.dims) workload->items = (float)(ptrdiff_t)(size[0] * size[1] * size[2]);
  uint64_t key = magnitude(workload->items) << 10 | magnitude(workload->bytes);
  for (unsigned i = 0; i < job->operands.count; i++)
    key = key * 37 + integer_magnitude(&job->is.kernel->desc->params[i], &job->operands.items[i]);
  workload->key = scramble(key) | BIT(63);
}

struct workload workload_of_transfer(size_t bytes) {
  return (struct workload){.key = bit_length(bytes), .bytes = (float)bytes};
}

/* ---- Looking up ---- */

const struct model_entry *model_find(const struct model *model, const struct workload *workload) {
  for (unsigned i = 0; i < PROBES; i++) {
    const struct model_entry *entry = &model->entries[(workload->key + i) % MODEL_ENTRIES];
    if (PEEK(entry->key) == workload->key) return entry;
  }
  return NULL;
}

const struct model_entry *model_nearest(const struct model *model, float size) {
  const struct model_entry *nearest = NULL;
  float least = INFINITY;
  for (uint64_t used = PEEK(model->used); used;) {
    const struct model_entry *entry = &model->entries[take_lowest(&used)];
    float ratio = PEEK(entry->size) / size;
    if (ratio < 1) ratio = 1 / ratio;
    if (ratio >= least) continue;
    least = ratio;
    nearest = entry;
  }
  return nearest;
}

/* ---- Learning ---- */

static struct model_entry *replace_least_known(struct model *model,
                                               const struct workload *workload) {
  size_t chosen = workload->key % MODEL_ENTRIES;
  for (unsigned i = 1; i < PROBES; i++) {
    size_t index = (workload->key + i) % MODEL_ENTRIES;
    if (model_samples(&model->entries[index]) < model_samples(&model->entries[chosen]))
      chosen = index;
  }
  struct model_entry *entry = &model->entries[chosen];
  for (unsigned width = 0; width < WIDTHS; width++) POKE(entry->timings[width].samples, 0);
  POKE(entry->size, workload_size(workload));
  POKE(model->used, PEEK(model->used) | BIT(chosen));
  return entry;
}

/* The lower of two middles, since disturbances only ever add time. */
static float median(const float *values, unsigned count) {
  float sorted[MODEL_WINDOW] = {0};
  for (unsigned i = 0; i < count; i++) {
    unsigned j = i;
    for (; j > 0 && sorted[j - 1] > values[i]; j--) sorted[j] = sorted[j - 1];
    sorted[j] = values[i];
  }
  return sorted[(count - 1) / 2];
}

static void add_sample(struct timing *timing, float seconds) {
  unsigned samples = PEEK(timing->samples);
  timing->latest[samples++ % MODEL_WINDOW] = seconds;
  POKE(timing->seconds, median(timing->latest, (unsigned)min_size(samples, MODEL_WINDOW)));
  POKE(timing->samples, samples < INT32_MAX ? samples : MODEL_WINDOW);
}

void model_unsettle(struct model *model, const struct workload *workload) {
  lock_take(&model->lock);
  struct model_entry *entry = (struct model_entry *)model_find(model, workload);
  struct timing *timing = entry ? &entry->timings[NARROW] : NULL;
  if (timing && PEEK(timing->samples) >= MODEL_WINDOW) {
    timing->latest[0] = timing->latest[1] = PEEK(timing->seconds);
    POKE(timing->samples, 2);
  }
  lock_drop(&model->lock);
}

void model_record(struct model *model, const struct workload *workload, enum width width,
                  float seconds) {
  lock_take(&model->lock);
  struct model_entry *entry = (struct model_entry *)model_find(model, workload);
  if (!entry) entry = replace_least_known(model, workload);
  add_sample(&entry->timings[width], seconds * PEEK(entry->size) / workload_size(workload));
  POKE(entry->key, workload->key);
  model->has_learned = true;
  lock_drop(&model->lock);
}
