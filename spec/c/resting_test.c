/* A host job binds to a resting buffer without looking at its state. These are the changes that
 * must end the rest, and that a program could show only through a second fault. */
#include "support.h"

#include "memory/coherence.h"
#include "memory/fragment.h"

static bool rests(const irt_dmem *dmem) { return coherence_resting_home(dmem, IRT_READ, 0, 0); }

static irt_dmem *start_with_resting_array(void) {
  start_host(1);
  irt_dmem *x = new_array(2);
  CHECK_OK(irt_task_wait(submit(CALL(increment, ARGS(RW(x))))));
  CHECK(rests(x));
  return x;
}

/* An accelerator that works in host memory may fail after its successors are bound. */
static void a_writer_that_may_not_end_first(void) {
  irt_dmem *x = start_with_resting_array();
  CHECK_OK(coherence_access(x->buffer->home, &x->box, IRT_WRITE, &(struct planner){0}));
  CHECK(!rests(x));
  irt_destroy(runtime);
}

static irt_status fail_to_copy(void *to, const void *from) {
  (void)to, (void)from;
  return out_of_memory();
}

static void a_failure_that_cannot_be_recorded(void) {
  irt_dmem *x = start_with_resting_array();
  struct cell_type without_memory = fragment_type;
  without_memory.copy = fail_to_copy;
  x->buffer->state.type = &without_memory;
  CHECK(irt_task_wait(submit(CALL(refuse, ARGS(RW(new_part(x, 0, 1)))))) == IRT_HOST_FAILED);
  CHECK(irt_task_wait(submit(CALL(increment, ARGS(RW(x))))) == IRT_HOST_FAILED);
  irt_destroy(runtime);
}

int main(void) {
  RUN(a_writer_that_may_not_end_first);
  RUN(a_failure_that_cannot_be_recorded);
  return check_summary();
}
