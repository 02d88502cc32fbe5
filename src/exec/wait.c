#include "exec/wait.h"

#include "exec/domain.h"
#include "exec/perform.h"
#include "exec/progress.h"

#include <math.h>
#include <sched.h>

/* A waiter spins as a worker does. While an accelerator or a network works, only polling finds its
 * end, so the waiter goes on for longer and then naps for a share of the time it has waited. */
static const double POLLING_SECONDS = 2e-3;
static const double SHORTEST_NAP = 20e-6;
static const double LONGEST_NAP = 1e-3;
static const double NAP_SHARE = 1.0 / 64;

static const double INTERRUPT_SECONDS = 20e-3;

struct goal {
  enum { JOB_FINISHED, JOB_STARTED, ALL_FINISHED, WINDOW_OPEN } kind;
  irt_runtime *runtime;
  struct ticket job;
  struct progress progress;
  bool to_the_end, heeds_interrupt;
  double interrupt_due; /* 0 until the wait has begun */
  long early_tick;      /* of the coarse clock, when the interrupt was last found not to be due */
};

static bool is_met(const struct goal *goal) {
  switch (goal->kind) {
  case JOB_FINISHED:
    return !ticket_pending(goal->job);
  case JOB_STARTED:
    return atomic_load(&job_of_ticket(goal->job)->verdict) != NULL;
  case ALL_FINISHED:
    return unfinished_tasks(goal->runtime) == 0 && atomic_load(&goal->runtime->chores) == 0;
  default:
    return window_has_reopened(goal->runtime);
  }
}

/* ---- Being interrupted ---- */

/* This comes between any two tasks, so the dearer clock is read only when the coarse one moves. */
static bool interrupt_is_due(struct goal *goal) {
  if (!goal->heeds_interrupt) return false;
  long tick = coarse_tick();
  if (tick == goal->early_tick) return false;
  if (irt_now() >= goal->interrupt_due) return true;
  goal->early_tick = tick;
  return false;
}

static irt_status heed_interrupt(struct goal *goal) {
  if (!interrupt_is_due(goal)) return IRT_OK;
  if (goal->interrupt_due != 0 && goal->runtime->interrupt(goal->runtime->interrupt_user))
    return irt_fail(IRT_INTERRUPTED, "%s", irt_status_text(IRT_INTERRUPTED));
  goal->interrupt_due = irt_now() + INTERRUPT_SECONDS;
  return IRT_OK;
}

void irt_set_interrupt(irt_runtime *runtime, irt_interrupt *interrupt, void *user) {
  runtime->interrupt = interrupt;
  runtime->interrupt_user = user;
}

/* ---- Being of use ---- */

/* A host task may print, and should find the line empty. */
static bool run_inbox(struct goal *goal) {
  if (goal->runtime->shows_progress && PEEK(goal->runtime->posted)) progress_erase(&goal->progress);
  return inbox_run_one(goal->runtime);
}

static bool help_host(struct goal *goal) {
  struct host_pool *pool = &goal->runtime->host;
  const struct job *takeable = PEEK(pool->takeable);
  /* A thread that runs a long kernel could not draw, but there may be no other to run it. */
  if (!takeable || (goal->runtime->shows_progress && !PEEK(pool->stillborn))) return false;
  job_warm(takeable);
  struct shift shift = {.only_short_jobs = goal->heeds_interrupt};
  struct job *job = host_take(pool, &shift);
  if (!job) return false;
  do {
    flow_perform(job, &shift);
  } while (!is_met(goal) && !PEEK(goal->runtime->posted) && !interrupt_is_due(goal) &&
           (job = host_take(pool, &shift)));
  if (job) host_leave(pool, &shift);
  return true;
}

/* What has work that only polling will see the end of. */
struct polling {
  bool accelerators, network;
};

/* True if a job ended. */
static bool poll_elsewhere(irt_runtime *runtime, struct polling *polling) {
  struct agenda agenda = {.runtime = runtime};
  struct courier *courier = runtime->courier;
  bool progress = courier && courier->poll(courier, &polling->network);
  for (unsigned i = 0; i < runtime->domain_count; i++) {
    if (!PEEK(runtime->domains[i]->in_flight)) continue;
    polling->accelerators = true;
    progress |= domain_poll(&agenda, runtime->domains[i]);
  }
  flow_run(&agenda);
  return progress;
}

/* ---- Sleeping ---- */

/* Asks to be woken, and returns the counter to leave afterwards, if any. */
static atomic_uint *watch(const struct goal *goal) {
  irt_runtime *runtime = goal->runtime;
  struct job *job = job_of_ticket(goal->job);
  if (job) {
    lock_take(&job->lock);
    if (ticket_pending(goal->job)) job->awaited = true;
    lock_drop(&job->lock);
    return NULL;
  }
  atomic_uint *watchers =
      goal->kind == ALL_FINISHED ? &runtime->synchronizing : &runtime->throttled;
  atomic_fetch_add(watchers, 1);
  return watchers;
}

