#include "sched/model_file.h"

#include "base/cache.h"

#include <math.h>
#include <string.h>

/* A stored time counts as at most this much of a window: one outlier cannot overturn it, and three
 * samples do. */
enum { WORTH_IN_SAMPLES = 3 };

struct stored_entry {
  uint64_t key;
  float size;
  float seconds[WIDTHS];
  uint16_t samples[WIDTHS];
};

void model_key_begin(blob *key, const char *backend, const char *hardware, unsigned cores) {
  key_add_text(key, "model 1");
  key_add_text(key, backend);
  key_add_text(key, hardware);
  key_add(key, &cores, sizeof cores);
}

static void restore(struct model *model, const struct stored_entry *stored) {
  if (!stored->key || !isfinite(stored->size) || stored->size < 1) return;
  struct workload workload = {.key = stored->key, .items = stored->size - 1};
  for (unsigned width = 0; width < WIDTHS; width++) {
    float seconds = stored->seconds[width];
    size_t samples = min_size(stored->samples[width], WORTH_IN_SAMPLES);
    for (size_t i = 0; i < samples && isfinite(seconds) && seconds >= 0; i++)
      model_record(model, &workload, width, seconds);
  }
}

void model_load(struct model *model, const char *directory, const blob *key) {
  blob value = {0};
  if (!key->failed && cache_get(directory, key, &value) == IRT_OK) {
    model->is_kept = true;
    for (size_t at = 0; at + sizeof(struct stored_entry) <= value.size;) {
      struct stored_entry stored;
      memcpy(&stored, value.data + at, sizeof stored);
      restore(model, &stored);
      at += sizeof stored;
    }
  }
  model->has_learned = false;
  blob_free(&value);
}

void model_save(const struct model *model, const char *directory, const blob *key) {
  if (!model->is_kept || !model->has_learned || key->failed) return;
  blob value = {0};
  for (uint64_t used = PEEK(model->used); used;) {
    const struct model_entry *entry = &model->entries[take_lowest(&used)];
    struct stored_entry stored = {.key = PEEK(entry->key), .size = PEEK(entry->size)};
    for (unsigned width = 0; width < WIDTHS; width++) {
      const struct timing *timing = &entry->timings[width];
      stored.seconds[width] = PEEK(timing->seconds);
      stored.samples[width] = (uint16_t)min_size(PEEK(timing->samples), UINT16_MAX);
    }
    blob_append(&value, &stored, sizeof stored);
  }
  if (!value.failed) cache_put(directory, key, &value);
  blob_free(&value);
}
