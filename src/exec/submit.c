#include "exec/submit.h"

#include "exec/command.h"
#include "exec/flow.h"
#include "exec/perform.h"
#include "exec/wait.h"
#include "task/order.h"

#include <string.h>

/* ---- Making a task's jobs ---- */

/* Each job follows the one before, and fails with it. */
static irt_status append_job(struct ordering *task, enum job_kind kind) {
  struct job *job = job_new(task->pool, kind);
  if (!job) return out_of_memory();
  struct job *before = task->tail;
  job->next = NULL;
  task->tail = job;
  *(before ? &before->next : &task->head) = job;
  if (!before) return IRT_OK;
  job->is.head = job_retain(task->head);
  return job_depend(job, job_ticket(before));
}

static irt_status add_commands(struct ordering *task, const irt_task_desc *desc) {
  if (!desc->command_count) return append_job(task, JOB_EMPTY);
  for (size_t i = 0; i < desc->command_count; i++) {
    TRY(append_job(task, JOB_EMPTY));
    TRY(command_compile(task->tail, &desc->commands[i]));
  }
  return IRT_OK;
}

static irt_status add_dependencies(struct job *head, const irt_task_desc *desc) {
  for (size_t i = 0; i < desc->after_count; i++) {
    struct ticket earlier = {desc->after[i].slot, desc->after[i].generation};
    if (!earlier.slot || job_of_ticket(earlier)->runtime != head->runtime)
      return irt_fail(IRT_INVALID, "dependency %zu is no task of this runtime", i + 1);
    TRY(job_depend(head, earlier));
  }
  return IRT_OK;
}

static irt_status add_name(struct job *head, const char *name) {
  if (!name) return IRT_OK;
  size_t size = strlen(name) + 1;
  TRY(ARRAY_RESERVE(head->text, (unsigned)size));
  head->is.name = memcpy(head->text.items, name, size);
  return IRT_OK;
}

static struct job *lead_of(struct job *head) {
  struct job *lead = NULL;
  for (struct job *job = head; job; job = job->next) {
    if (job->is.kernel) return job;
    if (!lead && job_needs_device(job)) lead = job;
  }
  return lead;
}

static irt_status add_placement(irt_runtime *runtime, struct job *head, const irt_task_desc *desc) {
  struct job *lead = head->is.lead = lead_of(head);
  if (!lead) return IRT_OK;
  head->is.offered = desc->devices ? desc->devices & runtime->machine.all : runtime->machine.all;
  if (!head->is.offered && (desc->devices || lead->is.kernel))
    return irt_fail(IRT_NO_DEVICE, "there is no device that the task may use");
  for (struct job *job = head; job; job = job->next)
    if (job_needs_device(job)) TRY(command_narrow(job, &head->is.offered));
  irt_policy *usual =
      lead->is.kernel ? atomic_load(&runtime->policies.usual) : runtime->policies.for_data;
  lead->is.policy = desc->policy ? desc->policy : usual;
  return IRT_OK;
}

/* A fill or copy that names no device is the host's if no device can take it. */
static irt_status describe_task(irt_runtime *runtime, struct ordering *task,
                                const irt_task_desc *desc) {
  TRY(add_commands(task, desc));
  TRY(add_dependencies(task->head, desc));
  TRY(add_name(task->head, desc->name));
  irt_status status = add_placement(runtime, task->head, desc);
  const struct job *lead = task->head->is.lead;
  if (!lead || task->head->is.offered || desc->devices || lead->is.kernel) return status;
  task->head->is.lead = NULL;
  return IRT_OK;
}

static void discard(const struct ordering *task) {
  for (struct job *job = task->head, *next; job; job = next) {
    next = job->next;
    release_holdings(job);
    job_release(job);
  }
}

/* ---- Setting them going ---- */

static void set_going(struct job *first, struct heap_item turn) {
  for (struct job *job = first; job; job = job->next) job->is.item = turn;
  for (struct job *job = first, *next; job; job = next) {
    next = job->next;
    if (!job->is.is_task && job->is.kind != JOB_LEASE) atomic_fetch_add(&job->runtime->chores, 1);
    flow_resume(job);
  }
}

static irt_status order_or_discard(irt_runtime *runtime, struct ordering *task, irt_status status) {
  task->exact = PEEK(runtime->lease_count) > 0; /* a needless edge to a lease could deadlock */
  if (status == IRT_OK) status = order_task(task);
  if (task->joins) set_going(task->joins, (struct heap_item){0});
  if (status != IRT_OK) discard(task);
  return status;
}

irt_status irt_submit(irt_runtime *runtime, const irt_task_desc *desc, irt_task *handle) {
  TRY(refuse_in_host_function("submit"));
  wait_for_room_in_window(runtime);
  struct ordering task = {.pool = &runtime->jobs};
  TRY(order_or_discard(runtime, &task, describe_task(runtime, &task, desc)));
  struct heap_item turn = {.sequence = atomic_fetch_add(&runtime->submitted, 1) + 1,
                           .priority = desc->priority};
  task.tail->is.is_task = true;
  if (handle) {
    POKE(task.tail->refs,
         PEEK(task.tail->refs) + 1); /* others can take one only once it is bound */
    *handle = (irt_task){task.tail, job_ticket(task.tail).generation};
  }
  set_going(task.head, turn);
  return IRT_OK;
}

static irt_status describe_access(struct ordering *task, enum job_kind kind, irt_dmem *view,
                                  irt_mode mode) {
  TRY(append_job(task, kind));
  TRY(ARRAY_RESERVE(task->head->operands, 1));
  return command_add_view(task->head, view, mode);
}

irt_status submit_access(irt_runtime *runtime, enum job_kind kind, irt_dmem *view, irt_mode mode,
                         struct ticket *submitted) {
  struct ordering task = {.pool = &runtime->jobs};
  TRY(order_or_discard(runtime, &task, describe_access(&task, kind, view, mode)));
  *submitted = job_ticket(job_retain(task.head));
  set_going(task.head, (struct heap_item){.sequence = PEEK(runtime->submitted)});
  return IRT_OK;
}
