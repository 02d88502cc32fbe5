/* The task patterns on StarPU. Tasks are filled in by hand, which is faster than
 * starpu_task_insert, and have no performance model. The environment picks scheduler and workers.
 */
#include "../bench.h"
#include "../patterns.h"

#include <starpu.h>

static padded_cell cells[CELLS];
static starpu_data_handle_t handles[CELLS];

static uint32_t *cell_of(void *buffer) { return (uint32_t *)STARPU_VARIABLE_GET_PTR(buffer); }

static void run_increment(void *buffers[], void *unused) {
  (void)unused;
  increment(cell_of(buffers[0]));
}

static void run_blend(void *buffers[], void *unused) {
  (void)unused;
  blend(cell_of(buffers[0]), cell_of(buffers[1]), cell_of(buffers[2]), cell_of(buffers[3]));
}

static struct starpu_codelet increment_codelet = {
    .cpu_funcs = {run_increment}, .nbuffers = 1, .modes = {STARPU_RW}};
static struct starpu_codelet blend_codelet = {
    .cpu_funcs = {run_blend}, .nbuffers = 4, .modes = {STARPU_W, STARPU_R, STARPU_R, STARPU_R}};

void runtime_run(void (*program)(void)) {
  bench_require(starpu_init(NULL) == 0, "StarPU did not start");
  for (int cell = 0; cell < CELLS; cell++)
    starpu_variable_data_register(&handles[cell], STARPU_MAIN_RAM, (uintptr_t)&cells[cell].value,
                                  sizeof cells[cell].value);
  program();
  for (int cell = 0; cell < CELLS; cell++) starpu_data_unregister(handles[cell]);
  starpu_shutdown();
}

void runtime_set(int cell, uint32_t value) {
  starpu_data_acquire(handles[cell], STARPU_W);
  cells[cell].value = value;
  starpu_data_release(handles[cell]);
}

uint32_t runtime_get(int cell) {
  starpu_data_acquire(handles[cell], STARPU_R);
  uint32_t value = cells[cell].value;
  starpu_data_release(handles[cell]);
  return value;
}

static void submit(struct starpu_codelet *codelet, const int *arguments, bool synchronous) {
  struct starpu_task *task = starpu_task_create();
  task->cl = codelet;
  task->synchronous = synchronous;
  for (int i = 0; i < codelet->nbuffers; i++) task->handles[i] = handles[arguments[i]];
  bench_require(starpu_task_submit(task) == 0, "StarPU refused a task");
}

void runtime_submit_increment(int cell) { submit(&increment_codelet, &cell, false); }
void runtime_increment_and_wait(int cell) { submit(&increment_codelet, &cell, true); }
void runtime_wait_for_all(void) { starpu_task_wait_for_all(); }

void runtime_submit_blend(int out, int left, int middle, int right) {
  submit(&blend_codelet, (int[]){out, left, middle, right}, false);
}
