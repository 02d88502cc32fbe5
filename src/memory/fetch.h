/* Choosing where a fragment comes from. Needs the buffer's state lock. Private to memory/. */
#ifndef IRT_FETCH_H
#define IRT_FETCH_H

#include "memory/coherence.h"
#include "memory/fragment.h"

irt_status ensure_home(struct buffer *buffer);

/* Makes `target` a holder of the fragment at `cursor`, which lies wholly within the walked box. */
irt_status fetch(struct fragment *fragment, const struct region_cursor *cursor,
                 struct replica *target, struct planner *planner);

/* Notes why data cannot be read, and returns that failure's status. */
irt_status refuse_read(struct planner *planner, struct cause *cause);

#endif
