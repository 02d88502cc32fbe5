/* Task Bench on StarPU. The environment picks scheduler and workers. */
#include "../bench.h"
#include "../task_bench.h"

#include <starpu.h>

static starpu_data_handle_t handles[MAX_TASKS];

static output *output_of(void *buffer) { return (output *)STARPU_VARIABLE_GET_PTR(buffer); }

static void run_task(void *buffers[], void *argument) {
  const task *self = argument;
  output *inputs[MAX_WIDTH];
  for (int i = 0; i < self->input_count; i++) inputs[i] = output_of(buffers[1 + i]);
  task_run(self->number, output_of(buffers[0]), inputs);
}

static struct starpu_codelet codelet = {.cpu_funcs = {run_task},
                                        .nbuffers = STARPU_VARIABLE_NBUFFERS};

void runtime_run(void (*program)(void), output outputs[MAX_TASKS]) {
  bench_require(starpu_init(NULL) == 0, "StarPU did not start");
  bench_require((int)starpu_cpu_worker_get_count() >= starpu_get_env_number("STARPU_NCPU"),
                "StarPU has fewer workers than were asked for");
  for (int i = 0; i < MAX_TASKS; i++)
    starpu_variable_data_register(&handles[i], STARPU_MAIN_RAM, (uintptr_t)&outputs[i],
                                  sizeof(output));
  program();
  for (int i = 0; i < MAX_TASKS; i++) starpu_data_unregister(handles[i]);
  starpu_shutdown();
}

static void submit(const task *next) {
  struct starpu_task *made = starpu_task_create();
  int count = 1 + next->input_count;
  made->cl = &codelet;
  made->cl_arg = (void *)next;
  made->nbuffers = count;
  if (count > STARPU_NMAXBUFS) {
    made->dyn_handles = calloc((size_t)count, sizeof(starpu_data_handle_t));
    made->dyn_modes = calloc((size_t)count, sizeof *made->dyn_modes);
  }
  for (int i = 0; i < count; i++) {
    STARPU_TASK_SET_HANDLE(made, handles[i ? next->inputs[i - 1] : next->number], i);
    STARPU_TASK_SET_MODE(made, i ? STARPU_R : STARPU_W, i);
  }
  bench_require(starpu_task_submit(made) == 0, "StarPU refused a task");
}

void runtime_run_tasks(const task *tasks, int count) {
  for (int i = 0; i < count; i++) submit(&tasks[i]);
  starpu_task_wait_for_all();
}
