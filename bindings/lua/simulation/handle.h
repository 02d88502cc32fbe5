/* A simulation, as Lua holds it. */
#ifndef IRIS_LUA_SIMULATION_HANDLE_H
#define IRIS_LUA_SIMULATION_HANDLE_H

#include "../object.h"
#include "../policy/loading.h"
#include "sim/simulation.h"

/* It belongs to no runtime of the script's. Its uservalue is the platform, for its strings. */
struct simulation_handle {
  struct object object;
  struct simulation *simulation; /* NULL once it is closed */
  size_t reading;
};

extern const struct kind simulation_kind;

struct simulation_handle *check_simulation(lua_State *L, int index);

/* Finishes the simulation, and pushes its totals and the slots of that many tasks. */
void push_outcome(lua_State *L, struct simulation *simulation, size_t task_count);

#endif
