#include "core.h"

#include "access.h"
#include "analysis.h"
#include "call.h"
#include "claims.h"
#include "command.h"
#include "dmem.h"
#include "filesystem.h"
#include "graph.h"
#include "kernel.h"
#include "lifecycle.h"
#include "mark.h"
#include "packing.h"
#include "placement.h"
#include "policy/loading.h"
#include "program.h"
#include "raise.h"
#include "recording.h"
#include "runtime.h"
#include "task.h"
#include "update.h"
#include "waiting.h"
#include "wrap.h"

/* Each part adds its functions to the table on top of the stack. */
static int open_parts(lua_State *L) {
  void (*const *open_more)(lua_State *) = lua_touserdata(L, 1);
  lua_newtable(L);
  open_raise(L);
  open_object(L);
  open_lifecycle(L);
  open_runtime(L);
  open_loading(L);
  open_task(L);
  open_placement(L);
  open_dmem(L);
  open_access(L);
  open_update(L);
  open_waiting(L);
  open_wrap(L);
  open_mark(L);
  open_program(L);
  open_packing(L);
  open_kernel(L);
  open_command(L);
  open_call(L);
  open_analysis(L);
  open_claims(L);
  open_graph(L);
  open_recording(L);
  open_filesystem(L);
  (*open_more)(L);
  return 1;
}

void push_core(lua_State *L, void (*open_more)(lua_State *L)) {
  struct session *session = push_bare_userdata(L, sizeof *session);
  *session = (struct session){.epoch = 1, .calls = &ordinary_calls};
  for (int i = 1; i < UPVALUE_COUNT; i++) lua_newtable(L);
  lua_pushcclosure(L, open_parts, UPVALUE_COUNT);
  lua_pushlightuserdata(L, (void *)&open_more);
  lua_call(L, 1, 1);
}
