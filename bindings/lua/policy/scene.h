/* What a policy's Lua state is shown of the engine. */
#ifndef IRIS_LUA_POLICY_SCENE_H
#define IRIS_LUA_POLICY_SCENE_H

#include "sandbox.h"

#include <iris/policy.h>

/* Each `int` here is a reference in the state's registry. */
struct shown_device {
  int table;
  const void *address; /* of that table */
  int gauges;          /* the table's __index, which holds `queued` once the policy has read it */
  unsigned queued;     /* as it stands there */
};

struct scene {
  struct sandbox sandbox; /* first, for scene_of */
  irt_runtime *runtime;

  unsigned device_count;
  struct shown_device devices[IRT_MAX_DEVICES];
  irt_device_set gauged; /* those whose `queued` has been read */
  int all_devices;       /* a list that the policy never sees */
  int offered;           /* the list that every call of select is given */

  const irt_candidate *task; /* NULL between calls */
  uint32_t turn;             /* tells this call's task from those that were kept */
  int decoded;               /* recent metadata */
};

static inline struct scene *scene_of(lua_State *L) { return (struct scene *)sandbox_of(L); }

static inline void push_reference(lua_State *L, int reference) {
  lua_rawgeti(L, LUA_REGISTRYINDEX, reference);
}

static inline int pop_reference(lua_State *L) { return luaL_ref(L, LUA_REGISTRYINDEX); }

static inline void push_count(lua_State *L, uint64_t count) {
  if (!push_uint64(L, count)) lua_pushnumber(L, (lua_Number)count);
}

/* The key of an __index call, for a message. */
static inline const char *key_name(lua_State *L) {
  return lua_isstring(L, 2) ? lua_tostring(L, 2) : luaL_typename(L, 2);
}

#endif
