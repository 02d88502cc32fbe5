/* Making room on a node. */
#ifndef IRT_EVICT_H
#define IRT_EVICT_H

#include "memory/coherence.h"

/* Says when `box` is next needed: the larger the later, up to NEVER_USED. */
typedef uint64_t next_use_function(struct buffer *buffer, const struct box *box);

/* Drops idle replicas until `bytes` are gone or being written back. Those needed last go first; of
 * equals, those that need no write-back, and then those unused for longest. `dropped` counts the
 * replicas that are gone now. */
irt_status evict(struct node *node, size_t bytes, next_use_function *next_use,
                 struct planner *planner, unsigned *dropped);

#endif
