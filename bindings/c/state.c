#include "state.h"

#include "../lua/core.h"
#include "../lua/element.h"
#include "bundle.h"

#include <dlfcn.h>
#include <string.h>

/* In the registry. */
static const char RUNNER[] = "iris.frontend";

/* ---- Whose Lua ---- */

static Dl_info library_of(void (*function)(void)) {
  Dl_info info = {0};
  dladdr((void *)function, &info);
  return info;
}

static irt_status refuse_other_lua(void) {
  return irt_fail(IRT_INVALID,
                  "this process has another Lua than " LUA_VERSION ", which libirt-frontend was "
                  "built for: install lua-iris with that one's LUA_VERSION");
}

/* A program's own Lua takes the place of ours for the names that it has. */
irt_status check_lua_version(void) {
  void *common = library_of((void (*)(void))luaL_newstate).dli_fbase;
  return common == library_of(function_of_this_version()).dli_fbase ? IRT_OK : refuse_other_lua();
}

irt_status publish_lua(void) {
  const char *path = library_of((void (*)(void))lua_gettop).dli_fname;
  void *library = path ? dlopen(path, RTLD_NOW | RTLD_NOLOAD | RTLD_GLOBAL) : NULL;
  if (library) dlclose(library);
  return dlsym(RTLD_DEFAULT, "lua_gettop") == (void *)lua_gettop ? IRT_OK : refuse_other_lua();
}

/* ---- Calls ---- */

struct invocation {
  state_action *action;
  void *request;
  int given;
};

static int run_action(lua_State *L) {
  const struct invocation *invocation = lua_touserdata(L, -1);
  lua_pop(L, 1);
  invocation->action(L, invocation->request);
  return invocation->given;
}

static irt_status take_error(lua_State *L, irt_status failure) {
  irt_fail(failure, "%s", lua_type(L, -1) == LUA_TSTRING ? lua_tostring(L, -1) : "Lua raised");
  lua_pop(L, 1);
  return failure;
}

irt_status state_call(lua_State *L, state_action *action, void *request, irt_status failure,
                      int taken, int given) {
  lua_getfield(L, LUA_REGISTRYINDEX, RUNNER);
  if (lua_isnil(L, -1)) {
    lua_pop(L, taken + 1);
    return irt_fail(IRT_INVALID, "the Lua state has no runtime: call irt_lua_share first");
  }
  lua_insert(L, -taken - 1);
  lua_pushlightuserdata(L, &(struct invocation){action, request, given});
  int outcome = lua_pcall(L, taken + 1, given, 0);
  return outcome ? take_error(L, outcome == LUA_ERRMEM ? IRT_NO_MEMORY : failure) : IRT_OK;
}

/* ---- Opening ---- */

static int search_bundle(lua_State *L) {
  const char *module = luaL_checkstring(L, 1);
  for (const struct bundled *file = bundle; file->module; file++) {
    if (strcmp(file->module, module) != 0) continue;
    if (luaL_loadbuffer(L, file->source, file->size, file->chunk_name) != 0) lua_error(L);
    return 1;
  }
  return 0;
}

/* It goes first, since modules from an installation may be of another release. */
static void add_searcher(lua_State *L, int package) {
  lua_getfield(L, package, SEARCHERS);
  for (size_t i = raw_length(L, -1); i > 0; i--) {
    push_item(L, -1, i);
    set_item(L, -2, i + 1);
  }
  lua_pushcfunction(L, search_bundle);
  set_item(L, -2, 1);
}

/* A number, from the name of its type and its bytes. */
static int decode_number(lua_State *L) {
  struct element element = {0};
  memcpy(&element, lua_tostring(L, 2), min_size(raw_length(L, 2), sizeof element));
  push_element(L, check_type_name(L, lua_tostring(L, 1)), &element);
  return 1;
}

static void open_embedding(lua_State *L) {
  static const luaL_Reg functions[] = {{"decode_number", decode_number}, {NULL, NULL}};
  add_functions(L, functions);
  push_function(L, run_action);
  lua_setfield(L, LUA_REGISTRYINDEX, RUNNER);
}

static int open_modules(lua_State *L) {
  check_version(L);
  lua_settop(L, 0);
  enum { LOADED = 1, PACKAGE };
  lua_getfield(L, LUA_REGISTRYINDEX, "_LOADED");
  if (lua_istable(L, LOADED)) lua_getfield(L, LOADED, "package");
  if (!lua_istable(L, PACKAGE)) luaL_error(L, "the Lua state needs its standard libraries first");
  /* iris/core.so holds an engine of its own, which must never touch this one's runtimes. */
  lua_getfield(L, LOADED, "iris.core");
  if (!lua_isnil(L, -1)) luaL_error(L, "the Lua state has already loaded iris");
  push_core(L, open_embedding);
  lua_setfield(L, LOADED, "iris.core");
  add_searcher(L, PACKAGE);
  lua_getglobal(L, "require");
  lua_pushliteral(L, "iris.luajit");
  lua_call(L, 1, 0);
  return 0;
}

irt_status state_open(lua_State *L) {
  return call_protected(L, open_modules) ? IRT_OK : take_error(L, IRT_INVALID);
}

/* ---- For actions ---- */

void push_export(lua_State *L, const char *module, const char *name) {
  lua_getglobal(L, "require");
  lua_pushstring(L, module);
  lua_call(L, 1, 1);
  lua_getfield(L, -1, name);
  lua_remove(L, -2);
}

void adopt_runtime(lua_State *L, irt_runtime *runtime) {
  get_session(L)->runtime = runtime;
  push_export(L, "iris.runtime", "adopt");
  lua_call(L, 0, 0);
}

void *kept_memory(lua_State *L, int kept, size_t size) {
  void *memory = memset(push_bare_userdata(L, size), 0, size);
  set_item(L, kept, raw_length(L, kept) + 1);
  return memory;
}

const char *check_given(lua_State *L, const char *text, const char *what) {
  if (!text) raise_error(L, "%s is NULL", what);
  return text;
}

const struct element_type *check_type_name(lua_State *L, const char *name) {
  if (!name) return NULL;
  lua_pushstring(L, name);
  const struct element_type *type = check_element_type(L, lua_gettop(L));
  lua_pop(L, 1);
  return type;
}
