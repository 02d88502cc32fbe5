/* The end of a job. */
#include "exec/domain.h"
#include "exec/flow.h"
#include "exec/graph/graph.h"
#include "exec/observe.h"
#include "sched/placement.h"
#include "sched/predict.h"
#include "sched/tuner.h"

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
  struct courier *courier = runtime->courier;
  bool was_asked_for = cause->cancelled_task && !job->is.is_shared;
  if (courier && job->is.is_task && !was_asked_for) courier->fail(courier, cause);
}

static void release_arguments(struct job *job) {
  for (unsigned i = 0; i < job->operands.count; i++) irt_dmem_release(job->operands.items[i].view);
  if (job->is.kernel) irt_kernel_release(job->is.kernel);
}

/* The policy is shown the lead again when the whole task has run, so that keeps its arguments. */
static bool outlives_itself(const struct job *job) {
  return job->is.head->is.reports && job == job->is.head->is.lead && !job->is.is_task;
}

static void report_to_policy(irt_runtime *runtime, struct job *job) {
  struct job *head = job->is.head;
  struct job *lead = head->is.lead;
  head->is.task_seconds += job->is.seconds;
  if (outlives_itself(job)) job_retain(job);
  if (!job->is.is_task) return;
  irt_status status =
      job_cause(job) ? IRT_OK : policy_done(head->is.policy, lead, head->is.task_seconds);
  if (status != IRT_OK) {
    flow_fail(job, status);
    failures_add(&runtime->failures, job_cause(job), false);
  }
  if (lead == job) return;
  release_arguments(lead);
  job_release(lead);
}

void release_holdings(struct job *job) {
  if (job->is.kind == JOB_TRANSFER) {
    struct buffer *buffer = job->transfer.to->buffer;
    replica_release(job->transfer.to);
    replica_release(job->transfer.from);
    buffer_release(buffer);
  }
  EACH_ACCESS (access, job) operand_unbind(access);
  if (!outlives_itself(job)) release_arguments(job);
  if (job->is.replay.graph) replay_release(job);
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

void warm_for_finish(const struct job *job) {
  warm_to_write(job);
  warm_to_write(job->is.kernel);
  warm_to_write(job->is.spot.device);
  warm_to_write(&job->runtime->finished);
  warm_to_write(&job->shard->returned);
  EACH_ACCESS (access, job) warm_to_write(access->view);
  const struct edge *edge = atomic_load(&job->on_enqueue);
  if (!edge) return;
  warm_to_read(edge->next);
  warm_to_write(edge->later);
}

void finish_for_successors(struct agenda *agenda, struct job *job) {
  irt_runtime *runtime = agenda->runtime;
  struct cause *cause = job_cause(job);
  if (cause)
    end_in_failure(runtime, job, cause);
  else if (job->is.timed && job->is.teaches)
    predict_learn(&runtime->machine, job);
  if (job->is.tries_group) tuner_learn(job_variant(job)->tuner, job);
  if (job->is.head->is.reports) report_to_policy(runtime, job);
  if (runtime->observed) observe_end(job);
  if (job->is.replay.graph || job->is.replay.closing) replay_end_job(job);
  if (job->is.kind == JOB_FREE) buffer_vacate(job->operands.items[0].view->buffer);
  release_holdings(job);
  if (job->is.admitted) gate_leave(agenda, job);
  placement_end(&runtime->machine, job, &agenda->jobs);
  announce_finished(agenda, job);
}

void finish_for_runtime(struct job *job) {
  count_as_finished(job->runtime, job);
  job_release(job);
}

void finish(struct agenda *agenda, struct job *job) {
  finish_for_successors(agenda, job);
  finish_for_runtime(job);
}
