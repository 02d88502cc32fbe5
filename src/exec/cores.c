/* How the host's cores are shared out. */
#include "exec/host.h"

#include "base/fork.h"
#include "sched/predict.h"

/* A library's own threads spin for about this long after a call, on cores that other jobs need. */
static const float LIBRARY_SPIN_SECONDS = 25e-3F;

/* Longer than it takes to fill the window, after which a submitter helps. */
static const float USER_ABSENT_SECONDS = 10e-3F;

/* ---- Teams ---- */

/* On one core. Only calls of a library count, since only they make up for its threads' spinning. */
static float library_seconds(const struct job *job) {
  if (job->is.weight <= 1 || !job_variant(job)->traits.all_or_one) return 0;
  return predict_on_one_core(job);
}

/* A short job gets the team only after a stretch in which no job had company. A long one waits to
 * be alone, unless there is work for over half of the cores without its team. */
static unsigned all_or_one(const struct host_pool *pool, const struct job *job, unsigned rivals) {
  float stretch = rivals || pool->running ? 0 : pool->lone_seconds;
  if (stretch + library_seconds(job) < LIBRARY_SPIN_SECONDS) return 1;
  if (2 * (rivals + 1 + pool->running) > pool->cores) return 1;
  return pool->running ? 0 : pool->cores;
}

/* A job that can use a team takes its share of the free cores, once that is at least half of what
 * it would get if all were dealt anew. */
unsigned cores_for(const struct host_pool *pool, const struct job *job, unsigned rivals) {
  unsigned free_cores = PEEK(pool->free_cores);
  if (!free_cores || job->is.weight <= 1) return free_cores > 0;
  const irt_program_traits *traits = &job_variant(job)->traits;
  if (!traits->threaded) return 1;
  if (traits->all_or_one) return all_or_one(pool, job, rivals);
  if (2 * free_cores < pool->cores / (rivals + 1 + pool->running)) return 0;
  return (unsigned)max_size(1, free_cores / (rivals + 1));
}

/* ---- Leases ---- */

/* A waiting thread leaves host functions to the workers, since they may block. In a forked child it
 * leaves teams too: libgomp would wait for the threads that this one had in the parent. */
static bool is_for_workers(const struct shift *shift, const struct job *job) {
  return job->is.kind == JOB_CALL || (shift->only_short_jobs && job->is.may_be_long) ||
         (fork_depth && job->is.weight > 1);
}

bool cores_lease(struct host_pool *pool, struct shift *shift, struct job *job, unsigned rivals) {
  if (!shift->is_worker && is_for_workers(shift, job) && pool->spawned > pool->stillborn)
    return false;
  shift->cores = job->is.cores = cores_for(pool, job, rivals);
  if (!shift->cores) return false;
  shift->for_small_job = job->is.small;
  POKE(pool->free_cores, PEEK(pool->free_cores) - shift->cores);
  pool->lone_seconds = rivals || pool->running ? 0 : pool->lone_seconds + library_seconds(job);
  bool is_attended = !shift->is_worker || PEEK(pool->users->sleepers);
  pool->unattended_seconds = is_attended ? 0 : pool->unattended_seconds + job->is.predicted;
  pool->running++;
  pool->running_large += !job->is.small;
  return true;
}

void cores_give_back(struct host_pool *pool, struct shift *shift) {
  if (!shift->cores) return;
  POKE(pool->free_cores, PEEK(pool->free_cores) + shift->cores);
  pool->running--;
  pool->running_large -= !shift->for_small_job;
  pool->unattended_seconds += shift->unforeseen_seconds;
  shift->unforeseen_seconds = 0;
  shift->cores = 0;
}

/* With a thread more than there are cores, one would lose its core for far longer than a small job
 * takes. The other workers soon come back from such jobs, so none is left waiting. */
bool cores_keep_one_for_user(const struct host_pool *pool) {
  if (pool->cores == 1 || pool->running_large) return false;
  if (!pool->running && !pool->ready_count) return true;
  return !PEEK(pool->users->sleepers) &&
         pool->unattended_seconds < USER_ABSENT_SECONDS * (float)(pool->cores - 1);
}
