#include "exec/flow.h"

#include "exec/domain.h"
#include "exec/models.h"
#include "exec/observe.h"
#include "exec/perform.h"
#include "exec/recovery.h"
#include "exec/wait.h"
#include "sched/placement.h"
#include "sched/predict.h"
#include "sched/tuner.h"
#include "task/order.h"

#include <stdio.h>

/* Below this, handing a copy to another thread costs more than doing it. */
enum { BRIEF_BYTES = 16 << 10 };

/* A thread that has carried this many jobs on stops holding cores and a job of the pool. */
enum { LONG_CASCADE = 64 };

/* ---- Failing ---- */

static void describe(const struct job *job, char *text, size_t size) {
  const char *name = job->is.head->is.name;
  int length = name ? snprintf(text, size, "task '%.80s': ", name) : snprintf(text, size, "%s", "");
  if (!job->is.kernel) return;
  snprintf(text + length, size - (size_t)length, "kernel '%.80s'%s%s: ", job->is.kernel->desc->name,
           job->is.device ? " on " : "", job->is.device ? job->is.device->name : "");
}

void flow_fail(struct job *job, irt_status status) {
  char subject[256];
  describe(job, subject, sizeof subject);
  struct cause *cause = cause_capture(irt_fail(status, "%s%s", subject, irt_last_error()));
  job_fail(job, cause);
  cause_release(cause);
}

/* ---- Starting ---- */

static bool is_brief(const struct job *job) {
  switch (job->is.kind) {
  case JOB_KERNEL:
  case JOB_STRETCH:
    return job->is.brief;
  case JOB_TRANSFER:
    return box_volume(&job->transfer.box) * job->transfer.to->element_size <= BRIEF_BYTES;
  case JOB_COPY:
  case JOB_FILL:
    return job->is.workload.bytes <= BRIEF_BYTES;
  default:
    return false;
  }
}

static void run_here(struct job *job) {
  heed_abandonment(job);
  if (!job_try_start(job)) return;
  if (job->runtime->observed) observe_start(job);
  irt_status status = perform_on_host(job);
  if (status != IRT_OK) flow_fail(job, status);
}

static void perform_and_finish(struct agenda *agenda, struct job *job) {
  run_here(job);
  finish(agenda, job);
}

/* The workers have enough to do, and the job is in this core's cache. One that is not timed is
 * known to take a few microseconds at most. */
static bool is_better_run_here(const struct agenda *agenda, const struct job *job) {
  return !agenda->shift && job->is.small && !job->is.timed &&
         PEEK(agenda->runtime->host.backlogged);
}

static bool is_outranked(const struct agenda *agenda, const struct job *job) {
  const struct job *kept = agenda->shift ? agenda->shift->kept : NULL;
  int priority = job->is.item.priority;
  return priority < PEEK(agenda->runtime->host.top_priority) ||
         (kept && priority < kept->is.item.priority);
}

/* While a core is free a thread keeps only its last job, so that the others start sooner. */
static bool is_worth_keeping(const struct agenda *agenda) {
  if (!agenda->shift || agenda->shift->kept) return false;
  return !agenda->jobs.top || !PEEK(agenda->runtime->host.free_cores);
}

static void start_in_pool(struct agenda *agenda, struct job *job) {
  if ((is_brief(job) || is_better_run_here(agenda, job)) && !is_outranked(agenda, job)) {
    job->is.cores = 1;
    job->is.brief |= job->is.small;
    perform_and_finish(agenda, job);
  } else if (is_worth_keeping(agenda)) {
    agenda->shift->kept = job;
  } else {
    host_push(&agenda->runtime->host, job);
  }
}

/* The thread that asked for a lease may end it as soon as it has started. */
static void grant(struct agenda *agenda, struct job *lease) {
  if (job_try_start(lease))
    bell_ring(&agenda->runtime->bell);
  else
    finish(agenda, lease);
}

static void start(struct agenda *agenda, struct job *job) {
  enum job_kind kind = job->is.kind;
  struct stand_in *stand_in = agenda->runtime->stand_in;
  if (stand_in)
    stand_in->start(stand_in, agenda, job);
  else if (job->is.domain)
    domain_enqueue(agenda, job);
  else if (kind == JOB_LEASE)
    grant(agenda, job);
  else if (kind == JOB_CALL_HERE)
    inbox_post(job);
  else if (kind == JOB_MESSAGE)
    message_start(agenda, job);
  else if (kind == JOB_EMPTY || kind == JOB_FLUSH || kind == JOB_FREE)
    perform_and_finish(agenda, job);
  else
    start_in_pool(agenda, job);
}

/* ---- The stages ---- */

static bool take_turn(struct job *job) {
  job->is.first_edge = job->edges.count;
  irt_status status = order_take_turn(job);
  if (status != IRT_OK) flow_fail(job, status);
  return await_edges(job, UNTIL_ENQUEUED);
}

