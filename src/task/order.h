/* Infers dependencies from access modes. Each region of a buffer remembers its latest writer and
 * the readers, or commuting updates, since. */
#ifndef IRT_ORDER_H
#define IRT_ORDER_H

#include "task/job.h"

extern const struct cell_type order_cell_type;

/* A task's jobs, linked by `next`, and what ordering them made. */
struct ordering {
  struct job *head, *tail;
  struct ticket ticket; /* what later tasks follow */
  struct job_pool *pool;
  uint64_t finished_through; /* tasks up to this number need not be looked at */
  /* Whether an edge that the buffer's data does not call for could lead to a held lease. */
  bool (*risks_deadlock)(irt_runtime *runtime, const struct buffer *buffer);
  bool traced;       /* the head's lineage is wanted */
  struct job *joins; /* linked by `next`; the caller starts them, even after a failure */
};

/* Makes the head follow earlier jobs that conflict with any of the task's accesses, and later ones
 * follow the ticket. A failure leaves no trace of the task. */
irt_status order_task(struct ordering *ordering);

/* For a job with commuting accesses that waits for nothing else: makes it follow those that reached
 * this point before it, on the same data. */
irt_status order_take_turn(struct job *job);

/* About the number of the first unfinished task that uses `box`. */
uint64_t order_next_use(struct buffer *buffer, const struct box *box);

/* Copies one element if no unfinished job is in the way and the host has it. Otherwise sets
 * `around` to the largest box whose elements have the same jobs in the way. */
irt_status order_try_element(struct buffer *buffer, const struct box *element, irt_mode mode,
                             void *value, struct box *around, bool *copied);

#endif
