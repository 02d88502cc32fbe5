/* The reading half of the transition. Needs the buffer's state lock. Private to memory/. */
#ifndef IRT_REFRESH_H
#define IRT_REFRESH_H

#include "memory/coherence.h"
#include "memory/fragment.h"

/* Makes the job follow whatever is still putting data into the holder. */
irt_status follow_holder(struct planner *planner, const struct holder *holder, bool needs_data);

/* Plans the transfers that make `box` current in `target`, and has the job follow them. */
irt_status make_current(struct replica *target, const struct box *box, struct planner *planner);

#endif
