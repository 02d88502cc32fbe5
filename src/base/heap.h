/* An intrusive priority queue (a pairing heap): highest priority first, then lowest sequence. */
#ifndef IRT_HEAP_H
#define IRT_HEAP_H

#include <stdbool.h>
#include <stdint.h>

struct heap_item {
  struct heap_item *child, *sibling;
  uint64_t sequence;
  int priority;
};

struct heap {
  struct heap_item *top;
};

static inline bool heap_precedes(const struct heap_item *a, const struct heap_item *b) {
  return a->priority != b->priority ? a->priority > b->priority : a->sequence <= b->sequence;
}

void heap_push(struct heap *heap, struct heap_item *item);

/* The same, but quicker to pop if `item` is next after `near`, which is in the heap or NULL. */
void heap_push_near(struct heap *heap, struct heap_item *item, struct heap_item *near);

/* NULL when empty. */
struct heap_item *heap_pop(struct heap *heap);

#endif
