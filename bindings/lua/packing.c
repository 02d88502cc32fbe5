#include "packing.h"

#include "program.h"
#include "raise.h"

enum { PROGRAM = 1, POSITION, VALUE };

static const struct param *check_param(lua_State *L, const struct program **program) {
  lua_settop(L, VALUE);
  *program = check_object(L, PROGRAM, &program_kind);
  return &(*program)->params[lua_tointeger(L, POSITION) - 1];
}

/* A buffer holds any number of its structs. */
static void describe_list(lua_State *L, const struct value_type *item, size_t count,
                          struct value_type *list) {
  if (count > PTRDIFF_MAX / item->size) raise_error(L, "the list is too large: its bytes overflow");
  *list = (struct value_type){
      .kind = VALUE_LIST, .size = count * item->size, .item = item, .count = count};
}

static void push_packed(lua_State *L, const struct value_type *type, const struct trail *trail) {
  char *bytes = push_bare_userdata(L, type->size);
  pack_value(L, VALUE, type, trail, bytes);
  lua_pushlstring(L, bytes, type->size);
}

static int pack(lua_State *L) {
  const struct program *program = NULL;
  const struct param *param = check_param(L, &program);
  struct trail kernel = {.name = program->name}, trail = {&kernel, param->name, 0};
  if (param->kind == IRT_PARAM_STRUCT) {
    push_packed(L, param->layout, &trail);
  } else if (lua_istable(L, VALUE)) {
    struct value_type list;
    describe_list(L, param->layout, raw_length(L, VALUE), &list);
    push_packed(L, &list, &trail);
  } else {
    raise_error(L, "kernel %s: %s is a pointer, so pack takes a list of structs, not %s",
                program->name, param->name, describe_value(L, VALUE));
  }
  return 1;
}

static int unpack(lua_State *L) {
  const struct program *program = NULL;
  const struct param *param = check_param(L, &program);
  if (lua_type(L, VALUE) != LUA_TSTRING)
    raise_error(L, "kernel %s: unpack takes a string, such as x:bytes(), not %s", program->name,
                describe_value(L, VALUE));
  size_t length = raw_length(L, VALUE), size = param->layout->size;
  bool is_one = param->kind == IRT_PARAM_STRUCT;
  if (is_one ? length != size : length % size)
    raise_error(L, "kernel %s: %s%s has %zu bytes, but the string has %zu", program->name,
                is_one ? "" : "each struct of ", param->name, size, length);
  struct value_type list;
  describe_list(L, param->layout, length / size, &list);
  push_unpacked(L, is_one ? param->layout : &list, lua_tostring(L, VALUE));
  return 1;
}

void open_packing(lua_State *L) {
  static const luaL_Reg functions[] = {{"pack", pack}, {"unpack", unpack}, {NULL, NULL}};
  add_functions(L, functions);
}
