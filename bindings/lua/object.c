#include "object.h"

#include "raise.h"

#include <string.h>

/* PRIVATE maps a kind to its metatable, and the metatable back to the kind. */

const struct kind *kind_of(lua_State *L, int index) {
  if (lua_type(L, index) != LUA_TUSERDATA || !lua_getmetatable(L, index)) return NULL;
  lua_rawget(L, PRIVATE);
  const struct kind *kind = lua_touserdata(L, -1);
  lua_pop(L, 1);
  return kind;
}

void push_metatable(lua_State *L, const struct kind *kind) {
  lua_pushlightuserdata(L, (void *)kind);
  lua_rawget(L, PRIVATE);
}

static int object_tostring(lua_State *L) {
  const struct kind *kind = kind_of(L, 1);
  lua_pushfstring(L, "%s: %p", kind ? kind->name : "?", lua_topointer(L, 1));
  return 1;
}

void define_metatable(lua_State *L, const struct kind *kind, const luaL_Reg *metamethods) {
  push_function(L, object_tostring);
  lua_setfield(L, -2, "__tostring");
  lua_pushstring(L, kind->name);
  lua_setfield(L, -2, "__name");
  lua_pushstring(L, kind->name);
  lua_setfield(L, -2, "__metatable");
  add_functions(L, metamethods);

  lua_pushlightuserdata(L, (void *)kind);
  lua_pushvalue(L, -2);
  lua_rawset(L, PRIVATE);
  lua_pushvalue(L, -1);
  lua_pushlightuserdata(L, (void *)kind);
  lua_rawset(L, PRIVATE);
}

void define_kind(lua_State *L, const struct kind *kind, const luaL_Reg *metamethods) {
  lua_newtable(L);
  define_metatable(L, kind, metamethods);
  lua_pop(L, 1);
}

void *push_object(lua_State *L, const struct kind *kind, size_t size) {
  struct object *object = lua_newuserdata(L, size);
  memset(object, 0, size);
  *object = object_header(get_session(L), kind);
  push_metatable(L, kind);
  lua_setmetatable(L, -2);
  return object;
}

void check_live(lua_State *L, const struct session *session, const struct object *object) {
  if (is_live(session, object)) return;
  const char *fate = object->epoch ? "iris.finalize ended its runtime" : "it was collected";
  raise_error(L, "%s was used after %s", object->kind->phrase, fate);
}

void *check_object(lua_State *L, int index, const struct kind *kind) {
  struct object *object = to_object(L, index, kind);
  if (!object) {
    const char *hint = index == 1 ? " (is a method called with . instead of :?)" : "";
    raise_error(L, "expected %s, not %s%s", kind->phrase, describe_value(L, index), hint);
  }
  check_live(L, get_session(L), object);
  return object;
}

const char *string_field(lua_State *L, int table, const char *key) {
  lua_getfield(L, table, key);
  const char *text = lua_type(L, -1) == LUA_TSTRING ? lua_tostring(L, -1) : NULL;
  lua_pop(L, 1);
  return text;
}

int64_t integer_field(lua_State *L, int table, const char *key) {
  int64_t value = 0;
  lua_getfield(L, table, key);
  bool whole = to_int64(L, -1, &value);
  lua_pop(L, 1);
  return whole ? value : 0;
}

double number_field(lua_State *L, int table, const char *key, double otherwise) {
  lua_getfield(L, table, key);
  double number = lua_type(L, -1) == LUA_TNUMBER ? lua_tonumber(L, -1) : otherwise;
  lua_pop(L, 1);
  return number;
}

bool boolean_field(lua_State *L, int table, const char *key) {
  lua_getfield(L, table, key);
  bool value = lua_toboolean(L, -1);
  lua_pop(L, 1);
  return value;
}

size_t whole_item(lua_State *L, int list, size_t position, size_t least, size_t most,
                  const char *what) {
  int64_t value = -1;
  push_item(L, list, position);
  if (!to_int64(L, -1, &value) || value < 0 || (size_t)value < least || (size_t)value > most)
    raise_error(L, "%s must be a whole number from %zu to %zu, not %s", what, least, most,
                describe_value(L, -1));
  lua_pop(L, 1);
  return (size_t)value;
}

const char *describe_value(lua_State *L, int index) {
  if (lua_isnoneornil(L, index)) return "nil";
  if (lua_isboolean(L, index)) return lua_toboolean(L, index) ? "true" : "false";
  if (lua_type(L, index) == LUA_TNUMBER) {
    lua_pushvalue(L, index);
    return lua_tostring(L, -1);
  }
  const struct kind *kind = kind_of(L, index);
  if (kind) return kind->phrase;
  const char *name = luaL_typename(L, index);
  if (lua_istable(L, index) && luaL_getmetafield(L, index, "__name")) {
    if (lua_type(L, -1) == LUA_TSTRING) name = lua_tostring(L, -1); /* the metatable keeps it */
    lua_pop(L, 1);
  }
  return lua_pushfstring(L, "a %s", name);
}

static int describe(lua_State *L) {
  lua_pushstring(L, describe_value(L, 1));
  return 1;
}

static int kind_name(lua_State *L) {
  const struct kind *kind = kind_of(L, 1);
  lua_pushstring(L, kind ? kind->name : NULL);
  return 1;
}

void open_object(lua_State *L) {
  static const luaL_Reg functions[] = {{"kind", kind_name}, {"describe", describe}, {NULL, NULL}};
  add_functions(L, functions);
}
