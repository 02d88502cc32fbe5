#include "base/heap.h"

#include <stddef.h>

static struct heap_item *meld(struct heap_item *a, struct heap_item *b) {
  if (!a || !b) return a ? a : b;
  struct heap_item *parent = heap_precedes(a, b) ? a : b;
  struct heap_item *child = parent == a ? b : a;
  child->sibling = parent->child;
  parent->child = child;
  return parent;
}

/* Melding in pairs first is what keeps later pops logarithmic. */
static struct heap_item *meld_siblings(struct heap_item *first) {
  struct heap_item *pairs = NULL;
  while (first) {
    struct heap_item *second = first->sibling;
    struct heap_item *rest = second ? second->sibling : NULL;
    struct heap_item *pair = meld(first, second);
    pair->sibling = pairs;
    pairs = pair;
    first = rest;
  }
  struct heap_item *top = NULL;
  while (pairs) {
    struct heap_item *rest = pairs->sibling;
    top = meld(top, pairs);
    pairs = rest;
  }
  return top;
}

void heap_push(struct heap *heap, struct heap_item *item) { heap_push_near(heap, item, NULL); }

void heap_push_near(struct heap *heap, struct heap_item *item, struct heap_item *near) {
  item->child = item->sibling = NULL;
  if (near && heap_precedes(near, item))
    meld(near, item);
  else
    heap->top = meld(heap->top, item);
}

struct heap_item *heap_pop(struct heap *heap) {
  struct heap_item *top = heap->top;
  if (top) heap->top = meld_siblings(top->child);
  return top;
}
