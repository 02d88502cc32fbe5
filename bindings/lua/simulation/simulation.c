#include "simulation.h"

#include "fields.h"
#include "handle.h"
#include "nodes.h"
#include "platform.h"
#include "workload.h"

#include <string.h>

enum { SELF = 1 };

static struct simulation_handle *check_handle(lua_State *L) { return check_simulation(L, SELF); }

static irt_runtime *check_runtime(lua_State *L) {
  return simulation_runtime(check_handle(L)->simulation);
}

static int new_simulation(lua_State *L) {
  enum { PLATFORM = 1, FILES };
  luaL_checktype(L, PLATFORM, LUA_TTABLE);
  struct simulation_handle *handle = push_object(L, &simulation_kind, sizeof *handle);
  lua_pushvalue(L, PLATFORM);
  set_uservalue(L, -2);
  handle->simulation = simulation_new();
  if (!handle->simulation) check_status(L, out_of_memory());
  read_platform(L, PLATFORM, handle->simulation);
  check_status(L, simulation_start(handle->simulation, number_field(L, PLATFORM, "task_seconds", 0),
                                   string_field(L, FILES, "trace"),
                                   string_field(L, FILES, "history")));
  return 1;
}

static int flush_files(lua_State *L) {
  int error = simulation_flush(check_handle(L)->simulation);
  lua_pushstring(L, error ? strerror(error) : NULL);
  return 1;
}

static int close_simulation(lua_State *L) {
  struct simulation_handle *handle = to_object(L, SELF, &simulation_kind);
  if (!handle) return 0;
  simulation_destroy(handle->simulation);
  handle->simulation = NULL;
  return 0;
}

/* ---- Policies, as in iris.core ---- */

static int find_policy(lua_State *L) {
  irt_policy *policy = irt_policy_find(check_runtime(L), luaL_checkstring(L, 2));
  if (policy) lua_pushlightuserdata(L, policy);
  return policy != NULL;
}

static int block_cycle(lua_State *L) {
  irt_policy *policy = NULL;
  check_status(L, irt_policy_block_cycle(check_runtime(L), (unsigned)luaL_checkinteger(L, 2),
                                         (unsigned)luaL_checkinteger(L, 3), &policy));
  lua_pushlightuserdata(L, policy);
  return 1;
}

static int load_policy(lua_State *L) {
  struct simulation_handle *handle = check_handle(L);
  irt_status status = load_for_simulation(L, 2, simulation_runtime(handle->simulation),
                                          simulation_clock(handle->simulation));
  lua_pushstring(L, status == IRT_OK ? NULL : irt_last_error());
  return 1;
}

/* ---- Running ---- */

static int run(lua_State *L) {
  enum { WORKLOAD = 2, EXTRAS, POLICY };
  struct simulation_handle *handle = check_handle(L);
  irt_set_default_policy(check_runtime(L), lua_touserdata(L, POLICY));
  struct submitter submitter =
      push_submitter(L, WORKLOAD, EXTRAS, handle->simulation, &handle->reading);
  while (submitter.submitted < submitter.count) {
    check_status(L, simulation_await_turn(handle->simulation));
    submit_next(L, &submitter);
  }
  push_outcome(L, handle->simulation, submitter.count);
  return 1;
}

static int culprit(lua_State *L) {
  size_t task = check_handle(L)->reading;
  if (task) lua_pushinteger(L, (lua_Integer)task);
  return task > 0;
}

/* ---- Slices of a schedule that was made elsewhere ---- */

static uint8_t read_record_kind(lua_State *L, int slice) {
  const char *name = text_field(L, slice, "kind");
  struct record record = {0};
  while (record.kind < RECORD_TRANSFER && strcmp(record_kind_name(&record), name) != 0)
    record.kind++;
  return record.kind;
}

static const uint64_t *push_predecessors(lua_State *L, int slice, uint32_t *count) {
  *count = (uint32_t)push_list(L, slice, "after");
  uint64_t *after = push_bare_userdata(L, *count * sizeof *after);
  for (size_t i = 0; i < *count; i++) after[i] = whole_item(L, -2, i + 1, 1, INT64_MAX, "a task");
  return after;
}

static int add_record(lua_State *L) {
  enum { SLICE = 2 };
  size_t devices = irt_device_count(check_runtime(L));
  uint8_t kind = read_record_kind(L, SLICE);
  bool moves = kind == RECORD_TRANSFER;
  struct full_record record = {
      .is = {.task = (uint64_t)integer_field(L, SLICE, "task"),
             .lane = (uint64_t)integer_field(L, SLICE, "lane"),
             .start = number_field(L, SLICE, "start", 0),
             .seconds = number_field(L, SLICE, "seconds", 0),
             .bytes = (uint64_t)integer_field(L, SLICE, "bytes"),
             .kind = kind,
             .device = (uint8_t)place_field(L, SLICE, "device", devices),
             .from = moves ? (uint8_t)place_field(L, SLICE, "from", devices) : NOWHERE,
             .to = moves ? (uint8_t)place_field(L, SLICE, "to", devices) : NOWHERE},
      .texts = {[TEXT_NAME] = string_field(L, SLICE, "name"),
                [TEXT_KERNEL] = string_field(L, SLICE, "kernel"),
                [TEXT_POLICY] = string_field(L, SLICE, "policy")}};
  record.after = push_predecessors(L, SLICE, &record.is.after_count);
  simulation_record(check_handle(L)->simulation, record);
  return 0;
}

void open_simulation(lua_State *L) {
  static const luaL_Reg metamethods[] = {{"__gc", close_simulation}, {NULL, NULL}};
  static const luaL_Reg methods[] = {{"find_policy", find_policy},
                                     {"block_cycle", block_cycle},
                                     {"load_policy", load_policy},
                                     {"run", run},
                                     {"culprit", culprit},
                                     {"record", add_record},
                                     {"flush", flush_files},
                                     {"close", close_simulation},
                                     {NULL, NULL}};
  static const luaL_Reg functions[] = {
      {"simulation", new_simulation}, {"simulate_nodes", simulate_nodes}, {NULL, NULL}};
  lua_newtable(L);
  lua_newtable(L);
  add_functions(L, methods);
  lua_setfield(L, -2, "__index");
  define_metatable(L, &simulation_kind, metamethods);
  lua_pop(L, 1);
  add_functions(L, functions);
}
