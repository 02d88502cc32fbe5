#include "loading.h"

#include "../object.h"
#include "../raise.h"
#include "scripted.h"
#include "watch.h"

#include "base/file.h"

#include <iris/policy.h>

#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* PRIVATE.loader, for the life of the script's state. `loading` comes before all other locks. */
struct loader {
  pthread_mutex_t loading; /* so that a watch cannot undo a later load */
};

/* A userdata, whose uservalue keeps the recipe's strings alive. The one in force is held in
 * PRIVATE.origins, under the policy's name. */
struct origin {
  struct loader *loader;
  struct recipe recipe;
  bool is_library;
  bool in_force; /* guarded by `loading` */
  struct watch *watch;
  file_path file; /* absolute, since the process may change its directory */
};

static struct loader *get_loader(lua_State *L) {
  lua_getfield(L, PRIVATE, "loader");
  struct loader *loader = lua_touserdata(L, -1);
  lua_pop(L, 1);
  return loader;
}

void forget_policies(lua_State *L) {
  *get_loader(L) = (struct loader){.loading = PTHREAD_MUTEX_INITIALIZER};
}

/* ---- Loading ---- */

static irt_status load_from(const struct origin *origin) {
  const struct recipe *recipe = &origin->recipe;
  return origin->is_library ? irt_policy_load(recipe->runtime, recipe->name, recipe->file)
                            : scripted_define(recipe);
}

static void reload(void *user) {
  const struct origin *origin = user;
  pthread_mutex_lock(&origin->loader->loading);
  if (origin->in_force && load_from(origin) != IRT_OK)
    fprintf(stderr, "iris: policy '%s' stays as it was: %s\n", origin->recipe.name,
            irt_last_error());
  pthread_mutex_unlock(&origin->loader->loading);
}

/* The watch starts first, so that no save falls between the two. `old` may be NULL. */
static irt_status put_in_force(struct origin *origin, struct origin *old, bool watched) {
  pthread_mutex_lock(&origin->loader->loading);
  irt_status status = watched ? watch_start(origin->file, reload, origin, &origin->watch) : IRT_OK;
  if (status == IRT_OK) status = load_from(origin);
  origin->in_force = status == IRT_OK;
  struct origin *loser = origin->in_force ? old : origin;
  if (loser) loser->in_force = false;
  pthread_mutex_unlock(&origin->loader->loading);
  if (loser) watch_stop(loser->watch);
  return status;
}

static struct bytes bytes_field(lua_State *L, int table, const char *key) {
  struct bytes bytes = {0};
  lua_getfield(L, table, key);
  bytes.data = lua_tolstring(L, -1, &bytes.size);
  lua_pop(L, 1);
  return bytes;
}

static struct limits read_limits(lua_State *L, int table) {
  lua_getfield(L, table, "time_limit");
  double seconds = lua_tonumber(L, -1);
  lua_pop(L, 1);
  return (struct limits){seconds, (size_t)integer_field(L, table, "memory_limit")};
}

static void locate(lua_State *L, struct origin *origin, const char *path) {
  file_path directory = "";
  if ((path[0] != '/' && !getcwd(directory, sizeof directory)) ||
      !path_format(origin->file, "%s%s%s", directory, *directory ? "/" : "", path))
    raise_error(L, "cannot find %s: %s", path, strerror(errno));
  origin->recipe.file = origin->file;
}

static struct origin *push_origin(lua_State *L, int table) {
  struct origin *origin = lua_newuserdata(L, sizeof *origin);
  *origin = (struct origin){.loader = get_loader(L),
                            .is_library = boolean_field(L, table, "is_library"),
                            .recipe = {.name = string_field(L, table, "name"),
                                       .limits = read_limits(L, table),
                                       .confine = bytes_field(L, table, "confine"),
                                       .pace = bytes_field(L, table, "pace"),
                                       .assemble = bytes_field(L, table, "assemble"),
                                       .source = bytes_field(L, table, "source"),
                                       .params = bytes_field(L, table, "params")}};
  const char *path = string_field(L, table, "path");
  if (path) locate(L, origin, path);
  lua_pushvalue(L, table);
  set_uservalue(L, -2);
  return origin;
}

/* Returns the cause of a failure. The name's entry is made first, so that nothing can raise once
 * a thread has the origin. */
