#include "mark.h"

#include "mode.h"
#include "program.h"
#include "raise.h"

#include <string.h>

const struct kind mark_kind = {"iris.mark", "a marked DMEM"};
const struct kind scratch_kind = {"iris.scratch", "scratch memory"};

/* A DMEM keeps its marks, so that a loop of launches makes each only once. */
static int push_mark(lua_State *L, irt_mode mode) {
  enum { DMEM = 1, REFS };
  struct dmem *dmem = to_object(L, DMEM, &dmem_kind);
  if (!dmem) raise_error(L, "iris.%s takes a DMEM, not %s", mode_name(mode), describe_value(L, 1));
  lua_settop(L, DMEM);
  push_uservalue(L, DMEM);
  lua_rawgeti(L, REFS, mode);
  if (!lua_isnil(L, -1)) return 1;

  struct mark *mark = push_object(L, &mark_kind, sizeof *mark);
  mark->dmem = dmem;
  mark->mode = mode;
  lua_pushvalue(L, REFS);
  set_uservalue(L, -2);
  lua_pushvalue(L, -1);
  lua_rawseti(L, REFS, mode);
  return 1;
}

static int mark_read(lua_State *L) { return push_mark(L, IRT_READ); }
static int mark_write(lua_State *L) { return push_mark(L, IRT_WRITE); }
static int mark_read_write(lua_State *L) { return push_mark(L, IRT_READ_WRITE); }

static int mark_commute(lua_State *L) { return push_mark(L, IRT_COMMUTE); }

/* A number, or the name of one of the type's limits. */
static struct element read_identity(lua_State *L, int index, const struct element_type *type) {
  struct element identity = {0};
  if (lua_type(L, index) == LUA_TSTRING)
    element_limit(type, strcmp(lua_tostring(L, index), "most") == 0, &identity);
  else if (!to_element(L, index, type, &identity))
    raise_bad_element(L, index, type, "iris.reduce: the identity");
  return identity;
}

/* From a DMEM, the program that combines, and the identity. */
static int mark_reduce(lua_State *L) {
  enum { DMEM = 1, PROGRAM, IDENTITY };
  lua_settop(L, IDENTITY);
  struct mark *mark = push_object(L, &mark_kind, sizeof *mark);
  const struct program *program = check_object(L, PROGRAM, &program_kind);
  mark->dmem = check_dmem(L, DMEM);
  mark->mode = IRT_REDUCE;
  mark->reduction.combine = program->handle;
  struct element identity = read_identity(L, IDENTITY, mark->dmem->layout.type);
  memcpy(mark->reduction.identity, identity.bytes, sizeof identity.bytes);
  lua_newtable(L);
  lua_pushvalue(L, DMEM);
  lua_rawseti(L, -2, REF_SELF);
  lua_pushvalue(L, PROGRAM);
  lua_setfield(L, -2, "program");
  set_uservalue(L, -2);
  return 1;
}

/* From a fresh view and a list of its indices in a tiling. */
static int set_tile(lua_State *L) {
  const struct dmem *view = check_dmem(L, 1);
  size_t position[IRT_MAX_RANK] = {0};
  for (unsigned axis = 0; axis < view->layout.rank; axis++) {
    push_item(L, 2, axis + 1);
    if (to_size(L, -1, &position[axis]) && position[axis]) position[axis]--;
    lua_pop(L, 1);
  }
  irt_dmem_set_tile(view->handle, position);
  return 0;
}

static int new_scratch(lua_State *L) {
  size_t bytes = 0;
  if (!to_size(L, 1, &bytes) || bytes == 0)
    raise_error(L, "iris.scratch takes a positive number of bytes, not %s", describe_value(L, 1));
  struct scratch *scratch = push_object(L, &scratch_kind, sizeof *scratch);
  scratch->bytes = bytes;
  return 1;
}

void open_mark(lua_State *L) {
  static const luaL_Reg functions[] = {{"r", mark_read},         {"w", mark_write},
                                       {"rw", mark_read_write},  {"commute", mark_commute},
                                       {"reduce", mark_reduce},  {"set_tile", set_tile},
                                       {"scratch", new_scratch}, {NULL, NULL}};
  define_kind(L, &mark_kind, NULL);
  define_kind(L, &scratch_kind, NULL);
  add_functions(L, functions);
}
