#include "graph.h"

#include "command.h"
#include "placement.h"
#include "raise.h"

#include <iris/graph.h>
#include <string.h>

/* Its uservalue is the Lua layer's, and keeps alive what its host tasks need. */
struct graph {
  struct object object;
  irt_graph *handle;
  size_t count;
  bool has_calls;
};

static const struct kind graph_kind = {"iris.graph", "a graph"};

enum { GRAPH = 1 };

static int new_graph(lua_State *L) {
  push_object(L, &graph_kind, sizeof(struct graph));
  lua_pushvalue(L, 1);
  set_uservalue(L, -2);
  return 1;
}

/* It answers after iris.finalize too, since a graph can still be saved and drawn. */
static int graph_state(lua_State *L) {
  if (!to_object(L, GRAPH, &graph_kind))
    raise_error(L, "expected a graph, not %s", describe_value(L, GRAPH));
  push_uservalue(L, GRAPH);
  return 1;
}

static int graph_clear(lua_State *L) {
  struct graph *graph = check_object(L, GRAPH, &graph_kind);
  irt_graph *fresh = NULL;
  check_status(L, irt_graph_create(get_session(L)->runtime, &fresh));
  irt_graph_release(graph->handle);
  graph->handle = fresh;
  graph->count = 0;
  return 0;
}

static int graph_add(lua_State *L) {
  enum { COMMANDS = GRAPH + 1, PLACEMENT, AFTER };
  size_t after_count = raw_length(L, AFTER);
  size_t *after = push_bare_userdata(L, after_count * sizeof *after);
  for (size_t i = 0; i < after_count; i++) {
    push_item(L, AFTER, i + 1);
    after[i] = (size_t)lua_tointeger(L, -1) - 1;
    lua_pop(L, 1);
  }
  irt_command *commands = push_bare_userdata(L, raw_length(L, COMMANDS) * sizeof *commands);
  struct graph *graph = check_object(L, GRAPH, &graph_kind);
  irt_task_desc desc = ((struct placement *)check_object(L, PLACEMENT, &placement_kind))->desc;
  desc.commands = commands;
  desc.command_count = read_commands(L, COMMANDS, commands);
  check_status(L, irt_graph_add(graph->handle, &desc, after, after_count));
  graph->count++;
  for (size_t i = 0; i < desc.command_count; i++)
    graph->has_calls |= commands[i].kind == IRT_COMMAND_CALL_HERE;
  return 0;
}

irt_graph *take_graph(lua_State *L, int index) {
  struct graph *graph = check_object(L, index, &graph_kind);
  retire_object(get_session(L), &graph->object);
  return graph->handle;
}

/* ---- Running ---- */

enum { SWAPS = GRAPH + 1, VARIABLES };

static irt_dmem *dmem_item(lua_State *L, size_t position) {
  push_item(L, SWAPS, position);
  irt_dmem *handle = check_dmem(L, lua_gettop(L))->handle;
  lua_pop(L, 1);
  return handle;
}

/* Each is three items: the input's name, a type's name and the value. */
static void read_variables(lua_State *L, irt_scalar *variables, size_t count) {
  int top = lua_gettop(L);
  for (size_t i = 0; i < count; i++) {
    for (size_t j = 1; j <= 3; j++) push_item(L, VARIABLES, 3 * i + j);
    const struct element_type *type = scalar_type(lua_tostring(L, top + 2));
    struct element element = {0};
    if (!to_element(L, top + 3, type, &element))
      raise_bad_element(L, top + 3, type,
                        lua_pushfstring(L, "the graph's input %s", lua_tostring(L, top + 1)));
    memcpy(&variables[i], &element, sizeof *variables);
    lua_settop(L, top);
  }
}

/* Returns nothing if the graph cannot stand those swaps, or may use distributed data. */
static int graph_run(lua_State *L) {
  struct session *session = get_session(L);
  if (session->calls != &ordinary_calls) return 0;
  size_t swap_count = raw_length(L, SWAPS) / 2;
  size_t variable_count = raw_length(L, VARIABLES) / 3;
  irt_scalar *variables =
      push_bare_userdata(L, variable_count * sizeof(irt_scalar) + swap_count * sizeof(irt_swap));
  irt_swap *swaps = (irt_swap *)(variables + variable_count);
  read_variables(L, variables, variable_count);
  bool has_calls = ((struct graph *)check_object(L, GRAPH, &graph_kind))->has_calls;
  if (has_calls) renew_closer(L, session);
  struct task *task = push_task(L, session, sizeof *task);
  struct graph *graph = check_object(L, GRAPH, &graph_kind);
  for (size_t i = 0; i < swap_count; i++)
    swaps[i] = (irt_swap){dmem_item(L, 2 * i + 1), dmem_item(L, 2 * i + 2)};

  irt_run_desc run = {swaps, swap_count, variables, variable_count};
  if (has_calls) pin_for_task(L, task, GRAPH);
  irt_status status = irt_graph_run(graph->handle, &run, &task->handle);
  if (status == IRT_BAD_SWAP) {
    unpin(L, task);
    return 0;
  }
  track_task(L, session, task, status);
  return 1;
}

/* ---- Metamethods ---- */

static int graph_length(lua_State *L) {
  lua_pushinteger(L, (lua_Integer)((struct graph *)lua_touserdata(L, GRAPH))->count);
  return 1;
}

static int graph_gc(lua_State *L) {
  struct graph *graph = lua_touserdata(L, GRAPH);
  if (retire_object(get_session(L), &graph->object)) irt_graph_release(graph->handle);
  return 0;
}

void open_graph(lua_State *L) {
  static const luaL_Reg metamethods[] = {{"__len", graph_length}, {"__gc", graph_gc}, {NULL, NULL}};
  static const luaL_Reg functions[] = {{"graph", new_graph},         {"graph_state", graph_state},
                                       {"graph_clear", graph_clear}, {"graph_add", graph_add},
                                       {"graph_run", graph_run},     {NULL, NULL}};
  add_functions(L, functions);
  lua_newtable(L);
  lua_newtable(L);
  define_metatable(L, &graph_kind, metamethods);
  lua_pushvalue(L, -2);
  lua_setfield(L, -2, "__index");
  lua_pop(L, 1);
  lua_setfield(L, -2, "graph_methods");
}
