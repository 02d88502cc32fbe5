/* Reading Hunter's tables. What is absent, or of another type, reads as the default. */
#ifndef IRIS_LUA_SIMULATION_FIELDS_H
#define IRIS_LUA_SIMULATION_FIELDS_H

#include "../object.h"
#include "../raise.h"

/* Pushes a field, and gives its length if it is a list. */
static inline size_t push_list(lua_State *L, int table, const char *key) {
  lua_getfield(L, table, key);
  return lua_istable(L, -1) ? raw_length(L, -1) : 0;
}

/* Pushes an item, and gives its place on the stack. */
static inline int push_table_item(lua_State *L, int list, size_t position) {
  push_item(L, list, position);
  if (!lua_istable(L, -1)) raise_error(L, "expected a table, not %s", describe_value(L, -1));
  return lua_gettop(L);
}

static inline double pop_number(lua_State *L, double otherwise) {
  double number = lua_type(L, -1) == LUA_TNUMBER ? lua_tonumber(L, -1) : otherwise;
  lua_pop(L, 1);
  return number;
}

static inline const char *text_field(lua_State *L, int table, const char *key) {
  const char *text = string_field(L, table, key);
  return text ? text : "";
}

static inline void set_number(lua_State *L, const char *key, double value) {
  lua_pushnumber(L, value);
  lua_setfield(L, -2, key);
}

#endif
