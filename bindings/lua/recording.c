#include "recording.h"

#include "mark.h"
#include "memory/buffer.h"
#include "mode.h"
#include "raise.h"
#include "task.h"

static int set_recording(lua_State *L) {
  struct session *session = get_session(L);
  check_outside_call(L, session, "record a graph");
  session->recording = lua_toboolean(L, 1);
  return 0;
}

static int recorded_task(lua_State *L) {
  struct task *task = push_bare_userdata(L, sizeof *task);
  *task = (struct task){
      .object = object_header(get_session(L), &task_kind), .device = -1, .is_recorded = true};
  lua_pushvalue(L, TASK_METATABLE);
  lua_setmetatable(L, -2);
  return 1;
}

static void push_positions(lua_State *L, const size_t *from_zero, unsigned rank) {
  lua_createtable(L, (int)rank, 0);
  for (unsigned axis = 0; axis < rank; axis++) {
    lua_pushinteger(L, (lua_Integer)from_zero[axis] + 1);
    set_item(L, -2, axis + 1);
  }
}

/* The whole array, where the DMEM starts in it, and its place in a tiling. */
static int whereabouts(lua_State *L) {
  const struct dmem *dmem = check_dmem(L, 1);
  push_uservalue(L, 1);
  lua_rawgeti(L, -1, dmem->root == dmem ? REF_SELF : REF_ROOT);
  push_positions(L, dmem->origin, dmem->layout.rank);
  push_positions(L, dmem->handle->tile, dmem->layout.rank);
  return 3;
}

static int bytes_of(lua_State *L) {
  lua_pushinteger(L, (lua_Integer)layout_bytes(&check_dmem(L, 1)->layout));
  return 1;
}

/* The DMEM behind an argument, and the mode that it is marked with; nothing for any other value.
 * Updates in any order are made in order. */
static int unmark(lua_State *L) {
  const struct mark *mark = to_object(L, 1, &mark_kind);
  if (!mark && !to_object(L, 1, &dmem_kind)) return 0;
  push_uservalue(L, 1);
  lua_rawgeti(L, -1, REF_SELF);
  lua_pushstring(L, mark ? mode_name(mark->mode & IRT_READ_WRITE) : NULL);
  return 2;
}

static int scratch_bytes(lua_State *L) {
  const struct scratch *scratch = check_object(L, 1, &scratch_kind);
  lua_pushinteger(L, (lua_Integer)scratch->bytes);
  return 1;
}

void open_recording(lua_State *L) {
  static const luaL_Reg functions[] = {{"set_recording", set_recording},
                                       {"recorded_task", recorded_task},
                                       {"whereabouts", whereabouts},
                                       {"unmark", unmark},
                                       {"scratch_bytes", scratch_bytes},
                                       {"bytes_of", bytes_of},
                                       {NULL, NULL}};
  add_functions(L, functions);
}
