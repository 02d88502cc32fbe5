#include "exec/submit.h"

#include "exec/describe.h"
#include "exec/flow.h"
#include "exec/perform.h"
#include "exec/reduction.h"
#include "exec/wait.h"

static void set_going(struct job *first, struct heap_item turn) {
  for (struct job *job = first; job; job = job->next) job->is.item = turn;
  for (struct job *job = first, *next; job; job = next) {
    next = job->next;
    if (!job->is.is_task && job->is.kind != JOB_LEASE) atomic_fetch_add(&job->runtime->chores, 1);
    flow_resume(job);
  }
}

static irt_status put_in_order(struct ordering *task) {
  task->ticket = job_ticket(task->tail);
  task->finished_through = atomic_load(&task->pool->runtime->finished_through);
  task->risks_deadlock = leases_matter_to;
  irt_status status = order_task(task);
  if (task->joins) set_going(task->joins, (struct heap_item){0});
  return status;
}

void submit_refuse(irt_runtime *runtime, uint64_t count) {
  TALLY(runtime->uncounted, count);
  atomic_fetch_add(&runtime->finished, count);
  bell_ring(&runtime->bell);
}

/* Other tasks learn a task's number from the order, so it has one before it can be refused. */
static irt_status number_and_order(irt_runtime *runtime, struct ordering *task, uint64_t count,
                                   uint64_t *first) {
  *first = atomic_fetch_add(&runtime->submitted, count) + 1;
  job_set_generation(task->tail, *first + count - 1);
  task->traced = runtime->recorder != NULL;
  irt_status status = put_in_order(task);
  if (status != IRT_OK) submit_refuse(runtime, count);
  return status;
}

irt_status submit_number(irt_runtime *runtime, struct ordering *task, uint64_t count,
                         uint64_t *first) {
  if (!reductions_concern(task->head)) return number_and_order(runtime, task, count, first);
  pthread_mutex_lock(&runtime->reduction_mutex);
  irt_status status = reductions_apply(task->head);
  if (status == IRT_OK) status = number_and_order(runtime, task, count, first);
  pthread_mutex_unlock(&runtime->reduction_mutex);
  return status;
}

void submit_ordered(struct ordering *task, const irt_task_desc *desc, uint64_t number,
                    irt_task *handle) {
  struct job *tail = task->tail;
  tail->is.is_task = true;
  tail->is.held_bytes = desc->holds_bytes;
  if (desc->holds_bytes) atomic_fetch_add(&tail->runtime->held_bytes, desc->holds_bytes);
  if (handle) {
    /* Others can take a reference only once it is bound. */
    POKE(tail->refs, PEEK(tail->refs) + 1);
    *handle = (irt_task){tail, number};
  }
  set_going(task->head, (struct heap_item){.sequence = number, .priority = desc->priority});
}

static inline irt_status submit(irt_runtime *runtime, const irt_task_desc *desc, irt_task *handle,
                                bool combines) {
  struct ordering task = {.pool = &runtime->jobs};
  uint64_t number = 0;
  irt_status status = describe_task(runtime, &task, desc);
  if (status == IRT_OK)
    status = combines ? number_and_order(runtime, &task, 1, &number)
                      : submit_number(runtime, &task, 1, &number);
  if (status != IRT_OK) return describe_discard(&task, status);
  submit_ordered(&task, desc, number, handle);
  if (!combines) tell_witness(runtime, desc, number);
  return IRT_OK;
}

irt_status irt_submit(irt_runtime *runtime, const irt_task_desc *desc, irt_task *handle) {
  if (desc->command_count) warm_to_write(desc->commands->kernel);
  TRY(refuse_in_host_function("submit"));
  TRY(wait_for_room_in_window(runtime, desc->holds_bytes));
  return submit(runtime, desc, handle, false);
}

irt_status submit_combination(irt_runtime *runtime, const irt_task_desc *desc) {
  return submit(runtime, desc, NULL, true);
}

irt_status submit_access(irt_runtime *runtime, enum job_kind kind, irt_dmem *view, irt_mode mode,
                         struct ticket *submitted) {
  struct ordering task = {.pool = &runtime->jobs};
  if (view->buffer->reductions) TRY(reductions_close(view->buffer, &view->box));
  irt_status status = describe_access(&task, kind, view, mode);
  if (status == IRT_OK) status = put_in_order(&task);
  if (status != IRT_OK) return describe_discard(&task, status);
  *submitted = job_ticket(job_retain(task.head));
  set_going(task.head, (struct heap_item){.sequence = PEEK(runtime->submitted)});
  return IRT_OK;
}
