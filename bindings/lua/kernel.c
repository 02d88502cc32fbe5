#include "kernel.h"

#include "raise.h"

const struct kind kernel_kind = {"iris.kernel", "a kernel"};

/* ---- Launching ---- */

static bool is_fixed(const struct kernel *kernel, size_t param) {
  return kernel->fixed_count && kernel->fixed[param].given;
}

static _Noreturn void raise_bad_count(lua_State *L, const struct kernel *kernel, int count) {
  const struct program *program = kernel->program;
  lua_pushstring(L, program->needs_range ? "range" : "nil");
  for (size_t i = 0; i < program->param_count; i++) {
    if (is_fixed(kernel, i)) continue;
    lua_pushfstring(L, ", %s", program->params[i].name);
    lua_concat(L, 2);
  }
  raise_error(L, "kernel %s takes %zu arguments (%s), not %d", program->name,
              program->param_count - kernel->fixed_count + 1, lua_tostring(L, -1), count + 1);
}

void read_launch(lua_State *L, const struct session *session, const struct kernel *kernel,
                 int count, irt_command *command, irt_arg *args, struct argument *arguments,
                 char *structs) {
  enum { RANGE = 2 };
  const struct program *program = kernel->program;
  check_live(L, session, &program->object);
  if (count != (int)(program->param_count - kernel->fixed_count)) raise_bad_count(L, kernel, count);
  command->kind = IRT_COMMAND_KERNEL;
  command->kernel = program->handle;
  command->args = args;
  command->arg_count = program->param_count;
  read_range(L, RANGE, program, &kernel->grouping, &command->range);
  command->tunes_group = kernel->grouping.tunes_group;

  int index = RANGE;
  for (size_t i = 0; i < program->param_count; i++) {
    const struct param *param = &program->params[i];
    if (!is_fixed(kernel, i)) {
      args[i] = read_argument(L, ++index, session, program, param, &arguments[i], structs);
      continue;
    }
    args[i] = kernel->fixed[i].arg;
    arguments[i].dmem = kernel->fixed[i].argument.dmem;
    if (arguments[i].dmem) check_buffer(L, session, program, param, arguments[i].dmem);
  }
}

static int kernel_call(lua_State *L) {
  struct session *session = get_session(L);
  const struct kernel *kernel = lua_touserdata(L, 1);
  int count = lua_gettop(L) - 2;
  struct task *task = push_task(L, session, sizeof *task);
  irt_command command;
  irt_arg args[IRT_MAX_ARGS];
  struct argument arguments[IRT_MAX_ARGS];
  char structs[IRT_MAX_ARG_BYTES];
  read_launch(L, session, kernel, count, &command, args, arguments, structs);
  submit_placed(L, session, task, kernel->placement, &command, 1);
  return 1;
}

static int kernel_prepare(lua_State *L) {
  struct session *session = get_session(L);
  const struct kernel *kernel = check_object(L, 1, &kernel_kind);
  check_live(L, session, &kernel->program->object);
  check_outside_call(L, session, "wait");
  check_status(L, irt_kernel_prepare(kernel->program->handle, kernel->placement->desc.devices));
  lua_settop(L, 1);
  return 1;
}

/* ---- Making ---- */

static void *object_field(lua_State *L, int table, const char *key, const struct kind *kind) {
  lua_getfield(L, table, key);
  void *object = check_object(L, lua_gettop(L), kind);
  lua_pop(L, 1);
  return object;
}

static void fix_arguments(lua_State *L, struct kernel *kernel, int values) {
  const struct program *program = kernel->program;
  char *structs = (char *)(kernel->fixed + program->param_count);
  for (size_t i = 0; i < program->param_count; i++) {
    struct fixed_argument *fixed = &kernel->fixed[i];
    lua_getfield(L, values, program->params[i].name);
    fixed->given = !lua_isnil(L, -1);
    if (fixed->given) {
      fixed->arg = read_argument(L, lua_gettop(L), get_session(L), program, &program->params[i],
                                 &fixed->argument, structs);
      kernel->fixed_count++;
    }
    lua_pop(L, 1);
  }
}

static int new_kernel(lua_State *L) {
  enum { SETTINGS = 1, ARGS };
  lua_settop(L, SETTINGS);
  lua_getfield(L, SETTINGS, "args");
  const struct program *program = object_field(L, SETTINGS, "program", &program_kind);
  bool fixable = lua_istable(L, ARGS);
  size_t room = program->param_count * sizeof(struct fixed_argument) + program->struct_bytes;
  struct kernel *kernel = push_object(L, &kernel_kind, sizeof *kernel + (fixable ? room : 0));
  kernel->program = program;
  kernel->placement = object_field(L, SETTINGS, "placement", &placement_kind);
  kernel->grouping = read_grouping(L, SETTINGS);
  if (fixable) fix_arguments(L, kernel, ARGS);
  lua_pushvalue(L, SETTINGS);
  set_uservalue(L, -2);
  return 1;
}

static int kernel_settings(lua_State *L) {
  check_object(L, 1, &kernel_kind);
  push_uservalue(L, 1);
  return 1;
}

static int kernel_tostring(lua_State *L) {
  const struct kernel *kernel = lua_touserdata(L, 1);
  lua_pushfstring(L, "%s: %s", kernel_kind.name, kernel->program->name);
  return 1;
}

void open_kernel(lua_State *L) {
  static const luaL_Reg metamethods[] = {
      {"__call", kernel_call}, {"__tostring", kernel_tostring}, {NULL, NULL}};
  static const luaL_Reg methods[] = {{"prepare", kernel_prepare}, {NULL, NULL}};
  static const luaL_Reg functions[] = {
      {"kernel", new_kernel}, {"kernel_settings", kernel_settings}, {NULL, NULL}};
  add_functions(L, functions);
  lua_newtable(L);
  add_functions(L, methods);

  lua_newtable(L);
  define_metatable(L, &kernel_kind, metamethods);
  lua_pushvalue(L, -2);
  lua_setfield(L, -2, "__index");
  lua_setfield(L, -3, "kernel_metamethods");
  lua_setfield(L, -2, "kernel_methods");
}
