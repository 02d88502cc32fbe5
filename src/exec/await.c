/* Waiting for predecessors, and telling successors. */
#include "exec/domain.h"
#include "exec/flow.h"

/* Keeps a job's count of blockers above zero while its edges are still being linked. */
enum { LINKING = 1 << 30 };

static struct edge *put_before(struct edge *list, struct edge *edge) {
  edge->next = list;
  return edge;
}

/* An earlier job's domain is settled by now: it is enqueued, or a transfer. */
static bool must_finish(const struct job *earlier, const struct job *later, enum until until) {
  if (until == UNTIL_ORDERABLE) return !later->is.domain || earlier->is.domain != later->is.domain;
  return until == UNTIL_FINISHED;
}

/* True if the edge went into a list. */
static bool wait_on(struct edge *edge, enum until until) {
  struct job *earlier = job_of_ticket(edge->earlier);
  struct domain *hurried = NULL;
  lock_take(&earlier->lock);
  bool waits = ticket_pending(edge->earlier);
  if (waits && must_finish(earlier, edge->later, until)) {
    earlier->on_finish = put_before(earlier->on_finish, edge);
    if (!earlier->wanted && earlier->is.domain) {
      earlier->wanted = true;
      hurried = earlier->is.domain;
      TALLY(hurried->wanted, 1);
    }
  } else if (waits && earlier->enqueued) {
    edge->spot = earlier->is.spot;
    waits = false;
  } else if (waits) {
    atomic_store_explicit(&earlier->on_enqueue, put_before(PEEK(earlier->on_enqueue), edge),
                          memory_order_release);
  }
  lock_drop(&earlier->lock);
  if (hurried) domain_hurry(hurried);
  return waits;
}

static bool is_settled(const struct edge *edge, enum until until) {
  if (!ticket_pending(edge->earlier)) return true;
  return until == UNTIL_ORDERABLE && edge->spot.stream &&
         edge->spot.stream->domain == edge->later->is.domain;
}

bool await_edges(struct job *job, enum until until) {
  unsigned linked = 0;
  POKE(job->blockers, LINKING);
  for (unsigned i = job->is.first_edge; i < job->edges.count; i++)
    if (!is_settled(&job->edges.items[i], until)) linked += wait_on(&job->edges.items[i], until);
  return !linked || atomic_fetch_sub(&job->blockers, LINKING - linked) == LINKING - linked;
}

/* An edge may move as soon as its job has been told. */
static void release_edges(struct agenda *agenda, struct edge *edge, const struct spot *spot) {
  while (edge) {
    struct edge *next = edge->next;
    struct job *later = edge->later;
    warm_to_read(next);
    if (spot) edge->spot = *spot;
    if (ref_drop(&later->blockers)) {
      job_warm(later);
      agenda_add(agenda, later);
    }
    edge = next;
  }
}

void announce_enqueued(struct agenda *agenda, struct job *job) {
  lock_take(&job->lock);
  job->enqueued = true;
  struct edge *waiting = PEEK(job->on_enqueue);
  POKE(job->on_enqueue, NULL);
  lock_drop(&job->lock);
  release_edges(agenda, waiting, &job->is.spot);
}

void announce_finished(struct agenda *agenda, struct job *job) {
  lock_take(&job->lock);
  job_set_generation(job, 0);
  struct edge *on_enqueue = PEEK(job->on_enqueue);
  struct edge *on_finish = job->on_finish;
  bool wanted = job->wanted;
  bool awaited = job->awaited;
  POKE(job->on_enqueue, NULL);
  job->on_finish = NULL;
  job->enqueued = job->wanted = job->awaited = false;
  lock_drop(&job->lock);
  if (wanted) atomic_fetch_sub(&job->is.domain->wanted, 1);
  release_edges(agenda, on_enqueue, NULL);
  release_edges(agenda, on_finish, NULL);
  if (awaited) bell_ring(&agenda->runtime->bell);
}
