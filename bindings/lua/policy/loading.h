/* The script's side of policies: loading them, keeping them up to date, and reading their state. */
#ifndef IRIS_LUA_POLICY_LOADING_H
#define IRIS_LUA_POLICY_LOADING_H

#include "scripted.h"

/* A watch defines policies, which must not overlap irt_destroy, so this comes before it. */
void stop_watching(lua_State *L);

/* In a forked child: the parent's threads may have held the lock. */
void forget_policies(lua_State *L);

/* Puts the recipe at `table` in force in a simulation's runtime, apart from the script's own
 * policies, and unwatched. It leaves a value on the stack. */
irt_status load_for_simulation(lua_State *L, int table, irt_runtime *runtime,
                               const double *virtual_time);

void open_loading(lua_State *L);

#endif
