#include "runtime.h"

#include "ledger.h"
#include "loan.h"
#include "object.h"
#include "raise.h"

#include <iris/policy.h>

static irt_runtime *running(lua_State *L) {
  struct session *session = get_session(L);
  check_running(L, session);
  return session->runtime;
}

static int backends(lua_State *L) {
  lua_newtable(L);
  for (unsigned i = 0; irt_backend_name(i); i++) {
    lua_pushstring(L, irt_backend_name(i));
    set_item(L, -2, i + 1);
  }
  return 1;
}

/* The list is also kept for t:device(). */
static int devices(lua_State *L) {
  lua_newtable(L);
  for (unsigned i = 0; i < irt_device_count(running(L)); i++) {
    const irt_device_info *info = irt_device(running(L), i);
    lua_newtable(L);
    set_count(L, "index", i + 1);
    set_text(L, "name", info->name);
    set_text(L, "backend", info->backend);
    set_text(L, "kind", info->kind);
    set_text(L, "model", info->model);
    set_count(L, "memory", info->memory);
    set_flag(L, "zero_copy", info->zero_copy);
    set_item(L, -2, i + 1);
  }
  lua_pushvalue(L, -1);
  lua_setfield(L, PRIVATE, "devices");
  return 1;
}

static int languages(lua_State *L) {
  lua_newtable(L);
  for (unsigned i = 0; i < irt_device_count(running(L)); i++) {
    const irt_device_info *info = irt_device(running(L), i);
    set_text(L, info->backend, info->takes_opencl_c ? "opencl" : "own");
  }
  return 1;
}

static int absent(lua_State *L) {
  lua_newtable(L);
  for (unsigned i = 0;; i++) {
    const char *reason = NULL;
    const char *backend = irt_absent_backend(running(L), i, &reason);
    if (!backend) return 1;
    lua_newtable(L);
    set_text(L, "backend", backend);
    set_text(L, "reason", reason);
    set_item(L, -2, i + 1);
  }
}

static int stats(lua_State *L) {
  irt_stats counts = irt_get_stats(running(L));
  lua_newtable(L);
  set_count(L, "tasks", counts.tasks);
  set_count(L, "h2d", counts.h2d);
  set_count(L, "d2h", counts.d2h);
  set_count(L, "d2d", counts.d2d);
  set_count(L, "h2d_bytes", counts.h2d_bytes);
  set_count(L, "d2h_bytes", counts.d2h_bytes);
  set_count(L, "d2d_bytes", counts.d2d_bytes);
  set_count(L, "evictions", counts.evictions);
  return 1;
}

static int now(lua_State *L) {
  lua_pushnumber(L, irt_now());
  return 1;
}

static int find_policy(lua_State *L) {
  irt_policy *policy = irt_policy_find(running(L), luaL_checkstring(L, 1));
  if (policy) lua_pushlightuserdata(L, policy);
  return policy != NULL;
}

static int block_cycle(lua_State *L) {
  irt_policy *policy = NULL;
  unsigned rows = (unsigned)luaL_checkinteger(L, 1);
  unsigned columns = (unsigned)luaL_checkinteger(L, 2);
  check_status(L, irt_policy_block_cycle(running(L), rows, columns, &policy));
  lua_pushlightuserdata(L, policy);
  return 1;
}

static int set_default_policy(lua_State *L) {
  irt_set_default_policy(running(L), lua_touserdata(L, 1));
  return 0;
}

static int synchronize(lua_State *L) {
  struct session *session = get_session(L);
  check_may_run(L, session, "wait");
  irt_status status = irt_synchronize(running(L));
  ledger_sweep(L, &session->ledger);
  check_status(L, status);
  return_overdue_loans(L, session);
  return 0;
}

static int poll_tasks(lua_State *L) {
  check_may_run(L, get_session(L), "poll");
  lua_pushinteger(L, (lua_Integer)irt_poll(running(L)));
  return 1;
}

void open_runtime(lua_State *L) {
  static const luaL_Reg functions[] = {{"backends", backends},
                                       {"devices", devices},
                                       {"languages", languages},
                                       {"absent", absent},
                                       {"stats", stats},
                                       {"now", now},
                                       {"find_policy", find_policy},
                                       {"block_cycle", block_cycle},
                                       {"set_default_policy", set_default_policy},
                                       {"synchronize", synchronize},
                                       {"poll", poll_tasks},
                                       {NULL, NULL}};
  add_functions(L, functions);
  set_text(L, "version", IRT_VERSION);
}