static int load_policy(lua_State *L) {
  enum { RECIPE = 1, ORIGIN, ORIGINS, NAME, OLD };
  struct session *session = get_session(L);
  if (session->runtime) check_running(L, session);
  lua_settop(L, RECIPE);
  struct origin *origin = push_origin(L, RECIPE);
  bool watched = boolean_field(L, RECIPE, "watch") && !session->stopping;
  lua_getfield(L, PRIVATE, "origins");
  lua_getfield(L, RECIPE, "name");
  lua_getfield(L, ORIGINS, origin->recipe.name);
  lua_pushvalue(L, NAME);
  lua_pushboolean(L, false);
  lua_rawset(L, ORIGINS);

  origin->recipe.runtime = session->runtime;
  irt_status status = session->runtime ? put_in_force(origin, lua_touserdata(L, OLD), watched)
                                       : irt_fail(IRT_INVALID, "the runtime has shut down");
  lua_pushvalue(L, NAME);
  lua_pushvalue(L, status == IRT_OK ? ORIGIN : OLD);
  lua_rawset(L, ORIGINS);
  lua_pushstring(L, status == IRT_OK ? NULL : irt_last_error());
  return 1;
}

irt_status load_for_simulation(lua_State *L, int table, irt_runtime *runtime,
                               const double *virtual_time) {
  struct origin *origin = push_origin(L, table);
  origin->recipe.runtime = runtime;
  origin->recipe.virtual_time = virtual_time;
  return load_from(origin);
}

void stop_watching(lua_State *L) {
  lua_getfield(L, PRIVATE, "origins");
  for (lua_pushnil(L); lua_next(L, -2);) {
    watch_stop(((struct origin *)lua_touserdata(L, -1))->watch);
    lua_pop(L, 1);
    lua_pushvalue(L, -1);
    lua_pushnil(L);
    lua_rawset(L, -4);
  }
  lua_pop(L, 1);
}

/* ---- Plain data ---- */

static int encode(lua_State *L) {
  lua_settop(L, 1);
  lua_getfield(L, PRIVATE, "devices");
  lua_insert(L, 1);
  plain_encode(L, 1);
  return 1;
}

static int decode(lua_State *L) {
  lua_settop(L, 1);
  lua_getfield(L, PRIVATE, "devices");
  plain_decode(L, (struct bytes){lua_tostring(L, 1), raw_length(L, 1)}, 2);
  return 1;
}

static int push_blob(lua_State *L) {
  const blob *bytes = lua_touserdata(L, 1);
  lua_pushlstring(L, blob_text(bytes), bytes->size);
  return 1;
}

/* The copy moves into a string under protection, so that an error leaks nothing. */
static int policy_state(lua_State *L) {
  enum { NAME = 1, DEVICES, ENCODED };
  const char *name = luaL_checkstring(L, NAME);
  blob state = {0};
  const struct session *session = get_session(L);
  if (session->runtime) check_running(L, session);
  lua_settop(L, NAME);
  lua_getfield(L, PRIVATE, "devices");
  lua_pushcfunction(L, push_blob);
  lua_pushlightuserdata(L, &state);
  irt_status status =
      session->runtime ? scripted_copy_state(session->runtime, name, &state) : IRT_OK;
  if (status == IRT_OK && lua_pcall(L, 1, 1, 0) != 0) status = out_of_memory();
  blob_free(&state);
  check_status(L, status);
  plain_decode(L, (struct bytes){lua_tostring(L, ENCODED), raw_length(L, ENCODED)}, DEVICES);
  lua_pushboolean(L, raw_length(L, ENCODED) > 0);
  return 2;
}

/* ---- Opening ---- */

void open_loading(lua_State *L) {
  static const luaL_Reg functions[] = {{"load_policy", load_policy},

                                       {"policy_state", policy_state},
                                       {"encode", encode},
                                       {"decode", decode},
                                       {NULL, NULL}};
  struct loader *loader = push_bare_userdata(L, sizeof *loader);
  *loader = (struct loader){.loading = PTHREAD_MUTEX_INITIALIZER};
  lua_setfield(L, PRIVATE, "loader");
  lua_newtable(L);
  lua_setfield(L, PRIVATE, "origins");
  add_functions(L, functions);
}
