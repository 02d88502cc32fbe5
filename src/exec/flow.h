/* The life of a job. There is no scheduler thread: whichever thread removes a job's last obstacle
 * carries it on to the next. */
#ifndef IRT_FLOW_H
#define IRT_FLOW_H

#include "exec/engine.h"

/* The jobs that one thread has yet to carry on. They wait here so that nothing recurses. */
struct agenda {
  irt_runtime *runtime;
  struct heap jobs;
  struct shift *shift; /* if the thread is working for the host's pool */
};

static inline void agenda_add(struct agenda *agenda, struct job *job) {
  heap_push(&agenda->jobs, &job->is.item);
}

/* Carries jobs on until the agenda is empty. No lock may be held. */
void flow_run(struct agenda *agenda);

/* The same, for one job and all that follows from it. */
void flow_resume(struct job *job);

/* Runs a ready job on this thread, and what follows from it. `shift` may be NULL. */
void flow_perform(struct job *job, struct shift *shift);

/* Fails the job with irt_last_error, saying which job it was. */
void flow_fail(struct job *job, irt_status status);

/* ---- exec/abandon.c ---- */

/* Cancels the job, unless it only moves or releases data. */
void abandon_job(struct job *job);

static inline void heed_abandonment(struct job *job) {
  if (PEEK(job->runtime->abandonment)) abandon_job(job);
}

/* ---- exec/await.c ---- */

enum until {
  UNTIL_ENQUEUED,
  UNTIL_ORDERABLE, /* enqueued in the job's own domain, or finished */
  UNTIL_FINISHED
};

/* True if the job's predecessors are that far already. Otherwise the job goes on the agenda of
 * the thread that brings the last one there, and the caller must leave it alone. */
bool await_edges(struct job *job, enum until until);

void announce_enqueued(struct agenda *agenda, struct job *job);
void announce_finished(struct agenda *agenda, struct job *job);

/* ---- exec/finish.c ---- */

/* Lets go of all that the job holds, and tells those who wait. */
void finish(struct agenda *agenda, struct job *job);

/* Its two halves. */
void finish_for_successors(struct agenda *agenda, struct job *job);
void finish_for_runtime(struct job *job);

/* For a job that was handed from one thread to another. */
void warm_for_finish(const struct job *job);

/* Lets go of the views, replicas, kernel and edges. */
void release_holdings(struct job *job);

/* ---- exec/bind.c ---- */

/* Gives the job replicas and plans the transfers that make them current. False if it waits for
 * memory, and the caller must leave it alone. */
bool bind_memory(struct agenda *agenda, struct job *job);

/* Records the writes of a job that `must_claim`, just before it starts. It may gain edges. */
irt_status bind_claim(struct job *job);

#endif
