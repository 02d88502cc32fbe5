#include "task/job.h"

#include <stdlib.h>
#include <string.h>

/* Neighbouring regions mostly name the same few jobs. A duplicate further back only costs time. */
enum { EDGES_COMPARED = 8 };

enum { MOST_BYTES_KEPT = 32 * sizeof(struct edge) };

const struct cause job_started;

/* ---- The pool ---- */

static struct job *job_make(struct job_pool *pool, struct job_shard *shard) {
  struct job *job = aligned_alloc(CACHE_LINE, (sizeof *job / CACHE_LINE + 1) * CACHE_LINE);
  if (!job) return NULL;
  memset(job, 0, sizeof *job);
  job->runtime = pool->runtime;
  job->shard = shard;
  lock_take(&shard->lock);
  job->next_made = shard->made;
  shard->made = job;
  lock_drop(&shard->lock);
  return job;
}

/* Others have had the idle jobs, so the next two are fetched by stages. */
static struct job *take_idle(struct job_shard *shard) {
  struct job *job = shard->idle;
  if (!job && PEEK(shard->returned)) job = atomic_exchange(&shard->returned, NULL);
  if (!job) return NULL;
  const struct job *next = shard->idle = job->next;
  if (!next) return job;
  WARM_ITEMS(next->operands, next->operands.count);
  warm_to_write(next->edges.items);
  if (next->next) job_warm(next->next);
  return job;
}

static void give_back(struct job *job) {
  struct job_shard *shard = job->shard;
  if (pthread_equal(job->maker, pthread_self())) {
    lock_take(&shard->lock);
    job->next = shard->idle;
    shard->idle = job;
    lock_drop(&shard->lock);
  } else {
    job->next = PEEK(shard->returned);
    while (!atomic_compare_exchange_weak(&shard->returned, &job->next, job)) continue;
  }
}

struct job *job_new(struct job_pool *pool, enum job_kind kind) {
  struct job_shard *shard = &pool->shards[(scramble(pthread_self()) >> 32) % JOB_SHARDS];
  lock_take(&shard->lock);
  struct job *job = take_idle(shard);
  lock_drop(&shard->lock);
  if (!job) job = job_make(pool, shard);
  if (!job) return NULL;
  clear_small(&job->is, sizeof job->is);
  job->maker = pthread_self();
  job->is.kind = kind;
  job->is.head = job;
  job->operands.count = job->lineage.count = 0;
  job_set_generation(job, NOT_A_TASK | ++job->lives);
  POKE(job->refs, 1);
  POKE(job->verdict, NULL);
  POKE(job->chosen, NULL);
  return job;
}

/* Sooner or later every job would have served a task with a great many predecessors. */
#define TRIM(array)                                                                                \
  if ((array).capacity * sizeof *(array).items > MOST_BYTES_KEPT) {                                \
    free((array).items);                                                                           \
    (array).items = NULL;                                                                          \
    (array).capacity = 0;                                                                          \
  }

static void trim(struct job *job) {
  TRIM(job->edges)
  TRIM(job->lineage)
  TRIM(job->text)
}

void job_release(struct job *job) {
  /* The last holder need not count: no new reference can be had to a finished job. */
  if (atomic_load_explicit(&job->refs, memory_order_acquire) > 1 && !ref_drop(&job->refs)) return;
  POKE(job->refs, 0);
  if (job->is.head != job) job_release(job->is.head);
  if (job_cause(job)) cause_release(job_cause(job));
  trim(job);
  give_back(job);
}

void job_pool_destroy(struct job_pool *pool) {
  for (unsigned i = 0; i < JOB_SHARDS; i++) {
    for (struct job *job = pool->shards[i].made, *next; job; job = next) {
      next = job->next_made;
      if (PEEK(job->refs)) cause_release(job_cause(job));
      free(job->operands.items);
      free(job->edges.items);
      free(job->text.items);
      free(job->lineage.items);
      free(job);
    }
  }
}

/* ---- Edges ---- */

static struct edge *recent_edge(struct job *job, struct ticket earlier) {
  unsigned count = job->edges.count;
  for (unsigned i = count; i > job->is.first_edge && count - i < EDGES_COMPARED; i--)
    if (ticket_same(job->edges.items[i - 1].earlier, earlier)) return &job->edges.items[i - 1];
  return NULL;
}

