/* A weak reference to unfinished work. The work's slot is never freed while the runtime lives, and
 * never has one generation twice, so old tickets need no clearing. Between uses it has 0. */
#ifndef IRT_TICKET_H
#define IRT_TICKET_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

struct slot {
  _Atomic uint64_t generation;
};

/* All zeros stands for no work. */
struct ticket {
  struct slot *slot;
  uint64_t generation;
};

static inline bool ticket_pending(struct ticket ticket) {
  return ticket.slot &&
         atomic_load_explicit(&ticket.slot->generation, memory_order_acquire) == ticket.generation;
}

static inline bool ticket_same(struct ticket a, struct ticket b) {
  return a.slot == b.slot && a.generation == b.generation;
}

/* Waiting for one is as good as waiting for the other. */
static inline bool ticket_alike(struct ticket a, struct ticket b) {
  return ticket_same(a, b) || (!ticket_pending(a) && !ticket_pending(b));
}

#endif
