/* The threads of the host's pool. */
#include "base/thread.h"
#include "exec/flow.h"

#include <limits.h>
#include <stdlib.h>

static bool is_idle(const struct shift *shift) {
  return atomic_load_explicit(&shift->idle, memory_order_acquire);
}

/* The job that the worker was given while idle, if any. */
static struct job *spin_for_job(struct host_pool *pool, struct shift *shift) {
  double start = irt_now();
  while (is_idle(shift) && host_is_worth_spinning_for(pool, irt_now() - start)) cpu_relax();
  if (is_idle(shift)) host_withdraw(pool, shift);
  return take_kept(shift);
}

/* False when the pool stops. */
static bool sleep_for_job(struct host_pool *pool, struct shift *shift) {
  lock_take(&pool->lock);
  bool stopping = pool->stopping;
  bool sleeps = shift->searching = !stopping && !PEEK(pool->takeable);
  pool->awake -= sleeps;
  lock_drop(&pool->lock);
  while (sleeps && sem_wait(&pool->wake) != 0) continue;
  return !stopping;
}

static void *work(void *argument) {
  struct host_pool *pool = argument;
  struct shift shift = {.is_worker = true, .searching = true};
  do {
    for (struct job *job; (job = host_take(pool, &shift)) || (job = spin_for_job(pool, &shift));)
      flow_perform(job, &shift);
  } while (sleep_for_job(pool, &shift));
  return NULL;
}

static unsigned count_sleeping(const struct host_pool *pool) {
  return pool->spawned - pool->stillborn - pool->awake;
}

static void spawn(struct host_pool *pool, struct worker *worker) {
  worker->running = thread_start(&worker->thread, "iris worker", work, pool) == IRT_OK;
  if (worker->running) return;
  lock_take(&pool->lock);
  pool->searching--;
  pool->awake--;
  pool->stillborn++;
  lock_drop(&pool->lock);
}

void workers_rouse_and_unlock(struct host_pool *pool) {
  bool wakes = count_sleeping(pool) > 0;
  struct worker *fresh =
      !wakes && pool->spawned < pool->cores ? &pool->workers[pool->spawned++] : NULL;
  pool->searching += wakes || fresh;
  pool->awake += wakes || fresh;
  lock_drop(&pool->lock);
  if (wakes) sem_post(&pool->wake);
  if (fresh) spawn(pool, fresh);
}

irt_status workers_init(struct host_pool *pool, unsigned cores, const struct bell *users) {
  pool->cores = cores;
  pool->free_cores = cores;
  pool->top_priority = INT_MIN;
  pool->users = users;
  pool->workers = calloc(cores, sizeof *pool->workers);
  if (!pool->workers) return out_of_memory();
  sem_init(&pool->wake, 0, 0);
  return IRT_OK;
}

/* A worker comes after the one that started it, so joining in order finds each one's thread. */
void workers_destroy(struct host_pool *pool) {
  if (!pool->workers) return;
  lock_take(&pool->lock);
  pool->stopping = true;
  unsigned sleeping = count_sleeping(pool);
  lock_drop(&pool->lock);
  while (sleeping-- > 0) sem_post(&pool->wake);
  for (unsigned i = 0; i < pool->cores; i++)
    if (pool->workers[i].running) pthread_join(pool->workers[i].thread, NULL);
  sem_destroy(&pool->wake);
  free(pool->workers);
}
