/* An accelerator is fed far enough ahead to stay busy, and no further: what waits here is taken by
 * priority, holds no memory, and can still be cancelled. */
#include "exec/domain.h"

enum { ALWAYS_ADMITTED = 8, MOST_ADMITTED = 512 };
static const double SECONDS_AHEAD = 2e-3;

static bool has_room(const struct gate *gate) {
  unsigned admitted = PEEK(gate->admitted);
  return admitted < ALWAYS_ADMITTED || (admitted < MOST_ADMITTED && gate->seconds < SECONDS_AHEAD);
}

static void count_in(struct gate *gate, struct job *job) {
  job->is.admitted = true;
  POKE(gate->admitted, PEEK(gate->admitted) + 1);
  gate->seconds += job->is.predicted;
}

static void count_out(struct gate *gate, struct job *job) {
  job->is.admitted = false;
  POKE(gate->admitted, PEEK(gate->admitted) - 1);
  gate->seconds -= job->is.predicted;
}

static void hold_back(struct gate *gate, struct job *job) {
  heap_push(&gate->backlog, &job->is.item);
  POKE(gate->backed_up, true);
}

/* One at a time: each lets the next in once it has found memory. */
static void let_one_in(struct agenda *agenda, struct gate *gate) {
  if (!gate->backlog.top || !has_room(gate)) return;
  struct job *job = job_of_item(heap_pop(&gate->backlog));
  POKE(gate->backed_up, gate->backlog.top != NULL);
  count_in(gate, job);
  agenda_add(agenda, job);
}

/* A library's call takes longer to enqueue than to submit. While the device has work, it is left to
 * the poller, and the submitter goes on. */
static bool is_for_poller(const struct gate *gate, const struct job *job) {
  return PEEK(gate->admitted) >= ALWAYS_ADMITTED && job->is.kernel &&
         job_variant(job)->version->form == IRT_FORM_CALLS;
}

bool gate_admit(struct job *job) {
  struct gate *gate = &job->is.domain->gate;
  lock_take(&gate->lock);
  bool admitted = !gate->backlog.top && has_room(gate) && !is_for_poller(gate, job);
  if (admitted)
    count_in(gate, job);
  else
    hold_back(gate, job);
  lock_drop(&gate->lock);
  return admitted;
}

void gate_admit_next(struct agenda *agenda, struct domain *domain) {
  if (!PEEK(domain->gate.backed_up)) return;
  lock_take(&domain->gate.lock);
  let_one_in(agenda, &domain->gate);
  lock_drop(&domain->gate.lock);
}

void gate_leave(struct agenda *agenda, struct job *job) {
  struct gate *gate = &job->is.domain->gate;
  lock_take(&gate->lock);
  count_out(gate, job);
  let_one_in(agenda, gate);
  lock_drop(&gate->lock);
}

void gate_turn_back(struct job *job) {
  struct domain *domain = job->is.domain;
  lock_take(&domain->gate.lock);
  count_out(&domain->gate, job);
  hold_back(&domain->gate, job);
  bool stalled = !PEEK(domain->gate.admitted);
  lock_drop(&domain->gate.lock);
  if (stalled) domain_hurry(domain);
}
