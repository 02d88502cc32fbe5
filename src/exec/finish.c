/* The end of a job. */
#include "exec/domain.h"
#include "exec/flow.h"
#include "exec/observe.h"
#include "sched/placement.h"
#include "sched/predict.h"

static bool writes_data(const struct job *job) {
  return job->is.kind != JOB_LEASE && job->is.kind != JOB_FREE;
}

/* Once a job is enqueued, later ones may have been bound on the strength of it. */
static void spoil_outputs(struct job *job, struct cause *cause) {
  if (job->is.kind == JOB_TRANSFER)
    coherence_retract(job->transfer.to->buffer, &job->transfer.box, job_ticket(job), cause);
  EACH_ACCESS (access, job) {
    const irt_dmem *view = access->view;
    if (!(access->mode & IRT_WRITE)) continue;
    if (job->is.launched || !writes_data(job))
      coherence_retract(view->buffer, &view->box, job_ticket(job), cause);
    else
      coherence_poison(view->buffer, &view->box, cause);
  }
}

static bool was_itself_cancelled(const struct job *job, const struct cause *cause) {
  return cause->cancelled_task && cause->cancelled_task == job_number(job);
}

static void end_in_failure(irt_runtime *runtime, struct job *job, struct cause *cause) {
  spoil_outputs(job, cause);
  if (job->is.is_task) failures_add(&runtime->failures, cause, was_itself_cancelled(job, cause));
}

static void report_time(irt_runtime *runtime, struct job *job) {
  if (job->is.teaches) predict_learn(&runtime->machine, job);
  irt_status status = job->is.reports ? policy_done(job->is.policy, job) : IRT_OK;
  if (status == IRT_OK) return;
  flow_fail(job, status);
  failures_add(&runtime->failures, job_cause(job), false);
}

void release_holdings(struct job *job) {
  if (job->is.kind == JOB_TRANSFER) {
    struct buffer *buffer = job->transfer.to->buffer;
    replica_release(job->transfer.to);
    replica_release(job->transfer.from);
    buffer_release(buffer);
  }
  for (unsigned i = 0; i < job->operands.count; i++) {
    operand_unbind(&job->operands.items[i]);
    irt_dmem_release(job->operands.items[i].view);
  }
  if (job->is.kernel) irt_kernel_release(job->is.kernel);
  job_drop_edges(job);
}

static void count_as_finished(irt_runtime *runtime, const struct job *job) {
  if (job->is.kind == JOB_LEASE) return;
  if (job->is.held_bytes) atomic_fetch_sub(&runtime->held_bytes, job->is.held_bytes);
  if (job->is.is_task)
    atomic_fetch_add(&runtime->finished, 1);
  else
    atomic_fetch_sub(&runtime->chores, 1);
  if ((atomic_load(&runtime->synchronizing) && unfinished_tasks(runtime) == 0) ||
      (atomic_load(&runtime->throttled) && window_has_reopened(runtime)))
    bell_ring(&runtime->bell);
}

void finish(struct agenda *agenda, struct job *job) {
  irt_runtime *runtime = agenda->runtime;
  struct cause *cause = job_cause(job);
  if (cause)
    end_in_failure(runtime, job, cause);
  else if (job->is.timed)
    report_time(runtime, job);
  if (runtime->observed) observe_end(job);
  if (job->is.kind == JOB_FREE) buffer_vacate(job->operands.items[0].view->buffer);
  release_holdings(job);
  if (job->is.admitted) gate_leave(agenda, job);
  placement_end(&runtime->machine, job, &agenda->jobs);
  announce_finished(agenda, job);
  count_as_finished(runtime, job);
  job_release(job);
}
