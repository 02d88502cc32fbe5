#include "sched/tuner.h"

#include "sched/machine.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { RANGES = 64, CANDIDATES = 16, MOST_ITEMS = 1024 };

/* The least of these counts, since the first may pay for compiling and any may be disturbed. */
enum { TRIALS = 3 };

/* A later candidate must beat an earlier one by this much, so that noise does not choose. */
static const float MARGIN = 0.98F;

struct candidate {
  uint16_t group[3]; /* zeros leave it to the back end */
  uint8_t started, ended;
  float seconds;
};

/* It is settled once one candidate is left. */
struct search {
  uint64_t key; /* 0 if unused */
  unsigned count;
  struct candidate candidates[CANDIDATES];
};

struct tuner {
  struct lock lock; /* a leaf */
  bool has_learned;
  unsigned oldest;
  struct search searches[RANGES];
};

/* ---- Candidates ---- */

/* Kernels that work in groups often halve them, and so get only powers of two. */
static uint16_t largest_divisor(size_t size, size_t most, bool power_of_two) {
  size_t divisor = max_size(min_size(size, most), 1);
  while (size % divisor || (power_of_two && divisor & (divisor - 1))) divisor--;
  return (uint16_t)divisor;
}

static struct candidate *find_candidate(struct search *search, const uint16_t group[3]) {
  for (struct candidate *each = search->candidates; each < search->candidates + search->count;
       each++)
    if (memcmp(each->group, group, sizeof each->group) == 0) return each;
  return NULL;
}

static void add_candidate(struct search *search, const uint16_t group[3]) {
  if (search->count < CANDIDATES && !find_candidate(search, group))
    search->candidates[search->count++] =
        (struct candidate){.group = {group[0], group[1], group[2]}, .seconds = INFINITY};
}

static void add_shape(struct search *search, const struct job *job, size_t items, size_t width) {
  const irt_program_traits *most = &job_variant(job)->traits;
  if (most->group_items) items = min_size(items, most->group_items);
  uint16_t group[3];
  for (int axis = 0; axis < 3; axis++) {
    size_t room = axis == 0 && job->range.size[1] > 1 ? min_size(items, width) : items;
    if (most->group_size[axis]) room = min_size(room, most->group_size[axis]);
    group[axis] = largest_divisor(job->range.size[axis], room, job->is.kernel->desc->needs_group);
    items /= group[axis];
  }
  add_candidate(search, group);
}

/* The likeliest come first. */
static void list_candidates(struct search *search, const struct job *job) {
  static const size_t widths[] = {32, MOST_ITEMS, 16},
                      totals[] = {256, 128, 512, 64, MOST_ITEMS, 32};
  search->count = 0;
  if (!job->is.kernel->desc->needs_group) {
    add_candidate(search, (uint16_t[3]){0});
    if (!job_variant(job)->traits.group_items) return; /* groups mean nothing to this program */
  }
  for (size_t i = 0; i < COUNT_OF(widths); i++)
    for (size_t j = 0; j < COUNT_OF(totals); j++) add_shape(search, job, totals[j], widths[i]);
}

/* ---- Searching ---- */

static uint64_t key_of(const struct job *job) {
  uint64_t key = job->is.workload.key;
  for (int axis = 0; axis < 3; axis++) key = scramble(key + job->range.size[axis]);
  return key | 1;
}

static struct search *find_search(struct tuner *tuner, uint64_t key) {
  for (size_t i = 0; i < RANGES; i++)
    if (tuner->searches[i].key == key) return &tuner->searches[i];
  return NULL;
}

static struct search *add_search(struct tuner *tuner, uint64_t key) {
  struct search *search = &tuner->searches[tuner->oldest++ % RANGES];
  search->key = key;
  search->count = 0;
  return search;
}

static struct candidate *fastest(struct search *search) {
  struct candidate *best = search->candidates;
  for (unsigned i = 1; i < search->count; i++)
    if (search->candidates[i].seconds < MARGIN * best->seconds) best = &search->candidates[i];
  return best;
}

