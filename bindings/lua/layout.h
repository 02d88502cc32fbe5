/* The type and shape of an array, and the Lua values that fill one. */
#ifndef IRIS_LUA_LAYOUT_H
#define IRIS_LUA_LAYOUT_H

#include "element.h"

struct layout {
  const struct element_type *type; /* NULL for the bytes of iris.mem */
  size_t element_size;
  size_t count;
  unsigned rank;
  size_t shape[IRT_MAX_RANK];
};

static inline size_t layout_bytes(const struct layout *layout) {
  return layout->count * layout->element_size;
}

/* From a count or a list of extents. */
struct layout check_layout(lua_State *L, const struct element_type *type, int shape);

/* The elements that a string of bytes, a flat table or a function of the indices gives. They may
 * be in a userdata that this leaves on the stack. */
const void *check_contents(lua_State *L, int index, const struct layout *layout);

#endif