static irt_status sleep_on(struct goal *goal, double seconds) {
  irt_runtime *runtime = goal->runtime;
  TRY(refuse_deadlock(runtime, job_of_ticket(goal->job)));
  unsigned heard = bell_listen(&runtime->bell);
  if (run_inbox(goal)) return IRT_OK;
  atomic_uint *watchers = watch(goal);
  if (!is_met(goal)) bell_wait(&runtime->bell, heard, seconds);
  if (watchers) atomic_fetch_sub(watchers, 1);
  return IRT_OK;
}

/* Another thread's submission could yet tie this wait to a lease. */
static double longest_sleep(const struct goal *goal) {
  const irt_runtime *runtime = goal->runtime;
  if (goal->heeds_interrupt) return INTERRUPT_SECONDS;
  return runtime->shows_progress || PEEK(runtime->lease_count) ? PROGRESS_SECONDS : BELL_FOR_EVER;
}

/* While every core has a kernel, a message is in no hurry, and each waking would interrupt one. */
static irt_status pause_for(struct goal *goal, double waited, struct polling polling) {
  bool core_to_spare = PEEK(goal->runtime->host.free_cores) > 0;
  if (core_to_spare && host_is_worth_spinning_for(&goal->runtime->host, waited))
    cpu_relax();
  else if (!polling.accelerators && !polling.network)
    return sleep_on(goal, longest_sleep(goal));
  else if (!polling.accelerators && !core_to_spare)
    return sleep_on(goal, COURIER_BUSY_SECONDS);
  else if (waited < POLLING_SECONDS && core_to_spare)
    sched_yield();
  else
    return sleep_on(goal, fmin(fmax(waited * NAP_SHARE, SHORTEST_NAP), LONGEST_NAP));
  return IRT_OK;
}

static irt_status work_towards(struct goal *goal) {
  for (double idle_since = 0; !is_met(goal);) {
    TRY(refuse_inherited(goal->runtime)); /* a host task may have forked */
    TRY(heed_interrupt(goal));
    if (goal->runtime->shows_progress) progress_update(&goal->progress, goal->runtime);
    struct polling polling = {0};
    if (run_inbox(goal) || poll_elsewhere(goal->runtime, &polling) || help_host(goal)) {
      idle_since = 0;
      continue;
    }
    double now = irt_now();
    if (idle_since == 0) idle_since = now;
    TRY(pause_for(goal, now - idle_since, polling));
  }
  return IRT_OK;
}

/* A rank cannot take back a step that the others have made. */
static irt_status pursue(struct goal *goal) {
  const irt_runtime *runtime = goal->runtime;
  goal->heeds_interrupt = runtime->interrupt && !goal->to_the_end && !runtime->courier;
  irt_status status = work_towards(goal);
  progress_erase(&goal->progress);
  return status;
}

/* ---- The waits ---- */

irt_status wait_until_finished(struct ticket job) {
  return pursue(
      &(struct goal){.kind = JOB_FINISHED, .runtime = job_of_ticket(job)->runtime, .job = job});
}

irt_status wait_to_the_end(struct ticket job) {
  return pursue(&(struct goal){.kind = JOB_FINISHED,
                               .runtime = job_of_ticket(job)->runtime,
                               .job = job,
                               .to_the_end = true});
}

irt_status wait_until_started(struct ticket job) {
  return pursue(
      &(struct goal){.kind = JOB_STARTED, .runtime = job_of_ticket(job)->runtime, .job = job});
}

irt_status wait_for_all(irt_runtime *runtime) {
  TRY(refuse_inherited(runtime));
  uint64_t submitted = atomic_load(&runtime->submitted);
  TRY(pursue(&(struct goal){.kind = ALL_FINISHED, .runtime = runtime}));
  atomic_store(&runtime->finished_through, submitted);
  return IRT_OK;
}

static bool window_is_full(irt_runtime *runtime) {
  if (PEEK(runtime->submitted) - PEEK(runtime->finished_seen) < WINDOW) return false;
  POKE(runtime->finished_seen, PEEK(runtime->finished));
  return unfinished_tasks(runtime) >= WINDOW;
}

irt_status wait_for_room_in_window(irt_runtime *runtime, size_t bytes) {
  TRY(refuse_inherited(runtime));
  bool full =
      window_is_full(runtime) || (bytes && PEEK(runtime->held_bytes) > PEEK(runtime->window_bytes));
  if (!full || is_holding_jobs_up(runtime)) return IRT_OK;
  irt_status status = pursue(&(struct goal){.kind = WINDOW_OPEN, .runtime = runtime});
  return status == IRT_DEADLOCK ? IRT_OK : status;
}

irt_status irt_drain(irt_runtime *runtime) {
  TRY(refuse_in_host_function("wait"));
  return wait_for_all(runtime);
}

irt_status irt_synchronize(irt_runtime *runtime) {
  TRY(irt_drain(runtime));
  return failures_raise(&runtime->failures);
}

size_t irt_poll(irt_runtime *runtime) {
  if (is_inherited(runtime)) return 0;
  if (refuse_in_host_function("poll") == IRT_OK) {
    poll_elsewhere(runtime, &(struct polling){0});
    while (inbox_run_one(runtime)) continue;
  }
  uint64_t unfinished = unfinished_tasks(runtime);
  return unfinished < WINDOW ? WINDOW - unfinished : 0;
}
