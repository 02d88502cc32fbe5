/* Which replicas are current, and what must be copied to use one. This decides and never does:
 * copies are handed to a planner, and no stream or thread is known here.
 *
 * A change is recorded when its job is bound to memory, before the job runs, with the job's ticket
 * beside it. Boxes are never empty. */
#ifndef IRT_COHERENCE_H
#define IRT_COHERENCE_H

#include "base/ticket.h"
#include "memory/buffer.h"

struct transfer {
  struct replica *to;
  struct replica *from; /* NULL for the buffer's initial value */
  struct box box;
};

/* Its functions are called under the buffer's state lock. */
struct planner {
  /* Arranges a transfer that starts once `after` has succeeded. */
  irt_status (*transfer)(struct planner *planner, const struct transfer *transfer,
                         struct ticket after, struct ticket *done);
  /* The job being bound must follow pending work, and fail with it if it `needs_data` of it. */
  irt_status (*follow)(struct planner *planner, struct ticket ticket, bool needs_data);
  struct ticket job;
  irt_device_set device; /* the job's, if it runs on one */
  bool ends_first;       /* the job finishes before any that is ordered after it is bound */
  struct cause *poison;  /* a reference to what made a read fail */

  /* While the job might have to be bound again, a write must not make the buffer forget what that
   * would need. It is then only noted here, and the caller repeats it once the job is sure. */
  bool is_tentative, owes_write;
};

irt_status coherence_init(struct buffer *buffer);

/* Drops every replica. */
void coherence_clear(struct buffer *buffer);

/* A replica on `node` in which `view` is dense, or to the home if `in_place` allows
 * any pitch on the host. The view starts there at a multiple of `alignment`, unless that is 0. It
 * allocates if there is none. The caller gets a reference unless it is
 * the home, which outlasts the work of every job that is ordered on its buffer. */
irt_status coherence_reserve(const irt_dmem *view, struct node *node, bool in_place,
                             size_t alignment, struct replica **replica);

/* A buffer rests from when a job that `ends_first` has written all of it in its home. Such jobs
 * then use the home with no coherence_reserve or coherence_access, which would change nothing that
 * matters. NULL if the view needs them after all. */
struct replica *coherence_resting_home(const irt_dmem *view, irt_mode mode, size_t alignment,
                                       irt_device_set device);

/* The one transition: a read makes `target` current, and a write makes it the only holder. */
irt_status coherence_access(struct replica *target, const struct box *box, irt_mode mode,
                            struct planner *planner);

/* Brings home all that can still be read. Notes any poison in the planner, and goes on. */
irt_status coherence_salvage(struct buffer *buffer, struct planner *planner);

/* Whether nothing would be lost without it, going by its first fragments. */
bool coherence_is_clean(struct replica *replica);

/* Forgets `victim` if nothing would be lost, and says so. Otherwise starts writing it back. */
irt_status coherence_evict(struct replica *victim, struct planner *planner, bool *forgotten);

/* A job failed before it was enqueued, so it was the latest writer of `box`. */
void coherence_poison(struct buffer *buffer, const struct box *box, struct cause *cause);

/* `job` failed to deliver what it was recorded to, and later jobs may have been bound since. */
void coherence_retract(struct buffer *buffer, const struct box *box, struct ticket job,
                       struct cause *cause);

/* Copies one element from or to the home, if that needs no waiting and no change of state. */
bool coherence_try_element(struct buffer *buffer, const struct box *element, irt_mode mode,
                           void *value);

/* Whether no job that was bound has written or spoiled any of it. */
bool coherence_is_initial(struct buffer *buffer);

/* The devices that last wrote `view`; past 256 fragments, some of them. */
irt_device_set coherence_writers(const irt_dmem *view);

/* Bytes of `view` that would have to come from another node; estimated past 256 fragments. */
size_t coherence_missing_bytes(const irt_dmem *view, const struct node *node);

#endif
