/* Structs, unions, arrays and vectors: from Lua tables to bytes, and back. */
#ifndef IRIS_LUA_RECORD_H
#define IRIS_LUA_RECORD_H

#include "element.h"

enum value_kind { VALUE_SCALAR, VALUE_LIST, VALUE_STRUCT, VALUE_UNION };

struct value_type {
  enum value_kind kind;
  size_t size;
  const struct element_type *scalar;
  const struct value_type *item; /* of a list */
  size_t count;                  /* of items or fields */
  struct field {
    const char *name;
    size_t offset;
    const struct value_type *type;
  } fields[];
};

/* Names a value in messages. The outermost is the argument, and its `outer` is the kernel. */
struct trail {
  const struct trail *outer;
  const char *name; /* or else it is item `position` */
  size_t position;
};

/* From the iris.kernel.Layout on top of the stack, which must outlive the result. So must the list
 * at `kept`, to which its memory is added. */
const struct value_type *read_value_type(lua_State *L, int kept);

/* Writes all of the type's bytes, with zeros for padding. It allocates only to raise. */
void pack_value(lua_State *L, int index, const struct value_type *type, const struct trail *trail,
                char *bytes);

/* A union is pushed as its bytes, since nothing says which member it holds. */
void push_unpacked(lua_State *L, const struct value_type *type, const char *bytes);

#endif