/* Each has all its trials before the next, so a range that comes only once gets the likeliest. */
static struct candidate *next_to_try(struct search *search) {
  for (unsigned i = 0; search->count > 1 && i < search->count; i++)
    if (search->candidates[i].started < TRIALS) return &search->candidates[i];
  return NULL;
}

static void choose(struct search *search, struct job *job) {
  struct candidate *trial = next_to_try(search), *chosen = trial ? trial : fastest(search);
  for (int axis = 0; axis < 3; axis++) job->range.group[axis] = chosen->group[axis];
  job->is.tries_group = trial != NULL;
  if (!trial) return;
  trial->started++;
  job->is.timed = true;
  job->is.teaches &= trial == search->candidates; /* or the device might look slow */
}

void tuner_choose(struct tuner *tuner, struct job *job) {
  lock_take(&tuner->lock);
  struct search *search = find_search(tuner, key_of(job));
  if (!search) search = add_search(tuner, key_of(job));
  if (!search->count) list_candidates(search, job);
  choose(search, job);
  lock_drop(&tuner->lock);
}

/* NULL if the search has moved on. */
static struct candidate *candidate_of(struct search *search, const struct job *job) {
  const size_t *group = job->range.group;
  uint16_t shape[] = {(uint16_t)group[0], (uint16_t)group[1], (uint16_t)group[2]};
  return search ? find_candidate(search, shape) : NULL;
}

static bool settle(struct search *search) {
  for (unsigned i = 0; search->count > 1 && i < search->count; i++)
    if (search->candidates[i].ended < TRIALS) return false;
  search->candidates[0] = *fastest(search);
  search->count = 1;
  return true;
}

void tuner_learn(struct tuner *tuner, const struct job *job) {
  lock_take(&tuner->lock);
  struct search *search = find_search(tuner, key_of(job));
  struct candidate *tried = candidate_of(search, job);
  if (tried && job->is.timed && !job_cause(job)) {
    tried->seconds = fminf(tried->seconds, job->is.seconds * (float)max_size(job->is.cores, 1));
    tried->ended++;
    tuner->has_learned |= settle(search);
  } else if (tried && tried->started > 0) {
    tried->started--;
  }
  lock_drop(&tuner->lock);
}

/* If all are refused the cause lies elsewhere, and the next launch starts afresh. */
bool tuner_choose_again(struct tuner *tuner, struct job *job) {
  lock_take(&tuner->lock);
  struct search *search = find_search(tuner, key_of(job));
  struct candidate *refused = candidate_of(search, job);
  if (refused) {
    struct candidate *last = &search->candidates[--search->count];
    memmove(refused, refused + 1, (size_t)(last - refused) * sizeof *refused);
  }
  bool has_another = search && search->count > 0;
  if (has_another) choose(search, job);
  lock_drop(&tuner->lock);
  return has_another;
}

/* ---- Between runs. docs/policies.md has the format ---- */

struct stored_search {
  uint64_t key;
  uint16_t group[4];
};

struct tuner *tuner_new(const blob *stored) {
  struct tuner *tuner = calloc(1, sizeof *tuner);
  struct stored_search entry;
  for (size_t at = 0; tuner && at + sizeof entry <= stored->size; at += sizeof entry) {
    memcpy(&entry, stored->data + at, sizeof entry);
    add_candidate(add_search(tuner, entry.key), entry.group);
  }
  return tuner;
}

void tuner_store(struct tuner *tuner, blob *stored) {
  lock_take(&tuner->lock);
  for (size_t i = 0; tuner->has_learned && i < RANGES; i++) {
    const struct search *search = &tuner->searches[(tuner->oldest + i) % RANGES];
    const uint16_t *group = search->candidates[0].group;
    struct stored_search entry = {search->key, {group[0], group[1], group[2]}};
    if (search->count == 1) blob_append(stored, &entry, sizeof entry);
  }
  lock_drop(&tuner->lock);
}
