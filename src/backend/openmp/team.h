/* Gives a library's threads the cores that a task has leased. */
#ifndef IRT_OPENMP_TEAM_H
#define IRT_OPENMP_TEAM_H

#include "base/base.h"

#include <pthread.h>

typedef struct thread_count {
  int (*get)(void);
  void (*set)(int threads);
} thread_count;

/* A library whose count belongs to the whole process. `mutex` is a leaf. */
typedef struct shared_pool {
  struct shared_pool *next;
  thread_count count;
  pthread_mutex_t mutex;
  unsigned callers;
  int idle_threads; /* the application's setting, while there are callers */
} shared_pool;

typedef struct host_team {
  thread_count count; /* NULLs if the library has no threads that can be sized */
  shared_pool *pool;  /* NULL if the count belongs to the calling thread, as OpenMP's does */
} host_team;

/* It may add to `pools`, so calls with one list must not overlap. */
irt_status team_find(host_team *team, void *library, shared_pool **pools);
void team_free_pools(shared_pool *pools);

/* Round a call, if the team has a count. The first returns what the second takes as `before`. */
int team_enter(const host_team *team, int threads);
void team_leave(const host_team *team, int threads, int before);

#endif
