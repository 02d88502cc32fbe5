#include "program.h"

#include "mode.h"
#include "raise.h"
#include "version.h"

#include "cluster/agreement.h"
#include "task/kernel.h"

#include <string.h>

const struct kind program_kind = {"iris.program", "a kernel"};

/* Reads the table on top of the stack. iris.kernel.describe documents its fields. */

static struct param read_param(lua_State *L, int kept) {
  const char *kind = string_field(L, -1, "kind");
  const char *type = string_field(L, -1, "type");
  struct param param = {.kind = IRT_PARAM_BUFFER,
                        .mode = mode_named(string_field(L, -1, "mode")),
                        .type = type ? find_element_type(type) : NULL,
                        .name = string_field(L, -1, "name")};
  if (strcmp(kind, "scratch") == 0) param.kind = IRT_PARAM_SCRATCH;
  if (strcmp(kind, "struct") == 0) param.kind = IRT_PARAM_STRUCT;
  lua_getfield(L, -1, "layout");
  if (lua_istable(L, -1)) param.layout = read_value_type(L, kept);
  lua_pop(L, 1);
  if (strcmp(kind, "scalar") == 0) {
    param.type = scalar_type(type);
    param.kind = param.type->kind;
  }
  return param;
}

/* Leaves the arrays that `desc` points to on the stack. */
static void read_versions(lua_State *L, int list, irt_kernel_desc *desc) {
  size_t count = raw_length(L, list);
  luaL_checkstack(L, VERSION_ARRAYS * (int)count + LUA_MINSTACK, "a kernel's versions");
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
  lua_newtable(L);
  int kept = lua_gettop(L);
  lua_pushvalue(L, description);
  lua_setfield(L, kept, "description");
  for (size_t i = 0; i < count; i++) {
    push_item(L, -3, i + 1);
    struct param *param = &program->params[i];
    *param = read_param(L, kept);
    param->place = program->struct_bytes;
    if (param->kind == IRT_PARAM_STRUCT && param->layout)
      program->struct_bytes += param->layout->size;
    lua_pop(L, 1);
  }
  set_uservalue(L, -2);
  return program;
}

/* Puts the array beneath the table, to keep it alive. */
static void read_members(lua_State *L, irt_param *param) {
  lua_getfield(L, -1, "members");
  param->member_count = lua_istable(L, -1) ? raw_length(L, -1) : 0;
  irt_member *members = push_bare_userdata(L, param->member_count * sizeof *members);
  lua_insert(L, -3);
  for (size_t i = 0; i < param->member_count; i++) {
    push_item(L, -1, i + 1);
    const struct element_type *type = scalar_type(string_field(L, -1, "type"));
    members[i] = (irt_member){type->kind, type->size, (size_t)integer_field(L, -1, "offset")};
    lua_pop(L, 1);
  }
  lua_pop(L, 1);
  param->members = members;
}

/* Leaves what the result points to on the stack. */
static irt_param engine_param(lua_State *L, int descriptions, const struct program *program,
                              size_t index) {
  const struct param *param = &program->params[index];
  irt_param made = {.name = param->name, .kind = param->kind};
  luaL_checkstack(L, LUA_MINSTACK, "a kernel's structs");
  push_item(L, descriptions, index + 1);
  made.alignment = (size_t)integer_field(L, -1, "alignment");
  if (param->kind == IRT_PARAM_STRUCT && param->layout) {
    made.size = param->layout->size;
    read_members(L, &made);
  } else if (param->type && param->kind != IRT_PARAM_SCRATCH) {
    made.size = param->type->size;
  }
  lua_pop(L, 1);
  return made;
}

/* Versions and defines are left out, since they may suit one rank's devices. */
static uint64_t fingerprint(const struct program *program, const char *portable_source) {
  uint64_t hash = digest_text(digest_text(0, program->name), portable_source);
  for (size_t i = 0; i < program->param_count; i++)
    hash = digest_text(hash, program->params[i].type ? program->params[i].type->name : NULL);
  return hash;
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
  desc.needs_group = program->needs_group;
  uint64_t hash = fingerprint(program, string_field(L, DESCRIPTION, "source"));
  int made = lua_gettop(L);
  lua_getfield(L, DESCRIPTION, "params");
  for (size_t i = 0; i < program->param_count; i++)
    params[i] = engine_param(L, made + 1, program, i);

  check_live(L, session, &program->object);
  irt_kernel *handle = NULL;
  check_status(L, irt_kernel_create(session->runtime, &desc, &handle));
  handle->fingerprint = hash;
  program->handle = handle;
  lua_settop(L, made);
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
