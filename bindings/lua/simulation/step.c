#include "step.h"

#include "../mode.h"
#include "fields.h"

#include <math.h>
#include <string.h>

static irt_command_kind read_kind(lua_State *L, int step) {
  static const char *const names[] = {
      [IRT_COMMAND_KERNEL] = "kernel", [IRT_COMMAND_COPY] = "copy", [IRT_COMMAND_H2D] = "h2d",
      [IRT_COMMAND_D2H] = "d2h",       [IRT_COMMAND_FILL] = "fill", [IRT_COMMAND_FLUSH] = "flush",
      [IRT_COMMAND_CALL] = "host"};
  const char *name = text_field(L, step, "kind");
  for (size_t kind = 0; kind < COUNT_OF(names); kind++)
    if (strcmp(name, names[kind]) == 0) return (irt_command_kind)kind;
  raise_error(L, "\"%s\" is no kind of step", name);
}

static irt_mode read_mode(lua_State *L, int modes, size_t position) {
  if (!lua_istable(L, modes)) return IRT_READ_WRITE;
  push_item(L, modes, position);
  irt_mode mode = mode_named(lua_tostring(L, -1));
  lua_pop(L, 1);
  return mode ? mode : IRT_READ_WRITE;
}

/* False for a buffer. */
static bool read_argument(lua_State *L, int argument, struct sim_arg *arg) {
  arg->name = string_field(L, argument, "name");
  arg->value.whole = integer_field(L, argument, "scratch");
  if (arg->value.whole > 0) arg->kind = IRT_PARAM_SCRATCH;
  lua_getfield(L, argument, "value");
  if (lua_toboolean(L, -1))
    arg->kind = to_int64(L, -1, &arg->value.whole) ? IRT_PARAM_SIGNED : IRT_PARAM_REAL;
  if (arg->kind == IRT_PARAM_REAL) arg->value.real = lua_tonumber(L, -1);
  lua_pop(L, 1);
  return arg->kind != IRT_PARAM_BUFFER;
}

static unsigned read_args(lua_State *L, int step, struct buffers *buffers, struct sim_arg *args) {
  int top = lua_gettop(L);
  int arguments = top + 1, indices = top + 2, modes = top + 3;
  size_t described = push_list(L, step, "arguments");
  size_t buffer_count = push_list(L, step, "buffers");
  lua_getfield(L, step, "modes");
  unsigned count = 0;
  for (size_t used = 0; used < buffer_count || count < described; lua_settop(L, modes)) {
    if (count == IRT_MAX_ARGS) raise_error(L, "a step has at most %d arguments", IRT_MAX_ARGS);
    struct sim_arg *arg = &args[count++];
    *arg = (struct sim_arg){0};
    if (count <= described && read_argument(L, push_table_item(L, arguments, count), arg)) continue;
    if (used++ == buffer_count) raise_error(L, "a step has more arguments than buffers for them");
    arg->dmem = buffers_need(L, buffers, whole_item(L, indices, used, 1, buffers->count, "buffer"));
    arg->mode = read_mode(L, modes, used);
  }
  lua_settop(L, top);
  return count;
}

static irt_range read_range(lua_State *L, int step) {
  irt_range range = {.dims = (unsigned)min_size(push_list(L, step, "range"), 3)};
  for (unsigned i = 0; i < range.dims; i++)
    range.size[i] = whole_item(L, -1, i + 1, 0, PTRDIFF_MAX, "a range's extent");
  lua_pop(L, 1);
  return range;
}

static void read_costs(lua_State *L, int step, unsigned device_count, struct sim_cost *costs) {
  lua_getfield(L, step, "seconds");
  if (!lua_istable(L, -1)) raise_error(L, "a kernel's step needs its seconds");
  lua_getfield(L, -1, "shares");
  bool has_shares = lua_istable(L, -1);
  for (unsigned i = 0; i < device_count; i++) {
    push_item(L, -2, i + 1);
    costs[i] = (struct sim_cost){.seconds = pop_number(L, INFINITY), .share = 1};
    if (!has_shares) continue;
    push_item(L, -1, i + 1);
    costs[i].share = pop_number(L, 1);
  }
  lua_pop(L, 2);
}

void add_step(lua_State *L, int step, struct buffers *buffers) {
  struct simulation *simulation = buffers->simulation;
  struct sim_arg args[IRT_MAX_ARGS];
  struct sim_cost costs[IRT_MAX_DEVICES];
  struct sim_step read = {.kind = read_kind(L, step), .args = args, .costs = costs};
  read.arg_count = read_args(L, step, buffers, args);
  if (read.kind == IRT_COMMAND_KERNEL) {
    const char *name = string_field(L, step, "kernel");
    read.kernel = name ? name : "kernel";
    read.range = read_range(L, step);
    read.roles = (unsigned)number_field(L, step, "roles", SIM_RUNS | SIM_LEADS);
    read_costs(L, step, irt_device_count(simulation_runtime(simulation)), costs);
  }
  check_status(L, simulation_add_step(simulation, &read));
}
