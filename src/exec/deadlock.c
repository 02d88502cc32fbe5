/* A thread that waits for what its own lease holds up would wait for ever. */
#include "exec/wait.h"

#include <stdlib.h>

struct search {
  ARRAY_OF(struct job *) unvisited;
  uint64_t stamp;
  const struct job *target;
  bool found;
};

static struct job *lease_at(struct link *link) {
  return CONTAINER_OF(link, struct job, lease.link);
}

static bool is_mine(const struct job *lease) {
  return pthread_equal(lease->lease.holder, pthread_self());
}

bool holds_a_lease(irt_runtime *runtime) {
  if (!PEEK(runtime->lease_count)) return false;
  bool holds = false;
  lock_take(&runtime->lock);
  LIST_EACH (link, &runtime->leases)
    if ((holds = is_mine(lease_at(link)))) break;
  lock_drop(&runtime->lock);
  return holds;
}

/* Without memory the search is cut short, and can only miss a deadlock. */
static void add(struct search *search, struct job *job) {
  if (atomic_exchange(&job->visit, search->stamp) == search->stamp) return;
  if (ARRAY_RESERVE(search->unvisited, 1) == IRT_OK) ARRAY_APPEND(search->unvisited) = job;
}

/* What a lease holds up has not been placed, so it waits for its predecessors to be enqueued. */
static void visit(struct search *search, struct job *job) {
  lock_take(&job->lock);
  for (const struct edge *edge = job->on_enqueue; edge; edge = edge->next) {
    struct job *later = edge->later;
    search->found |= search->target ? later == search->target : later->is.kind != JOB_LEASE;
    add(search, later);
  }
  lock_drop(&job->lock);
}

irt_status refuse_deadlock(irt_runtime *runtime, const struct job *job) {
  if (!PEEK(runtime->lease_count)) return IRT_OK;
  struct search search = {.stamp = TALLY(runtime->searches, 1) + 1, .target = job};
  lock_take(&runtime->lock);
  LIST_EACH (link, &runtime->leases)
    if (is_mine(lease_at(link))) add(&search, lease_at(link));
  lock_drop(&runtime->lock);
  while (search.unvisited.count && !search.found)
    visit(&search, search.unvisited.items[--search.unvisited.count]);
  free((void *)search.unvisited.items);
  if (!search.found) return IRT_OK;
  return irt_fail(IRT_DEADLOCK, "this would wait for ever: the data is acquired; release it first");
}
