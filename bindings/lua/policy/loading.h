/* The script's side of policies: loading them, keeping them up to date, and reading their state. */
#ifndef IRIS_LUA_POLICY_LOADING_H
#define IRIS_LUA_POLICY_LOADING_H

#include "../compat.h"

/* A watch defines policies, which must not overlap irt_destroy, so this comes before it. */
void stop_watching(lua_State *L);

void open_loading(lua_State *L);

#endif
