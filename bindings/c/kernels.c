/* Kernels from the front end. Each stays in Lua too while C holds it, for its signature and for
 * plans. */
#include "../lua/mark.h"
#include "../lua/mode.h"
#include "frontend.h"
#include "signature.h"

enum { FEWEST_LOADS_BETWEEN_PRUNINGS = 16 };

/* Pushes the table from handles to iris.embed.KernelFacts. */
static void push_loaded(lua_State *L) { push_export(L, "iris.embed.kernels", "loaded"); }

void push_loaded_kernel(lua_State *L, irt_kernel *kernel) {
  push_loaded(L);
  lua_pushlightuserdata(L, kernel);
  lua_rawget(L, -2);
  lua_remove(L, -2);
  if (lua_isnil(L, -1)) return;
  lua_getfield(L, -1, "kernel");
  lua_remove(L, -2);
}

/* Drops those that only Lua still holds, so seldom that a load pays for two checks on average. */
static void prune(lua_State *L, struct frontend *frontend) {
  if (frontend->loads_until_pruning-- > 0) return;
  frontend->loads_until_pruning = FEWEST_LOADS_BETWEEN_PRUNINGS;
  push_loaded(L);
  for (lua_pushnil(L); lua_next(L, -2);) {
    lua_pop(L, 1);
    if (kernel_is_shared(lua_touserdata(L, -1))) {
      frontend->loads_until_pruning++;
      continue;
    }
    lua_pushvalue(L, -1);
    lua_pushnil(L);
    lua_rawset(L, -4);
  }
  lua_pop(L, 1);
}

/* ---- Specs ---- */

static void add_defines(lua_State *L, const irt_kernel_spec *spec) {
  lua_newtable(L);
  for (size_t i = 0; i < spec->define_count; i++) {
    const irt_define *define = &spec->defines[i];
    set_text(L, check_given(L, define->name, "a define's name"),
             define->value ? define->value : "1");
  }
  lua_setfield(L, -2, "defines");
}

static void add_modes(lua_State *L, const irt_kernel_spec *spec) {
  lua_newtable(L);
  for (size_t i = 0; i < spec->mode_count; i++) {
    const char *name = check_given(L, spec->modes[i].name, "a mode's name");
    irt_mode mode = spec->modes[i].mode;
    if (mode < IRT_READ || mode > IRT_READ_WRITE)
      raise_error(L, "the mode of %s must be IRT_READ, IRT_WRITE or IRT_READ_WRITE", name);
    set_text(L, name, mode_name(mode));
  }
  lua_setfield(L, -2, "modes");
}

static void push_versions(lua_State *L, const irt_kernel_spec *spec) {
  lua_newtable(L);
  for (size_t i = 0; i < spec->version_count; i++) {
    const irt_version_spec *version = &spec->versions[i];
    lua_newtable(L);
    set_text(L, "file", version->file);
    set_text(L, "source", version->source);
    set_text(L, "library", version->library);
    set_text(L, "symbol", version->symbol);
    set_text(L, "call", version->call);
    lua_setfield(L, -2, check_given(L, version->backend, "a version's back end"));
  }
}

void push_params(lua_State *L, const irt_param *params, size_t count) {
  static const char *const kinds[] = {
      [IRT_PARAM_BUFFER] = "buffer", [IRT_PARAM_SCRATCH] = "scratch",
      [IRT_PARAM_SIGNED] = "int",    [IRT_PARAM_UNSIGNED] = "uint",
      [IRT_PARAM_REAL] = "real",     [IRT_PARAM_COMPLEX] = "complex",
      [IRT_PARAM_STRUCT] = "struct"};
  lua_newtable(L);
  for (size_t i = 0; i < count; i++) {
    if ((size_t)params[i].kind >= COUNT_OF(kinds))
      raise_error(L, "parameter %zu is of no known kind", i + 1);
    lua_newtable(L);
    set_text(L, "kind", kinds[params[i].kind]);
    set_count(L, "size", params[i].size);
    set_item(L, -2, i + 1);
  }
}

/* ---- Loading ---- */

struct load {
  const irt_kernel_spec *spec;
  irt_kernel *kernel;
  const irt_signature *signature;
};

static void load_kernel(lua_State *L, void *request) {
  enum { FACTS = 1, KERNEL };
  struct load *load = request;
  const irt_kernel_spec *spec = load->spec;
  prune(L, own_frontend(L));
  push_export(L, "iris.embed.kernels", "load");
  lua_newtable(L);
  set_text(L, "name", spec->name);
  set_text(L, "source", spec->source);
  set_text(L, "file", spec->file);
  set_text(L, "signature", spec->signature);
  if (spec->define_count) add_defines(L, spec);
  if (spec->mode_count) add_modes(L, spec);
  push_versions(L, spec);
  if (spec->assumed) push_params(L, spec->assumed, spec->assumed_count);
  lua_call(L, spec->assumed ? 3 : 2, 1);

  lua_getfield(L, FACTS, "kernel");
  const struct program *program = ((struct kernel *)lua_touserdata(L, KERNEL))->program;
  load->signature = read_signature(L, program, FACTS);
  push_loaded(L);
  lua_pushlightuserdata(L, program->handle);
  lua_pushvalue(L, FACTS);
  lua_rawset(L, -3);
  load->kernel = irt_kernel_retain(program->handle);
}

irt_status irt_kernel_load(irt_runtime *runtime, const irt_kernel_spec *spec, irt_kernel **kernel,
                           const irt_signature **signature) {
  struct load load = {.spec = spec};
  TRY(frontend_call(runtime, load_kernel, &load, IRT_INVALID));
  *kernel = load.kernel;
  if (signature) *signature = load.signature;
  return IRT_OK;
}

struct reducer {
  const char *operation, *type;
  irt_reduction *reduction;
};

static void load_reduction(lua_State *L, void *request) {
  const struct reducer *reducer = request;
  push_export(L, "iris.embed.kernels", "reduction");
  lua_pushstring(L, check_given(L, reducer->operation, "the operation"));
  lua_pushstring(L, reducer->type);
  lua_call(L, 2, 1);
  irt_arg arg = {.value = reducer->reduction};
  to_marked_dmem(L, lua_gettop(L), &arg);
  *reducer->reduction = *(const irt_reduction *)arg.value;
  irt_kernel_retain(reducer->reduction->combine);
}

irt_status irt_reduction_load(irt_runtime *runtime, const char *operation, const char *type,
                              irt_reduction *reduction) {
  return frontend_call(runtime, load_reduction, &(struct reducer){operation, type, reduction},
                       IRT_INVALID);
}
