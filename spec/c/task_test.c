/* Tasks on the host: order, priority, cancellation, failure and leases. */
#include "support.h"

#include <stdatomic.h>

static sem_t gate;

static irt_status append_digit(void *user, void *const *data) {
  uint32_t *number = user ? user : data[1];
  *number = 10 * *number + *(const uint32_t *)data[0];
  return IRT_OK;
}

static void writers_run_in_submission_order(void) {
  start_host(4);
  irt_dmem *x = new_array(1);
  for (uint32_t digit = 1; digit <= 9; digit++) submit(CALL(append_digit, ARGS(U32(digit), RW(x))));
  CHECK(element(x, 0) == 123456789);
  irt_destroy(runtime);
}

static void disjoint_views_and_readers_do_not_wait(void) {
  start_host(2);
  irt_dmem *x = new_array(8);
  irt_dmem *input = new_array(1);
  submit(CALL(block, .user = &gate, ARGS(RW(new_part(x, 0, 4)), R(input))));
  irt_task beside = submit(CALL(increment, ARGS(RW(new_part(x, 4, 4)), R(input))));
  irt_task across = submit(CALL(increment, ARGS(RW(new_part(x, 3, 2)))));
  irt_task overwriter = submit(CALL(increment, ARGS(RW(input))));
  CHECK_OK(irt_task_wait(beside));
  CHECK(irt_task_query(across).state == IRT_TASK_PENDING);
  CHECK(irt_task_query(overwriter).state == IRT_TASK_PENDING);
  sem_post(&gate);
  CHECK(element(x, 3) == 1 && element(x, 4) == 1 && element(input, 0) == 1);
  irt_destroy(runtime);
}

static void higher_priority_goes_first(void) {
  start_host(1);
  uint32_t number = 0;
  irt_task first = submit(CALL(block, .user = &gate));
  static const int priorities[] = {0, 5, -1, 5, 9};
  for (uint32_t i = 0; i < 5; i++)
    submit_as((irt_task_desc){.priority = priorities[i], .after = &first, .after_count = 1},
              CALL(append_digit, .user = &number, ARGS(U32(i + 1))));
  sem_post(&gate);
  CHECK_OK(irt_synchronize(runtime));
  CHECK(number == 52413);
  irt_destroy(runtime);
}

static void cancelling_spoils_dependents_only(void) {
  start_host(2);
  irt_dmem *x = new_array(1);
  irt_dmem *y = new_array(1);
  irt_task first = submit(CALL(block, .user = &gate, ARGS(RW(x), RW(y))));
  irt_task doomed = submit(CALL(increment, ARGS(RW(x))));
  irt_task reader = submit(CALL(increment, ARGS(RW(new_array(1)), R(x))));
  submit(CALL(increment, ARGS(RW(y))));
  CHECK(irt_task_cancel(doomed));
  CHECK(irt_task_wait(doomed) == IRT_CANCELLED);
  CHECK(irt_task_query(doomed).state == IRT_TASK_CANCELLED && !irt_task_query(doomed).finished);
  sem_post(&gate);
  CHECK(irt_task_wait(reader) == IRT_CANCELLED && irt_task_query(reader).state == IRT_TASK_FAILED);
  CHECK(irt_synchronize(runtime) == IRT_CANCELLED);
  CHECK(!irt_task_cancel(first));
  CHECK(element(y, 0) == 1);
  irt_destroy(runtime);
}

static void failure_poisons_until_overwritten(void) {
  start_host(2);
  irt_dmem *x = new_array(4);
  uint32_t value = 7;
  irt_task failed =
      submit_as((irt_task_desc){.name = "brew"}, CALL(refuse, ARGS(RW(new_part(x, 1, 2)))));
  CHECK(irt_dmem_get(x, 1, &value) == IRT_HOST_FAILED && error_mentions("'brew': out of coffee"));
  CHECK(element(x, 0) == 0);
  irt_task late = submit_as((irt_task_desc){.after = &failed, .after_count = 1},
                            CALL(increment, ARGS(RW(new_array(1)))));
  CHECK(irt_task_wait(late) == IRT_HOST_FAILED);
  CHECK(irt_synchronize(runtime) == IRT_HOST_FAILED);
  CHECK_OK(irt_synchronize(runtime));
  CHECK_OK(irt_dmem_set(x, 1, &value));
  CHECK(element(x, 1) == 7 && irt_dmem_get(x, 2, &value) == IRT_HOST_FAILED);
  irt_destroy(runtime);
}

static void commands_stop_at_the_first_failure(void) {
  start_host(2);
  irt_dmem *before = new_array(1);
  irt_dmem *after = new_array(1);
  irt_command commands[] = {CALL(increment, ARGS(RW(before))), CALL(refuse, .user = NULL),
                            CALL(increment, ARGS(RW(after)))};
  irt_task task;
  uint32_t value;
  CHECK_OK(irt_submit(runtime, &(irt_task_desc){.commands = commands, .command_count = 3}, &task));
  CHECK(irt_task_wait(task) == IRT_HOST_FAILED);
  CHECK(element(before, 0) == 1 && irt_dmem_get(after, 0, &value) == IRT_HOST_FAILED);
  irt_destroy(runtime);
}

