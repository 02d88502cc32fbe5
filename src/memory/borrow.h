/* Host memory as an allocation of an accelerator that works in place. */
#ifndef IRT_BORROW_H
#define IRT_BORROW_H

#include "memory/buffer.h"

/* A replica on `device` that stands for `box` of `host`, in which that is dense. No job may be
 * about to write the box but the caller, since a driver may read it at once. Coherence does not
 * know of the result: to it, the job uses `host`.
 *
 * Drivers allow no two allocations on one byte. So readers of one box in one context share theirs,
 * and any other reader that overlaps one gets a copy, which `copied` reports. */
irt_status borrow_begin(struct replica *host, const struct box *box, bool writes,
                        struct node *device, struct replica **borrower, bool *copied);

/* For the last release of a replica that has a lender. */
void borrow_end(struct replica *borrower);

#endif