static irt_status edge_to(struct job *job, struct ticket earlier, struct edge **edge) {
  *edge = recent_edge(job, earlier);
  if (*edge) return IRT_OK;
  TRY(ARRAY_RESERVE(job->edges, 1));
  *edge = &ARRAY_APPEND(job->edges);
  **edge = (struct edge){.earlier = earlier, .later = job};
  return IRT_OK;
}

static bool retain_if_pending(struct ticket ticket) {
  struct job *job = job_of_ticket(ticket);
  lock_take(&job->lock);
  bool pending = ticket_pending(ticket);
  if (pending) job_retain(job);
  lock_drop(&job->lock);
  return pending;
}

irt_status job_follow_pending(struct job *job, struct ticket earlier, bool carries_failure) {
  if (earlier.slot == &job->slot) return IRT_OK;
  struct edge *edge;
  TRY(edge_to(job, earlier, &edge));
  if (carries_failure && !edge->carries_failure) edge->carries_failure = retain_if_pending(earlier);
  return IRT_OK;
}

irt_status job_depend(struct job *job, struct ticket earlier) {
  struct edge *edge;
  TRY(edge_to(job, earlier, &edge));
  if (!edge->carries_failure) job_retain(job_of_ticket(earlier));
  edge->carries_failure = true;
  return IRT_OK;
}

irt_status job_note_lineage(struct job *job, struct ticket earlier) {
  if (!earlier.slot || earlier.generation & NOT_A_TASK) return IRT_OK;
  unsigned count = job->lineage.count;
  for (unsigned i = count; i > 0 && count - i < EDGES_COMPARED; i--)
    if (job->lineage.items[i - 1] == earlier.generation) return IRT_OK;
  TRY(ARRAY_RESERVE(job->lineage, 1));
  ARRAY_APPEND(job->lineage) = earlier.generation;
  return IRT_OK;
}

void job_drop_edges(struct job *job) {
  for (unsigned i = 0; i < job->edges.count; i++)
    if (job->edges.items[i].carries_failure)
      job_release(job_of_ticket(job->edges.items[i].earlier));
  job->edges.count = 0;
}

void job_prune_edges(struct job *job) {
  unsigned kept = 0;
  for (unsigned i = 0; i < job->edges.count; i++) {
    const struct edge *edge = &job->edges.items[i];
    if (!edge->carries_failure && !edge->spot.stream) continue;
    if (kept != i) job->edges.items[kept] = *edge;
    kept++;
  }
  job->edges.count = kept;
}

/* ---- Outcome ---- */

static bool replace_verdict(struct job *job, const struct cause *old, const struct cause *fresh) {
  struct cause *expected = (struct cause *)old;
  return atomic_compare_exchange_strong(&job->verdict, &expected, (struct cause *)fresh);
}

bool job_try_start(struct job *job) { return replace_verdict(job, NULL, &job_started); }

bool job_try_cancel(struct job *job, struct cause *cause) {
  if (replace_verdict(job, NULL, cause_retain(cause))) return true;
  cause_release(cause);
  return false;
}

void job_fail(struct job *job, struct cause *cause) {
  cause_retain(cause);
  if (!replace_verdict(job, NULL, cause) && !replace_verdict(job, &job_started, cause))
    cause_release(cause);
}

__attribute__((cold, noinline)) static void inherit(struct job *job, const struct job *failed) {
  if (failed->is.kind == JOB_TRANSFER && job_cause(failed)->status == IRT_DEVICE_LOST &&
      job->is.kind != JOB_TRANSFER && !job->is.has_claimed)
    job->is.misses_input = true;
  else
    job_fail(job, job_cause(failed));
}

bool job_inherit_failure(struct job *job) {
  for (unsigned i = 0; i < job->edges.count; i++) {
    const struct edge *edge = &job->edges.items[i];
    const struct job *earlier = job_of_ticket(edge->earlier);
    if (edge->carries_failure && job_cause(earlier)) inherit(job, earlier);
  }
  return job_cause(job) != NULL;
}
