/* The task patterns in patterns.c run on any runtime that is linked with them. */
#ifndef PATTERNS_H
#define PATTERNS_H

#include <stdint.h>

/* The data: two rows of cells, each a number that the runtime tracks by itself. */
enum { WIDTH = 16, CELLS = 2 * WIDTH };

/* For runtimes that use the caller's memory: cells do not share cache lines. */
typedef struct padded_cell {
  _Alignas(64) uint32_t value;
} padded_cell;

static inline void increment(uint32_t *cell) { *cell += 1; }

/* Wraps round, and any input that is stale or misplaced changes every later step. */
static inline void blend(uint32_t *out, const uint32_t *left, const uint32_t *middle,
                         const uint32_t *right) {
  *out = 3 * *left + 5 * *middle + 7 * *right + 1;
}

/* Starts the runtime, calls `program` on one thread, and stops. */
void runtime_run(void (*program)(void));

/* Called only while no task is unfinished. */
void runtime_set(int cell, uint32_t value);
uint32_t runtime_get(int cell);

void runtime_submit_increment(int cell);
void runtime_submit_blend(int out, int left, int middle, int right);
void runtime_increment_and_wait(int cell);
void runtime_wait_for_all(void);

#endif
