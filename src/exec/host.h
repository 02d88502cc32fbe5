/* The host device: a pool of cores, a queue of ready jobs, and the workers that run them. */
#ifndef IRT_HOST_H
#define IRT_HOST_H

#include "base/bell.h"
#include "task/job.h"

#include <semaphore.h>

struct worker {
  pthread_t thread;
  bool running;
};

/* What a thread has of the pool between two visits to it. While a worker is idle its shift belongs
 * to the pool, and whoever clears `idle` may have left it a job in `kept`, with cores. */
struct shift {
  alignas(CACHE_LINE) atomic_bool idle;
  struct shift *next_idle;
  struct job *kept; /* a job that it made ready, and would like to run itself */
  unsigned cores;
  float unforeseen_seconds; /* in jobs that were taken for small, and were not */
  bool for_small_job;       /* it leased the cores */
  bool is_worker;
  bool only_short_jobs; /* it is a waiter that must stay interruptible */
  bool searching;
};

static inline struct job *take_kept(struct shift *shift) {
  struct job *kept = shift->kept;
  shift->kept = NULL;
  return kept;
}

/* `lock` is a leaf, and guards all the plain fields. The atomic ones are written under it. */
struct host_pool {
  alignas(CACHE_LINE) struct lock lock; /* apart, since those who wait for it keep reading it */

  alignas(CACHE_LINE) bool stopping;
  unsigned ready_count;
  struct heap ready;
  struct job *latest; /* to be queued, while it is */
  struct shift *idle; /* workers that spin, the latest first */
  unsigned idle_count;
  unsigned running;         /* jobs that hold cores */
  unsigned running_large;   /* those of them that are not small */
  unsigned searching;       /* workers that were woken, and have yet to look */
  unsigned awake;           /* workers */
  float lone_seconds;       /* in libraries, since two jobs last ran or were ready together */
  float unattended_seconds; /* given to workers since a user's thread waited, or all was done */

  alignas(CACHE_LINE) _Atomic(struct job *) takeable; /* the first ready job, if it could start */
  atomic_bool backlogged;                             /* it could, and plenty more are ready */
  atomic_int top_priority;
  atomic_uint free_cores;

  alignas(CACHE_LINE) unsigned cores;
  unsigned spawned;
  atomic_uint stillborn;
  struct worker *workers;
  const struct bell *users; /* on which their threads sleep */
  sem_t wake;
};

/* Sleeping and being woken takes about 50 us. While jobs run, their successors are near, and one
 * thread that is late for them would make the others wait long enough to fall asleep in turn. */
static inline bool host_is_worth_spinning_for(const struct host_pool *pool, double waited) {
  return waited < 50e-6 || (waited < 250e-6 && PEEK(pool->free_cores) < pool->cores);
}

/* ---- exec/host.c ---- */

void host_push(struct host_pool *pool, struct job *job);

/* Gives back what the shift has, and leases cores for the next job if there is one. A worker that
 * gets none may be left idle. */
struct job *host_take(struct host_pool *pool, struct shift *shift);

/* Only gives back. */
void host_leave(struct host_pool *pool, struct shift *shift);

/* Ends a worker's idleness, unless it has just been given a job. */
void host_withdraw(struct host_pool *pool, struct shift *shift);

/* ---- exec/cores.c; needs the lock ---- */

/* How many a job gets when `rivals` others are ready; 0 if it must wait. */
unsigned cores_for(const struct host_pool *pool, const struct job *job, unsigned rivals);

/* False if the job must wait, or is not for this thread. */
bool cores_lease(struct host_pool *pool, struct shift *shift, struct job *job, unsigned rivals);
void cores_give_back(struct host_pool *pool, struct shift *shift);

/* Whether the last worker should sleep, and leave its core to the user's thread. */
bool cores_keep_one_for_user(const struct host_pool *pool);

/* ---- exec/workers.c ---- */

irt_status workers_init(struct host_pool *pool, unsigned cores, const struct bell *users);

/* No job may be left. */
void workers_destroy(struct host_pool *pool);

/* Makes one more worker look for a job, if there is one more. Either way it drops the lock. */
void workers_rouse_and_unlock(struct host_pool *pool);

#endif
