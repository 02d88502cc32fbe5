#include "program.h"

#include "mark.h"
#include "raise.h"

#include "backend/foreign/step.h"

#include <stdio.h>
#include <string.h>

const struct kind program_kind = {"iris.program", "a kernel"};

/* These read the table on top of the stack. iris.kernel.describe documents its fields. */

static struct param read_param(lua_State *L) {
  const char *kind = string_field(L, -1, "kind");
  const char *type = string_field(L, -1, "type");
  struct param param = {.kind = IRT_PARAM_BUFFER,
                        .mode = mode_named(string_field(L, -1, "mode")),
                        .type = type ? find_element_type(type) : NULL,
                        .name = string_field(L, -1, "name")};
  if (strcmp(kind, "scratch") == 0) param.kind = IRT_PARAM_SCRATCH;
  if (strcmp(kind, "scalar") == 0) {
    if (!param.type) param.type = &bool_type;
    param.kind = param.type->kind;
  }
  return param;
}

static irt_form read_form(lua_State *L) {
  const char *form = string_field(L, -1, "form");
  if (strcmp(form, "translated") == 0) return IRT_FORM_TRANSLATED;
  if (strcmp(form, "binary") == 0) return IRT_FORM_BINARY;
  if (strcmp(form, "calls") == 0) return IRT_FORM_CALLS;
  return strcmp(form, "library") == 0 ? IRT_FORM_LIBRARY : IRT_FORM_SOURCE;
}

/* Puts the array beneath the table, to keep it alive. */
static void read_options(lua_State *L, irt_kernel_version *version) {
  lua_getfield(L, -1, "options");
  size_t count = raw_length(L, -1);
  const char **options = push_bare_userdata(L, count * sizeof *options);
  lua_insert(L, -3);
  for (size_t i = 0; i < count; i++) {
    push_item(L, -1, i + 1);
    options[i] = lua_tostring(L, -1);
    lua_pop(L, 1);
  }
  lua_pop(L, 1);
  version->options = options;
  version->option_count = count;
}

static double number_field(lua_State *L, const char *key) {
  lua_getfield(L, -1, key);
  double number = lua_tonumber(L, -1);
  lua_pop(L, 1);
  return number;
}

static foreign_operation read_operation(lua_State *L) {
#define NAME(operation) #operation,
  static const char *const names[] = {FOREIGN_OPERATIONS(NAME) NULL};
#undef NAME
  lua_getfield(L, -1, "operation");
  foreign_operation operation = luaL_checkoption(L, -1, NULL, names);
  lua_pop(L, 1);
  return operation;
}

static foreign_step read_step(lua_State *L) {
  foreign_step step = {.operation = read_operation(L),
                       .number = number_field(L, "number"),
                       .a = (uint16_t)number_field(L, "a"),
                       .b = (uint16_t)number_field(L, "b")};
  const char *type = string_field(L, -1, "type"), *symbol = string_field(L, -1, "symbol");
  const struct element_type *element = type ? find_element_type(type) : NULL;
  step.kind = element ? element->kind : IRT_PARAM_BUFFER;
  if (type) step.size = element ? (uint32_t)element->size : sizeof(void *);
  if (symbol) snprintf(step.symbol, sizeof step.symbol, "%s", symbol);
  return step;
}

/* Like read_options. */
static void read_steps(lua_State *L, irt_kernel_version *version) {
  lua_getfield(L, -1, "steps");
  size_t count = raw_length(L, -1);
  foreign_step *steps = push_bare_userdata(L, count * sizeof *steps);
  lua_insert(L, -3);
  for (size_t i = 0; i < count; i++) {
    push_item(L, -1, i + 1);
    steps[i] = read_step(L);
    lua_pop(L, 1);
  }
  lua_pop(L, 1);
  version->code = (const char *)steps;
  version->code_size = count * sizeof *steps;
}

static irt_kernel_version read_version(lua_State *L) {
  irt_kernel_version version = {.backend = string_field(L, -1, "backend"),
                                .form = read_form(L),
                                .entry = string_field(L, -1, "entry"),
                                .path = string_field(L, -1, "path"),
                                .takes_range = boolean_field(L, -1, "takes_range")};
  lua_getfield(L, -1, "code");
  version.code = lua_tolstring(L, -1, &version.code_size);
  lua_pop(L, 1);
  read_options(L, &version);
  if (version.form == IRT_FORM_CALLS) read_steps(L, &version);
  return version;
}

/* Leaves the arrays that `desc` points to on the stack. */
static void read_versions(lua_State *L, int list, irt_kernel_desc *desc) {
  size_t count = raw_length(L, list);
  luaL_checkstack(L, 2 * (int)count + LUA_MINSTACK, "a kernel's versions");
  irt_kernel_version *versions = push_bare_userdata(L, count * sizeof *versions);
  for (size_t i = 0; i < count; i++) {
    push_item(L, list, i + 1);
    versions[i] = read_version(L);
    lua_pop(L, 1);
  }
  desc->versions = versions;
  desc->version_count = count;
}

static struct program *push_program(lua_State *L, int description) {
  const char *name = string_field(L, description, "name");
  lua_getfield(L, description, "params");
  size_t count = raw_length(L, -1);
  if (count > IRT_MAX_ARGS)
    raise_error(L, "kernel %s has %zu parameters, and the limit is %d", name, count, IRT_MAX_ARGS);
  struct program *program =
      push_object(L, &program_kind, sizeof *program + count * sizeof(struct param));
  program->name = name;
  program->needs_range = boolean_field(L, description, "needs_range");
  program->needs_group = boolean_field(L, description, "needs_group");
  program->param_count = count;
  for (size_t i = 0; i < count; i++) {
    push_item(L, -2, i + 1);
    program->params[i] = read_param(L);
    lua_pop(L, 1);
  }
  lua_pushvalue(L, description);
  set_uservalue(L, -2);
  return program;
}

static irt_param engine_param(const struct param *param) {
  bool is_pointer = param->kind == IRT_PARAM_BUFFER || param->kind == IRT_PARAM_SCRATCH;
  return (irt_param){
      .name = param->name, .kind = param->kind, .size = is_pointer ? 0 : param->type->size};
}

static int new_program(lua_State *L) {
  enum { DESCRIPTION = 1, VERSIONS };
  struct session *session = get_session(L);
  irt_param params[IRT_MAX_ARGS];
  irt_kernel_desc desc = {.params = params};
  read_versions(L, VERSIONS, &desc);
  struct program *program = push_program(L, DESCRIPTION);
  desc.name = program->name;
  desc.param_count = program->param_count;
  for (size_t i = 0; i < program->param_count; i++) params[i] = engine_param(&program->params[i]);

  check_live(L, session, &program->object);
  irt_kernel *handle = NULL;
  check_status(L, irt_kernel_create(session->runtime, &desc, &handle));
  program->handle = handle;
  return 1;
}

static int program_gc(lua_State *L) {
  struct program *program = lua_touserdata(L, 1);
  if (retire_object(get_session(L), &program->object) && program->handle)
    irt_kernel_release(program->handle);
  return 0;
}

void open_program(lua_State *L) {
  static const luaL_Reg metamethods[] = {{"__gc", program_gc}, {NULL, NULL}};
  static const luaL_Reg functions[] = {{"program", new_program}, {NULL, NULL}};
  define_kind(L, &program_kind, metamethods);
  add_functions(L, functions);
}
