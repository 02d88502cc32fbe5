/* A circular, intrusive, doubly linked list. The head is a link that belongs to no item. */
#ifndef IRT_LIST_H
#define IRT_LIST_H

#include <stdbool.h>

struct link {
  struct link *previous, *next;
};

static inline void list_init(struct link *head) { head->previous = head->next = head; }
static inline bool list_empty(const struct link *head) { return head->next == head; }

static inline void list_append(struct link *head, struct link *item) {
  item->previous = head->previous;
  item->next = head;
  head->previous->next = item;
  head->previous = item;
}

static inline void list_remove(struct link *item) {
  item->previous->next = item->next;
  item->next->previous = item->previous;
}

#define LIST_EACH(item, head)                                                                      \
  for (struct link *item = (head)->next; item != (head); item = item->next) /* NOLINT */

#endif
