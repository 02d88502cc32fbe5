/* The module's userdata, and its dealings with the tables of the Lua layer. */
#ifndef IRIS_LUA_OBJECT_H
#define IRIS_LUA_OBJECT_H

#include "session.h"

struct kind {
  const char *name;   /* "iris.dmem" */
  const char *phrase; /* "a DMEM" */
};

/* Every userdata starts with this. Comparing `kind` is several times faster than finding a
 * metatable by name, and a launch does it for each argument. */
struct object {
  const struct kind *kind;
  const struct session *session;
  uint64_t epoch; /* 0 once it has been collected */
};

/* NULL unless the value is of that kind. */
static inline void *to_object(lua_State *L, int index, const struct kind *kind) {
  struct object *object = lua_touserdata(L, index);
  return object && raw_length(L, index) >= sizeof *object && object->kind == kind ? object : NULL;
}

static inline struct object object_header(const struct session *session, const struct kind *kind) {
  return (struct object){.kind = kind, .session = session, .epoch = session->epoch};
}

/* Whether the runtime that made the object still runs. */
static inline bool is_live(const struct session *session, const struct object *object) {
  return object->epoch == session->epoch && object->session == session && session->runtime;
}

/* For a __gc: whether the object still has engine handles to release. */
static inline bool retire_object(const struct session *session, struct object *object) {
  bool owns_handles =
      object && is_live(session, object) && !session->stopping && !has_inherited_runtime(session);
  if (owns_handles) object->epoch = 0;
  return owns_handles;
}

/* NULL for a value that is not one of the module's. */
const struct kind *kind_of(lua_State *L, int index);

/* Words for a value in a message, such as "2.5" or "a string". May push onto the stack. */
const char *describe_value(lua_State *L, int index);

/* Zeroed after its header. */
void *push_object(lua_State *L, const struct kind *kind, size_t size);

void check_live(lua_State *L, const struct session *session, const struct object *object);

/* Raises unless the value is of that kind and live. */
void *check_object(lua_State *L, int index, const struct kind *kind);

/* Makes the table on top of the stack the metatable of `kind`. `metamethods` may be NULL. */
void define_metatable(lua_State *L, const struct kind *kind, const luaL_Reg *metamethods);

/* The same with a new table, leaving the stack as it was. */
void define_kind(lua_State *L, const struct kind *kind, const luaL_Reg *metamethods);

void push_metatable(lua_State *L, const struct kind *kind);

/* Fields of a table that the Lua layer has checked. An absent one reads as zero, and a string
 * lasts as long as the table holds it. */
const char *string_field(lua_State *L, int table, const char *key);
int64_t integer_field(lua_State *L, int table, const char *key);
bool boolean_field(lua_State *L, int table, const char *key);
double number_field(lua_State *L, int table, const char *key, double otherwise);

/* Raises unless the item is a whole number in the range. */
size_t whole_item(lua_State *L, int list, size_t position, size_t least, size_t most,
                  const char *what);

void open_object(lua_State *L);

#endif
