/* The differences between Lua 5.1 to 5.5 and LuaJIT. No other file tests the version. */
#ifndef IRIS_LUA_COMPAT_H
#define IRIS_LUA_COMPAT_H

#include <lauxlib.h>
#include <lua.h>

#include <stdbool.h>
#include <stdint.h>

/* LuaJIT's lua_type for FFI values; its headers do not name it. */
enum { TYPE_CDATA = 10 };

#if LUA_VERSION_NUM >= 502
static inline size_t raw_length(lua_State *L, int index) { return (size_t)lua_rawlen(L, index); }
static inline void push_uservalue(lua_State *L, int index) { lua_getuservalue(L, index); }
static inline void set_uservalue(lua_State *L, int index) { lua_setuservalue(L, index); }
#else
static inline size_t raw_length(lua_State *L, int index) { return lua_objlen(L, index); }
static inline void push_uservalue(lua_State *L, int index) { lua_getfenv(L, index); }
static inline void set_uservalue(lua_State *L, int index) { lua_setfenv(L, index); }
#endif

/* The list in `package` that `require` goes through. */
#define SEARCHERS (LUA_VERSION_NUM >= 502 ? "searchers" : "loaders")

/* Together these tell whether our calls reach another version: either it lacks the function, or the
 * check raises. */
#if LUA_VERSION_NUM >= 502
static inline void (*function_of_this_version(void))(void) { return (void (*)(void))lua_pcallk; }
static inline void check_version(lua_State *L) { luaL_checkversion(L); }
#else
static inline void (*function_of_this_version(void))(void) { return (void (*)(void))lua_cpcall; }
static inline void check_version(lua_State *L) { (void)L; }
#endif

/* A userdata that needs no uservalue, which makes it cheaper to mark. */
static inline void *push_bare_userdata(lua_State *L, size_t size) {
#if LUA_VERSION_NUM >= 504
  return lua_newuserdatauv(L, size, 0);
#else
  return lua_newuserdata(L, size);
#endif
}

/* Calls a function that takes and returns nothing; false if it raised. Before 5.2, even pushing a
 * C function may raise. */
static inline bool call_protected(lua_State *L, lua_CFunction function) {
#if LUA_VERSION_NUM >= 502
  lua_pushcfunction(L, function);
  return lua_pcall(L, 0, 0, 0) == 0;
#else
  return lua_cpcall(L, function, NULL) == 0;
#endif
}

/* Before 5.2, only the main thread itself can tell; on any other this gives `otherwise`. */
static inline lua_State *find_main_thread(lua_State *L, lua_State *otherwise) {
#if LUA_VERSION_NUM >= 502
  lua_rawgeti(L, LUA_REGISTRYINDEX, LUA_RIDX_MAINTHREAD);
  bool is_known = true;
#else
  bool is_known = lua_pushthread(L);
#endif
  lua_State *thread = is_known ? lua_tothread(L, -1) : otherwise;
  lua_pop(L, 1);
  return thread;
}

/* Of the integer subtype, which came with 5.3. */
static inline bool is_integer(lua_State *L, int index) {
#if LUA_VERSION_NUM >= 503
  return lua_isinteger(L, index);
#else
  (void)L, (void)index;
  return false;
#endif
}

static inline bool collector_runs(lua_State *L) {
#ifdef LUA_GCISRUNNING
  return lua_gc(L, LUA_GCISRUNNING, 0) > 0;
#else
  (void)L;
  return true;
#endif
}

#if LUA_VERSION_NUM >= 503

/* False for a fraction, and for a string of digits. */
static inline bool to_int64(lua_State *L, int index, int64_t *value) {
  int exact = 0;
  if (lua_type(L, index) == LUA_TNUMBER) *value = lua_tointegerx(L, index, &exact);
  return exact;
}

/* These two push nothing, and return false, if this Lua cannot hold the value. */
static inline bool push_int64(lua_State *L, int64_t value) {
  lua_pushinteger(L, value);
  return true;
}

static inline bool push_uint64(lua_State *L, uint64_t value) {
  return value <= INT64_MAX && push_int64(L, (int64_t)value);
}

#else

static inline bool to_int64(lua_State *L, int index, int64_t *value) {
  if (lua_type(L, index) != LUA_TNUMBER) return false;
  double number = lua_tonumber(L, index);
  if (!(number >= -0x1p63 && number < 0x1p63)) return false;
  *value = (int64_t)number;
  return (double)*value == number;
}

static inline bool push_int64(lua_State *L, int64_t value) {
  double number = (double)value;
  if (number >= 0x1p63 || (int64_t)number != value) return false;
  lua_pushnumber(L, number);
  return true;
}

static inline bool push_uint64(lua_State *L, uint64_t value) {
  double number = (double)value;
  if (number >= 0x1p64 || (uint64_t)number != value) return false;
  lua_pushnumber(L, number);
  return true;
}

#endif

static inline void push_size(lua_State *L, uint64_t size) {
  if (!push_uint64(L, size)) lua_pushnumber(L, (lua_Number)size);
}

/* These set a field of the table on top of the stack. NULL sets none. */
static inline void set_text(lua_State *L, const char *key, const char *text) {
  lua_pushstring(L, text);
  lua_setfield(L, -2, key);
}

static inline void set_flag(lua_State *L, const char *key, bool flag) {
  lua_pushboolean(L, flag);
  lua_setfield(L, -2, key);
}

static inline void set_count(lua_State *L, const char *key, uint64_t count) {
  push_size(L, count);
  lua_setfield(L, -2, key);
}

/* Replaces the function on top with an empty table that has it as its __index. */
static inline void push_table_with_fallback(lua_State *L) {
  lua_newtable(L);
  lua_insert(L, -2);
  lua_newtable(L);
  lua_insert(L, -2);
  lua_setfield(L, -2, "__index");
  lua_setmetatable(L, -2);
}

/* lua_gettable, which gives the value's type only since 5.3. */
static inline int look_up(lua_State *L, int table) {
#if LUA_VERSION_NUM >= 503
  return lua_gettable(L, table);
#else
  lua_gettable(L, table);
  return lua_type(L, -1);
#endif
}

/* Before 5.3, the API indexes tables with an int. */
static inline void push_item(lua_State *L, int table, size_t position) {
#if LUA_VERSION_NUM >= 503
  lua_rawgeti(L, table, (lua_Integer)position);
#else
  lua_rawgeti(L, table, (int)position);
#endif
}

static inline void set_item(lua_State *L, int table, size_t position) {
#if LUA_VERSION_NUM >= 503
  lua_rawseti(L, table, (lua_Integer)position);
#else
  lua_rawseti(L, table, (int)position);
#endif
}

#endif
