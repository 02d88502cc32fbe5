#include "base/array.h"

#include <stdlib.h>
#include <string.h>

irt_status array_grow(void *items, unsigned *capacity, unsigned wanted, size_t item_size) {
  unsigned larger = (unsigned)max_size(wanted, 2 * (size_t)*capacity);
  void *block;
  memcpy(&block, items, sizeof block);
  block = reallocarray(block, larger, item_size);
  if (!block) return out_of_memory();
  memcpy(items, &block, sizeof block);
  *capacity = larger;
  return IRT_OK;
}
