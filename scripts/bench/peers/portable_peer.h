/* How the peers of the `portable` rows size, tune and time a work, as ../ours/portable.lua does. */
#ifndef PORTABLE_PEER_H
#define PORTABLE_PEER_H

#include "../bench.h"
#include "../portable.h"

enum { SAMPLES = 5, TRIALS = 2, SIDE_STEP = 64 };

/* `amount` is the bytes or the operations of a call, for each element of the square. */
static const struct {
  const char *name;
  int calls; /* in a sample */
  double amount;
} works[] = {{"saxpy", 5, 12}, {"stencil", 5, 8}, {"reduction", 5, 4}, {"product", 2, 2}};

static inline int work_named(const char *name) {
  int work = SAXPY;
  while (work < PRODUCT && strcmp(works[work].name, name) != 0) work++;
  bench_require(strcmp(works[work].name, name) == 0, "unknown work");
  return work;
}

static inline size_t scaled_side(size_t side) {
  return (bench_scaled(side) + SIDE_STEP - 1) / SIDE_STEP * SIDE_STEP;
}

static inline size_t result_count(int work, size_t side) {
  return work == REDUCTION ? side * side / 2 / GROUP : side * side;
}

/* A work-group's size. The first of a list may be zeros, which leave it to the driver. */
typedef struct shape {
  unsigned x, y;
} shape;

/* The peer's own: launches `calls` times and waits. */
static void run(int work, size_t side, shape group, int calls);

static inline double seconds_of_sample(int work, size_t side, shape group) {
  double start = bench_now();
  run(work, side, group, works[work].calls);
  return bench_now() - start;
}

static inline bool divides_range(int work, size_t side, shape group) {
  size_t width = work == SAXPY ? side * side : side;
  return group.x == 0 || (width % group.x == 0 && side % group.y == 0);
}

/* `groups` ends with zeros, and its first must suit every size. */
static inline shape fastest_group(int work, size_t side, const shape *groups) {
  shape best = groups[0];
  double least = 1e300;
  for (const shape *group = groups; groups[1].x && (group == groups || group->x); group++)
    for (int trial = 0; trial < TRIALS && divides_range(work, side, *group); trial++) {
      double seconds = seconds_of_sample(work, side, *group);
      if (seconds < least) least = seconds, best = *group;
    }
  return best;
}

static inline void print_samples(int work, size_t side, shape group) {
  double amount = works[work].amount * (double)(side * side * (work == PRODUCT ? side : 1));
  run(work, side, group, 1);
  for (int sample = 0; sample < SAMPLES; sample++)
    printf("%s %g\n", works[work].name,
           amount * works[work].calls / seconds_of_sample(work, side, group) / 1e9);
}

#endif
