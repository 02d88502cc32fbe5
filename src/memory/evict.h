/* Making room on a node. */
#ifndef IRT_EVICT_H
#define IRT_EVICT_H

#include "memory/coherence.h"

/* Drops idle replicas, those unused for longest first, until `bytes` are gone or being written
 * back. `dropped` counts the replicas that are gone now. */
irt_status evict(struct node *node, size_t bytes, struct planner *planner, unsigned *dropped);

#endif
