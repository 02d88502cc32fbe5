#include "session.h"

#include "exec/companion.h"
#include "raise.h"

const struct data_calls ordinary_calls = {irt_submit,   irt_acquire,   irt_dmem_get,
                                          irt_dmem_set, irt_dmem_free, irt_dmem_release};

bool has_inherited_runtime(const struct session *session) {
  return session->runtime && companion_refuse_inherited(session->runtime) != IRT_OK;
}

static void check_own(lua_State *L, const struct session *session) {
  if (has_inherited_runtime(session))
    raise_error(L, "the runtime belongs to the parent process: a forked child must call iris.init");
}

void check_running(lua_State *L, const struct session *session) {
  if (!session->runtime) raise_error(L, "the runtime has shut down");
  check_own(L, session);
}

void check_outside_call(lua_State *L, const struct session *session, const char *action) {
  if (session->call) raise_error(L, "a host task cannot %s", action);
}

void check_may_run(lua_State *L, struct session *session, const char *action) {
  if (session->ctrl_c == CTRL_C_RAISED) session->ctrl_c = CTRL_C_NONE;
  check_own(L, session);
  check_outside_call(L, session, action);
  if (session->recording) raise_error(L, "a script cannot %s while it records a graph", action);
}

/* ---- Pins ---- */

void pin(lua_State *L, void *key) {
  lua_getfield(L, PRIVATE, "pins");
  lua_pushlightuserdata(L, key);
  lua_pushvalue(L, -3);
  lua_rawset(L, -3);
  lua_pop(L, 2);
}

void push_pinned(lua_State *L, void *key) {
  lua_getfield(L, PRIVATE, "pins");
  lua_pushlightuserdata(L, key);
  lua_rawget(L, -2);
  lua_remove(L, -2);
}

void unpin(lua_State *L, void *key) {
  lua_pushnil(L);
  pin(L, key);
}

void clear_pins(lua_State *L) {
  lua_newtable(L);
  lua_setfield(L, PRIVATE, "pins");
}

void renew_closer(lua_State *L, struct session *session) {
  const void *closer = push_bare_userdata(L, 1);
  lua_getmetatable(L, SESSION);
  lua_setmetatable(L, -2);
  lua_setfield(L, PRIVATE, "closer");
  session->closer = closer;
}