static void a_lease_holds_tasks_back_and_never_hangs(void) {
  start_host(2);
  irt_dmem *x = new_array(1);
  irt_lease *lease;
  void *data;
  uint32_t value;
  CHECK_OK(irt_acquire(x, IRT_READ_WRITE, &lease, &data));
  irt_task task = submit(CALL(increment, ARGS(RW(x))));
  CHECK(irt_task_wait(task) == IRT_DEADLOCK);
  CHECK(irt_synchronize(runtime) == IRT_DEADLOCK);
  CHECK(irt_dmem_get(x, 0, &value) == IRT_DEADLOCK);
  for (int i = 0; i < 5000; i++) irt_task_release(submit(CALL(increment, ARGS(RW(x)))));
  *(uint32_t *)data = 40;
  irt_lease_end(lease);
  CHECK(element(x, 0) == 5041);
  irt_destroy(runtime);
}

static void a_refused_write_is_in_nobodys_way(void) {
  start_host(1);
  irt_dmem *x = new_array(8);
  irt_lease *lease;
  void *data;
  CHECK_OK(irt_acquire(x, IRT_READ, &lease, &data));
  CHECK(irt_dmem_set(x, 0, &(uint32_t){5}) == IRT_DEADLOCK);
  CHECK(element(x, 7) == 0);
  irt_destroy(runtime);
}

static irt_status try_to_wait(void *user, void *const *data) {
  (void)user, (void)data;
  return irt_synchronize(runtime);
}

static void a_host_function_cannot_wait(void) {
  start_host(2);
  CHECK(irt_task_wait(submit(CALL(try_to_wait, .user = NULL))) == IRT_INVALID);
  CHECK(error_mentions("cannot wait"));
  irt_destroy(runtime);
}

static irt_status count_if_unwritten(void *user, void *const *data) {
  if (*(const uint32_t *)data[0] == 0) atomic_fetch_add((atomic_uint *)user, 1);
  return IRT_OK;
}

/* Past 64 readers or tiles, joins stand in for the edges. */
static void order_survives_many_readers_and_tiles(void) {
  enum { MANY = 300 };
  start_host(4);
  irt_dmem *x = new_array(MANY);
  atomic_uint early_readers = 0;
  submit(CALL(block, .user = &gate, ARGS(RW(x))));
  for (int i = 0; i < MANY; i++)
    submit(CALL(count_if_unwritten, .user = &early_readers, ARGS(R(x))));
  for (int round = 0; round < 3; round++) {
    for (size_t i = 0; i < MANY; i++) submit(CALL(increment, ARGS(RW(new_part(x, i, 1)))));
    submit(CALL(count_if_unwritten, .user = &early_readers, ARGS(R(x))));
  }
  sem_post(&gate);
  CHECK_OK(irt_synchronize(runtime));
  CHECK(early_readers == MANY);
  for (size_t i = 0; i < MANY; i++) CHECK(element(x, i) == 3);
  irt_destroy(runtime);
}

static void misuse_is_refused_at_submission(void) {
  start_host(1);
  irt_dmem *x = new_array(4);
  irt_command overlap = CALL(increment, ARGS(RW(new_part(x, 0, 3)), R(new_part(x, 2, 2))));
  irt_command unequal = {IRT_COMMAND_COPY, ARGS(W(x), R(new_array(5)))};
  irt_command freed = CALL(increment, ARGS(RW(x)));
  irt_task_desc desc = {.commands = &overlap, .command_count = 1};
  CHECK(irt_submit(runtime, &desc, NULL) == IRT_INVALID && error_mentions("overlap"));
  desc.commands = &unequal;
  CHECK(irt_submit(runtime, &desc, NULL) == IRT_INVALID && error_mentions("20 bytes to 16"));
  CHECK_OK(irt_dmem_free(x));
  desc.commands = &freed;
  CHECK(irt_submit(runtime, &desc, NULL) == IRT_INVALID && error_mentions("freed"));
  CHECK(irt_get_stats(runtime).tasks == 0);
  irt_destroy(runtime);
}

int main(void) {
  sem_init(&gate, 0, 0);
  RUN(writers_run_in_submission_order);
  RUN(disjoint_views_and_readers_do_not_wait);
  RUN(higher_priority_goes_first);
  RUN(cancelling_spoils_dependents_only);
  RUN(failure_poisons_until_overwritten);
  RUN(commands_stop_at_the_first_failure);
  RUN(a_lease_holds_tasks_back_and_never_hangs);
  RUN(a_refused_write_is_in_nobodys_way);
  RUN(a_host_function_cannot_wait);
  RUN(order_survives_many_readers_and_tiles);
  RUN(misuse_is_refused_at_submission);
  return check_summary();
}
