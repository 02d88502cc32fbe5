#include "layout.h"

#include "object.h"
#include "raise.h"

#include <stdio.h>

static void add_dimension(lua_State *L, struct layout *layout, int index) {
  size_t extent = 0;
  if (!to_size(L, index, &extent))
    raise_error(L, "a size must be a whole number, 0 or more, not %s", describe_value(L, index));
  layout->shape[layout->rank++] = extent;
  if (extent && layout_bytes(layout) > PTRDIFF_MAX / extent)
    raise_error(L, "the shape is too large: its bytes overflow");
  layout->count *= extent;
}

struct layout check_layout(lua_State *L, const struct element_type *type, int shape) {
  struct layout layout = {.type = type, .element_size = type ? type->size : 1, .count = 1};
  if (!lua_istable(L, shape) || !type) {
    add_dimension(L, &layout, shape);
    return layout;
  }
  size_t rank = raw_length(L, shape);
  if (rank < 1 || rank > IRT_MAX_RANK)
    raise_error(L, "a shape has 1 to %d dimensions, not %zu", IRT_MAX_RANK, rank);
  for (size_t i = 1; i <= rank; i++) {
    push_item(L, shape, i);
    add_dimension(L, &layout, -1);
    lua_pop(L, 1);
  }
  return layout;
}

/* Pops the value of element `flat`. */
static void store(lua_State *L, const struct layout *layout, char *elements, size_t flat) {
  int value = lua_gettop(L);
  if (!to_element(L, value, layout->type, elements + flat * layout->element_size)) {
    char subject[sizeof "element 18446744073709551615"];
    snprintf(subject, sizeof subject, "element %zu", flat + 1);
    raise_bad_element(L, value, layout->type, subject);
  }
  lua_pop(L, 1);
}

static const void *from_string(lua_State *L, int index, const struct layout *layout) {
  size_t length = 0;
  const char *bytes = lua_tolstring(L, index, &length);
  if (length != layout_bytes(layout))
    raise_error(L, "the string has %zu bytes, but the DMEM has %zu", length, layout_bytes(layout));
  return bytes;
}

static const void *from_table(lua_State *L, int index, const struct layout *layout) {
  size_t length = raw_length(L, index);
  if (length != layout->count)
    raise_error(L, "the table has %zu elements, but the DMEM has %zu (the table must be flat)",
                length, layout->count);
  char *elements = push_bare_userdata(L, layout_bytes(layout));
  for (size_t flat = 0; flat < length; flat++) {
    push_item(L, index, flat + 1);
    store(L, layout, elements, flat);
  }
  return elements;
}

static void advance(const struct layout *layout, size_t *indices) {
  for (unsigned axis = layout->rank; axis-- > 0;) {
    if (++indices[axis] < layout->shape[axis]) return;
    indices[axis] = 0;
  }
}

static const void *from_function(lua_State *L, int index, const struct layout *layout) {
  char *elements = push_bare_userdata(L, layout_bytes(layout));
  size_t indices[IRT_MAX_RANK] = {0};
  for (size_t flat = 0; flat < layout->count; flat++) {
    lua_pushvalue(L, index);
    for (unsigned axis = 0; axis < layout->rank; axis++)
      lua_pushinteger(L, (lua_Integer)indices[axis] + 1);
    lua_call(L, (int)layout->rank, 1);
    store(L, layout, elements, flat);
    advance(layout, indices);
  }
  return elements;
}

const void *check_contents(lua_State *L, int index, const struct layout *layout) {
  if (lua_type(L, index) == LUA_TSTRING) return from_string(L, index, layout);
  if (!layout->type) raise_error(L, "memory from iris.mem has no elements; give it bytes");
  return lua_istable(L, index) ? from_table(L, index, layout) : from_function(L, index, layout);
}
