/* A replica that many tiles are written into or beside would cost a walk over all of them for each
 * read of the whole. So it keeps a list of the boxes written since, and is known to be current and
 * complete outside them. Needs the buffer's state lock. Private to memory/. */
#ifndef IRT_DOUBTS_H
#define IRT_DOUBTS_H

#include "memory/buffer.h"

static inline void doubts_abandon(struct replica *replica) {
  replica->lists_doubts = false;
  replica->doubts.count = 0;
}

/* A list as long as the walk that it spares is of no use. */
static inline void doubts_add(struct replica *replica, const struct box *box) {
  if (!replica->lists_doubts) return;
  unsigned count = replica->doubts.count;
  if (count && box_equal(&replica->doubts.items[count - 1], box)) return;
  if (count > replica->buffer->state.cells || ARRAY_RESERVE(replica->doubts, 1) != IRT_OK)
    doubts_abandon(replica);
  else
    ARRAY_APPEND(replica->doubts) = *box;
}

#endif
