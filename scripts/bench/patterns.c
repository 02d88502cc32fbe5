/* Chain, stencil and submit-and-wait, written once for every runtime that C drives.
 * ours/patterns.lua is the same for Lua. */
#include "patterns.h"
#include "bench.h"

enum { TASKS = 100000, WAITS = 20000, WARM_UP_SHARE = 10 };

/* Each of these runs `count` steps, checks the result, and prints a sample if `timed`. */
typedef void pattern(size_t count, bool timed);

static void count_up(const char *work, void (*step)(int cell), size_t count, bool timed) {
  runtime_set(0, 0);
  double start = bench_now();
  for (size_t i = 0; i < count; i++) step(0);
  runtime_wait_for_all();
  if (timed) bench_sample_tasks(work, start, count);
  bench_require(runtime_get(0) == count, "the count is wrong");
}

static void chain(size_t count, bool timed) {
  count_up("chain", runtime_submit_increment, count, timed);
}

static void submit_and_wait(size_t count, bool timed) {
  count_up("wait", runtime_increment_and_wait, count, timed);
}

/* Task Bench's stencil_1d. Steps alternate between the rows, and an edge is its own neighbour. */
static void sweep(size_t steps, void (*visit)(int out, int left, int middle, int right)) {
  for (size_t step = 0; step < steps; step++) {
    int from = step % 2 ? WIDTH : 0, to = WIDTH - from;
    for (int p = 0; p < WIDTH; p++)
      visit(to + p, from + (p > 0 ? p - 1 : p), from + p, from + (p < WIDTH - 1 ? p + 1 : p));
  }
}

static uint32_t expected[CELLS];

static void blend_expected(int out, int left, int middle, int right) {
  blend(&expected[out], &expected[left], &expected[middle], &expected[right]);
}

static void stencil(size_t steps, bool timed) {
  for (int cell = 0; cell < CELLS; cell++) runtime_set(cell, expected[cell] = (uint32_t)cell);
  double start = bench_now();
  sweep(steps, runtime_submit_blend);
  runtime_wait_for_all();
  if (timed) bench_sample_tasks("stencil", start, steps * WIDTH);
  sweep(steps, blend_expected);
  for (int cell = 0; cell < CELLS; cell++)
    bench_require(runtime_get(cell) == expected[cell], "the stencil is wrong");
}

static void warm_up_and_time(pattern *run, size_t count) {
  run(bench_scaled(count / WARM_UP_SHARE), false);
  run(bench_scaled(count), true);
}

static void measure_chain(void) { warm_up_and_time(chain, TASKS); }
static void measure_stencil(void) { warm_up_and_time(stencil, TASKS / WIDTH); }
static void measure_wait(void) { warm_up_and_time(submit_and_wait, WAITS); }

static char **work_names;

static void measure(void) {
  static const bench_work works[] = {
      {"chain", measure_chain}, {"stencil", measure_stencil}, {"wait", measure_wait}, {0}};
  bench_run(works, work_names);
}

int main(int argc, char **argv) {
  bench_require(argc > 1, "name the works: chain, stencil, wait");
  work_names = argv + 1;
  runtime_run(measure);
}
