/* The types of elements and scalars, and their Lua values. */
#ifndef IRIS_LUA_ELEMENT_H
#define IRIS_LUA_ELEMENT_H

#include "compat.h"

#include <iris/runtime.h>

struct element_type {
  const char *name;
  irt_param_kind kind;
  size_t size;
  int64_t least; /* of an integer */
  uint64_t most;
};

/* Room for any element, aligned for all. */
struct element {
  _Alignas(double) unsigned char bytes[IRT_MAX_ELEMENT];
};

/* Only scalars have this type; find_element_type does not know it. */
extern const struct element_type bool_type;

/* By name or alias; NULL if there is none. */
const struct element_type *find_element_type(const char *name);
const struct element_type *scalar_type(const char *name); /* for a known name, or "bool" */
const struct element_type *check_element_type(lua_State *L, int index);

/* False if the type cannot hold the value at `index`, which must not be relative. Neither raises
 * nor allocates. */
bool to_element(lua_State *L, int index, const struct element_type *type, void *element);

/* The most or the least of a real or integer type. */
void element_limit(const struct element_type *type, bool most, void *element);

/* For a value that to_element refused. `subject` completes "... must be a number". */
_Noreturn void raise_bad_element(lua_State *L, int index, const struct element_type *type,
                                 const char *subject);

/* Raises if this Lua cannot hold it. */
void push_element(lua_State *L, const struct element_type *type, const void *element);

static inline bool to_size(lua_State *L, int index, size_t *size) {
  int64_t value = 0;
  if (!to_int64(L, index, &value) || value < 0) return false;
  *size = (size_t)value;
  return true;
}

#endif
