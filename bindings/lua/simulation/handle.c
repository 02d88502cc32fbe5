#include "handle.h"

#include "fields.h"

const struct kind simulation_kind = {"iris.simulation", "a simulation"};

struct simulation_handle *check_simulation(lua_State *L, int index) {
  struct simulation_handle *handle = to_object(L, index, &simulation_kind);
  if (!handle || !handle->simulation) raise_error(L, "expected a simulation that is open");
  return handle;
}

static void push_slots(lua_State *L, const struct simulation *simulation, size_t count) {
  lua_createtable(L, (int)count, 0);
  for (size_t task = 0; task < count; task++) {
    struct sim_slot slot = simulation_slot(simulation, task);
    lua_createtable(L, 0, 4);
    set_count(L, "task", task + 1);
    if (slot.device >= 0) set_count(L, "device", (uint64_t)slot.device + 1);
    set_number(L, "start", slot.start);
    set_number(L, "finish", slot.finish);
    set_item(L, -2, task + 1);
  }
}

void push_outcome(lua_State *L, struct simulation *simulation, size_t task_count) {
  struct sim_totals totals;
  check_status(L, simulation_finish(simulation, &totals));
  lua_newtable(L);
  set_number(L, "makespan", totals.makespan);
  set_count(L, "evictions", totals.evictions);
  lua_newtable(L);
  set_count(L, "count", totals.transfers);
  set_count(L, "bytes", totals.transferred_bytes);
  lua_setfield(L, -2, "transfers");
  push_slots(L, simulation, task_count);
  lua_setfield(L, -2, "slots");
}