static bool place(struct agenda *agenda, struct job *job) {
  bool placed;
  irt_status status = placement_place(&agenda->runtime->machine, job, &placed);
  if (status != IRT_OK) flow_fail(job, status);
  return placed;
}

static bool choose_group(struct job *job) {
  struct tuner *tuner = need_tuner(job->is.kernel, job->is.device->hardware);
  if (tuner)
    tuner_choose(tuner, job);
  else
    flow_fail(job, out_of_memory());
  return true;
}

static bool await_start(struct job *job) {
  return await_edges(job, job->is.unpinned ? UNTIL_FINISHED : UNTIL_ORDERABLE);
}

static bool await_inputs(struct job *job) {
  job->is.first_edge = 0;
  if (job->is.kind == JOB_TRANSFER)
    job->is.timed = job->is.teaches = predict_wants_transfer_timed(&job->runtime->machine, job);
  job->is.unpinned = job->is.domain && prepare_host_end(job);
  return await_start(job);
}

/* True if the job can start at once. If not, it comes back to this stage. */
static bool claim(struct job *job) {
  unsigned edge_count = job->edges.count;
  irt_status status = bind_claim(job);
  if (status != IRT_OK) flow_fail(job, status);
  if (status == IRT_OK && job->edges.count == edge_count) return true;
  job->is.stage = STAGE_START;
  return false;
}

/* Later jobs follow only the latest writer, so even a failed one ends after its predecessors. */
static bool abandon(struct job *job) {
  job->is.first_edge = 0;
  return await_edges(job, UNTIL_FINISHED);
}

static enum job_stage next_stage(struct job *job) {
  enum job_stage stage = job->is.stage;
  if (stage == STAGE_ORDER || stage >= STAGE_ABANDON) return stage;
  bool after_waiting = stage == STAGE_PLACE || stage == STAGE_BIND || stage == STAGE_START;
  if (!after_waiting) return job_cause(job) ? STAGE_ABANDON : stage;
  if (job->edges.count ? job_inherit_failure(job) : job_cause(job) != NULL) return STAGE_ABANDON;
  return job->is.misses_input || is_stranded(job) ? STAGE_RETREAT : stage;
}

/* False once the job is parked or done. Its next stage is set first, since another thread may
 * take it up at once. */
static bool step(struct agenda *agenda, struct job *job) {
  enum job_stage stage = next_stage(job);
  job->is.stage = stage + 1;
  switch (stage) {
  case STAGE_ORDER:
    return await_edges(job, UNTIL_ENQUEUED);
  case STAGE_TAKE_TURN:
    job_prune_edges(job);
    return !job->is.commutes || take_turn(job);
  case STAGE_PLACE:
    return place(agenda, job);
  case STAGE_PREPARE:
    return builder_prepare(job) && (!job->is.tunes_group || choose_group(job));
  case STAGE_ADMIT:
    return !job->is.domain || gate_admit(job);
  case STAGE_BIND:
    return bind_memory(agenda, job);
  case STAGE_AWAIT:
    return await_inputs(job);
  case STAGE_START:
    if (job->is.must_claim && !claim(job)) return await_start(job);
    start(agenda, job);
    return false;
  case STAGE_ABANDON:
    return abandon(job);
  case STAGE_RETREAT:
    return recovery_retreat(agenda, job);
  case STAGE_RETRY:
    job->is.stage = recovery_retry(job);
    return true;
  default:
    finish(agenda, job);
    return false;
  }
}

static void warm_arguments(const struct job *job) {
  WARM_ITEMS(job->operands, job->operands.count);
}

void flow_run(struct agenda *agenda) {
  for (unsigned carried = 0; agenda->jobs.top; carried++) {
    if (agenda->shift && carried == LONG_CASCADE) {
      host_leave(&agenda->runtime->host, agenda->shift);
      agenda->shift = NULL;
    }
    struct job *job = job_of_item(heap_pop(&agenda->jobs));
    warm_arguments(job);
    if (agenda->jobs.top) warm_arguments(job_of_item(agenda->jobs.top));
    while (step(agenda, job)) continue;
  }
}

void flow_resume(struct job *job) {
  struct agenda agenda = {.runtime = job->runtime};
  while (step(&agenda, job)) continue;
  if (agenda.jobs.top) flow_run(&agenda);
}

void flow_perform(struct job *job, struct shift *shift) {
  struct agenda agenda = {.runtime = job->runtime, .shift = shift};
  job_warm(job);
  warm_arguments(job);
  warm_to_read(PEEK(job->on_enqueue));
  run_here(job);
  warm_for_finish(job);
  if (shift && job->is.small && job->is.seconds > SMALL_SECONDS)
    shift->unforeseen_seconds += job->is.seconds;
  finish_for_successors(&agenda, job);
  flow_run(&agenda); /* first, since other threads may be idle for want of these */
  finish_for_runtime(job);
}
