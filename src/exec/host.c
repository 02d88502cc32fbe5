/* Getting ready jobs to the threads that run them. */
#include "exec/host.h"

#include <limits.h>

enum { BACKLOG_FOR_A_CORE = 8, FEW_CORES = 4 };

/* ---- The queue; all under the lock ---- */

/* Jobs mostly come in their order, and then the heap is a list that costs nothing to pop. */
static void queue(struct host_pool *pool, struct job *job) {
  heap_push_near(&pool->ready, &job->is.item, pool->latest ? &pool->latest->is.item : NULL);
  pool->latest = job;
  pool->ready_count++;
}

static struct job *lease_first(struct host_pool *pool, struct shift *shift) {
  struct job *first = job_of_item(pool->ready.top);
  if (!first) return NULL;
  job_warm(first);
  if (!cores_lease(pool, shift, first, pool->ready_count - 1)) return NULL;
  heap_pop(&pool->ready);
  pool->ready_count--;
  if (first == pool->latest) pool->latest = NULL;
  return first;
}

static struct job *choose(struct host_pool *pool, struct shift *shift) {
  struct job *kept = take_kept(shift);
  if (kept && kept->is.item.priority >= PEEK(pool->top_priority) &&
      cores_lease(pool, shift, kept, pool->ready_count))
    return kept;
  if (kept) queue(pool, kept);
  return lease_first(pool, shift);
}

/* ---- Idle workers. Each spins on a word of its own, so that a job stirs only one ---- */

static void make_idle(struct host_pool *pool, struct shift *shift) {
  if (pool->awake == pool->cores && cores_keep_one_for_user(pool)) return;
  POKE(shift->idle, true);
  shift->next_idle = pool->idle;
  pool->idle = shift;
  pool->idle_count++;
}

/* Hands out jobs, and dismisses those whose spinning would take a core from a kernel. */
static void serve_idle(struct host_pool *pool) {
  for (struct shift *shift; (shift = pool->idle); pool->idle_count--) {
    if (pool->ready_count) warm_to_write(shift);
    struct job *job = lease_first(pool, shift);
    if (!job && pool->idle_count <= PEEK(pool->free_cores)) return;
    pool->idle = shift->next_idle;
    shift->kept = job;
    atomic_store_explicit(&shift->idle, false, memory_order_release);
  }
}

void host_withdraw(struct host_pool *pool, struct shift *shift) {
  lock_take(&pool->lock);
  struct shift **link = &pool->idle;
  while (*link && *link != shift) link = &(*link)->next_idle;
  if (*link) {
    *link = shift->next_idle;
    pool->idle_count--;
    POKE(shift->idle, false);
  }
  lock_drop(&pool->lock);
}

/* ---- Visits to the pool ---- */

static bool needs_another_worker(const struct host_pool *pool, const struct job *first) {
  if (pool->searching) return false; /* when it takes a job, it wakes the next */
  return pool->awake + 1 != pool->cores || !first->is.small || !cores_keep_one_for_user(pool);
}

static void publish_and_unlock(struct host_pool *pool) {
  serve_idle(pool);
  struct job *first = job_of_item(pool->ready.top);
  bool takeable = first && cores_for(pool, first, pool->ready_count - 1);
  POKE(pool->takeable, takeable ? first : NULL);
  POKE(pool->backlogged, takeable && pool->ready_count > BACKLOG_FOR_A_CORE * pool->cores);
  POKE(pool->top_priority, first ? first->is.item.priority : INT_MIN);
  if (!first && !pool->running) pool->unattended_seconds = 0;
  if (takeable && needs_another_worker(pool, first))
    workers_rouse_and_unlock(pool);
  else
    lock_drop(&pool->lock);
}

static void lock_pool(struct host_pool *pool) {
  lock_take(&pool->lock);
  warm_to_write(&pool->ready);
  warm_to_write(&pool->takeable);
}

void host_push(struct host_pool *pool, struct job *job) {
  lock_pool(pool);
  queue(pool, job);
  publish_and_unlock(pool);
}

/* One small job can follow another on the same lease, which leaves the pool as it is. */
static bool may_keep_lease(const struct host_pool *pool, const struct shift *shift) {
  const struct job *kept = shift->kept;
  return kept && kept->is.small && shift->cores && shift->for_small_job && !PEEK(pool->takeable) &&
         kept->is.item.priority >= PEEK(pool->top_priority);
}

struct job *host_take(struct host_pool *pool, struct shift *shift) {
  if (may_keep_lease(pool, shift)) {
    shift->kept->is.cores = 1;
    return take_kept(shift);
  }
  if (shift->is_worker && !shift->kept && pool->cores > FEW_CORES)
    lock_take_patiently(&pool->lock); /* those who bring jobs go first */
  else
    lock_pool(pool);
  cores_give_back(pool, shift);
  struct job *job = choose(pool, shift);
  pool->searching -= shift->searching;
  shift->searching = false;
  if (!job && shift->is_worker) make_idle(pool, shift);
  publish_and_unlock(pool);
  return job;
}

void host_leave(struct host_pool *pool, struct shift *shift) {
  lock_pool(pool);
  cores_give_back(pool, shift);
  if (shift->kept) queue(pool, take_kept(shift));
  publish_and_unlock(pool);
}
