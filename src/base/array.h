/* Growable arrays: any struct with the members `items`, `count` and `capacity`. */
#ifndef IRT_ARRAY_H
#define IRT_ARRAY_H

#include "base/base.h"

#define ARRAY_OF(type)                                                                             \
  struct {                                                                                         \
    type *items; /* NOLINT(bugprone-macro-parentheses) */                                          \
    unsigned count, capacity;                                                                      \
  }

/* `items` is the address of the array's pointer. */
irt_status array_grow(void *items, unsigned *capacity, unsigned wanted, size_t item_size);

/* Makes room for `extra` more items. */
#define ARRAY_RESERVE(array, extra)                                                                \
  ((array).count + (extra) <= (array).capacity                                                     \
       ? IRT_OK                                                                                    \
       : array_grow(&(array).items, &(array).capacity, (array).count + (extra),                    \
                    sizeof *(array).items)) /* NOLINT(bugprone-sizeof-expression) */

#define ARRAY_APPEND(array) ((array).items[(array).count++])

#endif
