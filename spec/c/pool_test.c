/* The host's pool keeps its last core for the user's thread while jobs are small. These check that
 * no job is left waiting for that thread. Each would hang if one were. */
#include "support.h"

#include "exec/engine.h"

#include <sched.h>
#include <stdatomic.h>

enum { TRAINING_RUNS = 12 };

static irt_kernel *kernel;
static atomic_uint runs, running, most_running;
static _Atomic double moment;
static uint32_t order[64];

/* It takes too long to run where it is submitted, but is small. */
static void take_a_moment(uint32_t *cell) {
  unsigned now = ++running;
  if (now > most_running) most_running = now;
  for (double start = irt_now(); irt_now() - start < moment;) continue;
  running--;
  unsigned turn = runs++;
  if (turn < sizeof order / sizeof *order) order[turn] = *cell;
}

static void submit_small(irt_dmem *cell, int priority) {
  irt_task_release(submit_as((irt_task_desc){.priority = priority},
                             (irt_command){IRT_COMMAND_KERNEL, .kernel = kernel, ARGS(R(cell))}));
}

static void start_with_trained_kernel(unsigned threads) {
  running = 0;
  moment = 20e-6;
  start_host(threads);
  irt_kernel_version version = {
      .backend = "openmp", .form = IRT_FORM_FUNCTION, .function = (void (*)(void))take_a_moment};
  irt_kernel_desc desc = {.name = "moment",
                          .params = &(irt_param){.name = "cell"},
                          .param_count = 1,
                          .versions = &version,
                          .version_count = 1};
  require(irt_kernel_create(runtime, &desc, &kernel));
  irt_dmem *cell = new_array(1);
  for (int i = 0; i < TRAINING_RUNS; i++) {
    submit_small(cell, 0);
    require(irt_synchronize(runtime));
  }
  runs = most_running = 0;
}

static irt_status announce_and_block(void *user, void *const *data) {
  running++;
  return block(user, data);
}

static void hold_a_worker(sem_t *gate) {
  sem_init(gate, 0, 0);
  irt_task_release(submit(CALL(announce_and_block, .user = gate)));
  while (!running) sched_yield();
}

static void a_small_job_passes_a_blocked_worker(void) {
  sem_t gate;
  start_with_trained_kernel(2);
  hold_a_worker(&gate);
  submit_small(new_array(1), 0);
  while (!runs) sched_yield();
  sem_post(&gate);
  CHECK_OK(irt_synchronize(runtime));
  irt_destroy(runtime);
}

static void the_last_worker_joins_if_the_user_never_waits(void) {
  start_with_trained_kernel(2);
  irt_dmem *cell = new_array(1);
  for (unsigned submitted = 0; most_running < 2; sched_yield())
    for (; submitted - runs < 1000; submitted++) submit_small(cell, 0);
  CHECK_OK(irt_synchronize(runtime));
  CHECK(most_running == 2);
  irt_destroy(runtime);
}

/* Together they are predicted to take too little for that. */
static void the_last_worker_joins_if_small_jobs_turn_long(void) {
  enum { COUNT = 100 };
  start_with_trained_kernel(2);
  irt_dmem *cell = new_array(1);
  moment = 20e-3;
  for (int i = 0; i < COUNT; i++) submit_small(cell, 0);
  while (most_running < 2 && runs < COUNT) sched_yield();
  CHECK(most_running == 2);
  moment = 0;
  CHECK_OK(irt_synchronize(runtime));
  irt_destroy(runtime);
}

static void queued_jobs_go_by_priority_and_then_in_order(void) {
  enum { COUNT = 60, PRIORITIES = 3, EACH = COUNT / PRIORITIES, IN_A_ROW = 4 };
  sem_t gate;
  unsigned given[PRIORITIES] = {0};
  start_with_trained_kernel(1);
  hold_a_worker(&gate);
  for (unsigned i = 0; i < COUNT; i++) {
    unsigned rank = i / IN_A_ROW % PRIORITIES;
    irt_dmem *cell = new_array(1);
    CHECK_OK(irt_dmem_set(cell, 0, &(uint32_t){rank * EACH + given[rank]++}));
    submit_small(cell, -(int)rank);
  }
  sem_post(&gate);
  CHECK_OK(irt_synchronize(runtime));
  for (unsigned i = 0; i < COUNT; i++) CHECK(order[i] == i);
  irt_destroy(runtime);
}

static void a_waiter_that_draws_progress_works_if_no_thread_can_start(void) {
  pthread_attr_t usual, impossible;
  pthread_getattr_default_np(&usual);
  pthread_attr_init(&impossible);
  pthread_attr_setstacksize(&impossible, SIZE_MAX / 4);
  start_host(2);
  runtime->shows_progress = true; /* as on a terminal */
  pthread_setattr_default_np(&impossible);
  CHECK_OK(irt_task_wait(submit(CALL(increment, ARGS(RW(new_array(1)))))));
  CHECK(runtime->host.stillborn > 0);
  pthread_setattr_default_np(&usual);
  pthread_attr_destroy(&usual);
  pthread_attr_destroy(&impossible);
  irt_destroy(runtime);
}

int main(void) {
  RUN(a_small_job_passes_a_blocked_worker);
  RUN(the_last_worker_joins_if_the_user_never_waits);
  RUN(the_last_worker_joins_if_small_jobs_turn_long);
  RUN(queued_jobs_go_by_priority_and_then_in_order);
  RUN(a_waiter_that_draws_progress_works_if_no_thread_can_start);
  return check_summary();
}
