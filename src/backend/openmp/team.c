#include "backend/openmp/team.h"

#include "base/library.h"

#include <dlfcn.h>
#include <stdlib.h>

static bool find_count(void *library, const char *get, const char *set, thread_count *count) {
  thread_count found;
  if (library_bind(library, (const char *const[]){get, set}, 2, &found)) return false;
  *count = found;
  /* Idle threads run their library's code long after the kernel is discarded. */
  void *kept = library_open(library_path((const void *)found.set));
  if (kept) dlclose(kept);
  return true;
}

static bool has_openblas_pthreads(void *library) {
  enum { PTHREADS = 1 };
  int (*threading)(void) = (int (*)(void))dlsym(library, "openblas_get_parallel");
  return threading && threading() == PTHREADS;
}

static irt_status join_pool(host_team *team, shared_pool **pools) {
  for (team->pool = *pools; team->pool; team->pool = team->pool->next)
    if (team->pool->count.set == team->count.set) return IRT_OK;
  team->pool = malloc(sizeof *team->pool);
  if (!team->pool) return out_of_memory();
  *team->pool = (shared_pool){*pools, team->count, .mutex = PTHREAD_MUTEX_INITIALIZER};
  *pools = team->pool;
  return IRT_OK;
}

irt_status team_find(host_team *team, void *library, shared_pool **pools) {
  *team = (host_team){0};
  if (has_openblas_pthreads(library) &&
      find_count(library, "openblas_get_num_threads", "openblas_set_num_threads", &team->count))
    return join_pool(team, pools);
  find_count(library, "omp_get_max_threads", "omp_set_num_threads", &team->count);
  return IRT_OK;
}

void team_free_pools(shared_pool *pools) {
  for (shared_pool *next; pools; pools = next) {
    next = pools->next;
    free(pools);
  }
}

/* A caller with several cores has them all. Only brief kernels, which lease none and are too small
 * to be shared out, can be in the library beside it. */
static void enter_pool(shared_pool *pool, int threads) {
  pthread_mutex_lock(&pool->mutex);
  bool is_first = pool->callers++ == 0;
  if (is_first) pool->idle_threads = pool->count.get();
  if (is_first || threads > 1) pool->count.set(threads);
  pthread_mutex_unlock(&pool->mutex);
}

static void leave_pool(shared_pool *pool, int threads) {
  pthread_mutex_lock(&pool->mutex);
  if (--pool->callers == 0)
    pool->count.set(pool->idle_threads);
  else if (threads > 1)
    pool->count.set(1);
  pthread_mutex_unlock(&pool->mutex);
}

int team_enter(const host_team *team, int threads) {
  if (team->pool) {
    enter_pool(team->pool, threads);
    return threads;
  }
  int before = team->count.get();
  if (before != threads) team->count.set(threads);
  return before;
}

/* The calling thread may be the application's. */
void team_leave(const host_team *team, int threads, int before) {
  if (team->pool) leave_pool(team->pool, threads);
  if (before != threads) team->count.set(before);
}
