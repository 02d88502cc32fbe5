#include "devices.h"

#include "base/blob.h"
#include "exec/policy_api.h"

#include <string.h>

/* ---- Lists ---- */

/* The policy may have sorted the list, or added to it, since it was last filled. */
void list_devices(lua_State *L, const struct scene *scene, irt_device_set devices) {
  size_t count = 0;
  while (devices) {
    push_reference(L, scene->devices[take_lowest(&devices)].table);
    set_item(L, -2, ++count);
  }
  for (size_t length; (length = raw_length(L, -1)) > count;) {
    lua_pushnil(L);
    set_item(L, -2, length);
  }
}

bool lists_devices(lua_State *L, const struct scene *scene, int table, irt_device_set devices) {
  size_t count = 0;
  while (devices) {
    push_item(L, table, ++count);
    const void *address = lua_topointer(L, -1);
    lua_pop(L, 1);
    if (address != scene->devices[take_lowest(&devices)].address) return false;
  }
  return raw_length(L, table) == count;
}

/* ---- The fields that change ---- */

/* Policies compare queues all the time, and a queue changes far less often than that. So once it
 * has been read, `queued` is kept in a table, where Lua finds it without a call into C. */
static void show_queued(lua_State *L, struct shown_device *device, unsigned queued) {
  push_reference(L, device->gauges);
  lua_pushinteger(L, queued);
  lua_setfield(L, -2, "queued");
  lua_pop(L, 1);
  device->queued = queued;
}

void update_gauges(lua_State *L, struct scene *scene) {
  for (irt_device_set gauged = scene->gauged; gauged;) {
    unsigned index = take_lowest(&gauged);
    unsigned queued = policy_queued_on(scene->runtime, index);
    if (queued != scene->devices[index].queued) show_queued(L, &scene->devices[index], queued);
  }
}

static void push_queued(lua_State *L, struct scene *scene, unsigned index) {
  show_queued(L, &scene->devices[index], policy_queued_on(scene->runtime, index));
  scene->gauged |= BIT(index);
  lua_pushinteger(L, scene->devices[index].queued);
}

/* Its upvalue is the device's index. */
static int read_gauge(lua_State *L) {
  struct scene *scene = scene_of(L);
  unsigned index = (unsigned)lua_tointeger(L, lua_upvalueindex(1));
  const char *key = key_name(L);
  if (strcmp(key, "busy_seconds") == 0)
    lua_pushnumber(L, irt_load_of(scene->runtime, index).seconds);
  else if (strcmp(key, "free_memory") == 0)
    push_count(L, irt_load_of(scene->runtime, index).free_memory);
  else if (strcmp(key, "queued") == 0)
    push_queued(L, scene, index);
  else
    luaL_error(L,
               "a device has no field '%s' (it has index, name, backend, kind, model, memory, "
               "queued, busy_seconds, free_memory)",
               key);
  return 1;
}

static void push_gauges(lua_State *L, unsigned index) {
  lua_pushinteger(L, index);
  lua_pushcclosure(L, read_gauge, 1);
  push_table_with_fallback(L);
}

/* ---- The devices ---- */

static int refuse_assignment(lua_State *L) {
  return luaL_error(L, "cannot set '%s' of a device; use the device as a key in the state",
                    key_name(L));
}

static int device_tostring(lua_State *L) {
  lua_getfield(L, 1, "name");
  return 1;
}

static void set_function(lua_State *L, const char *key, lua_CFunction function) {
  lua_pushcfunction(L, function);
  lua_setfield(L, -2, key);
}

static void push_device(lua_State *L, const irt_device_info *info, unsigned index) {
  lua_newtable(L);
  set_text(L, "name", info->name);
  set_text(L, "backend", info->backend);
  set_text(L, "kind", info->kind);
  set_text(L, "model", info->model);
  push_count(L, index + 1);
  lua_setfield(L, -2, "index");
  push_count(L, info->memory);
  lua_setfield(L, -2, "memory");
}

static void push_metatable(lua_State *L, int gauges) {
  lua_newtable(L);
  push_reference(L, gauges);
  lua_setfield(L, -2, "__index");
  set_function(L, "__newindex", refuse_assignment);
  set_function(L, "__tostring", device_tostring);
  set_text(L, "__metatable", "iris.device");
}

static void open_device(lua_State *L, struct scene *scene, unsigned index) {
  struct shown_device *device = &scene->devices[index];
  push_gauges(L, index);
  device->gauges = pop_reference(L);
  push_device(L, irt_device(scene->runtime, index), index);
  push_metatable(L, device->gauges);
  lua_setmetatable(L, -2);
  device->address = lua_topointer(L, -1);
  device->table = pop_reference(L);
}

void open_devices(lua_State *L, struct scene *scene) {
  irt_device_set all = 0;
  scene->device_count = irt_device_count(scene->runtime);
  for (unsigned i = 0; i < scene->device_count; i++) {
    open_device(L, scene, i);
    all |= BIT(i);
  }
  lua_newtable(L);
  list_devices(L, scene, all);
  scene->all_devices = pop_reference(L);
  lua_newtable(L);
  scene->offered = pop_reference(L);
}

/* ---- Answers ---- */

static irt_status refuse_choice(const struct scene *scene, const char *choice, const char *quote,
                                irt_device_set offered) {
  blob offer = {0};
  while (offered) {
    blob_append_text(&offer, irt_device(scene->runtime, take_lowest(&offered))->name);
    blob_append_text(&offer, offered ? ", " : "");
  }
  irt_fail(IRT_POLICY_FAILED, "select chose %s%s%s, which was not offered (the offer was %s)",
           quote, choice, quote, blob_text(&offer));
  blob_free(&offer);
  return IRT_POLICY_FAILED;
}

static irt_status refuse_answer(const char *article, const char *answer) {
  return irt_fail(IRT_POLICY_FAILED,
                  "select must return a device, its name, a kind, a back end or a list of those, "
                  "not %s%s",
                  article, answer);
}

static irt_device_set devices_called(const struct scene *scene, const char *word,
                                     irt_device_set offered) {
  irt_device_set called = 0;
  while (offered) {
    unsigned index = take_lowest(&offered);
    const irt_device_info *info = irt_device(scene->runtime, index);
    if (strcmp(word, info->name) == 0 || strcmp(word, info->kind) == 0 ||
        strcmp(word, info->backend) == 0)
      called |= BIT(index);
  }
  return called;
}

/* A word may match nothing, as in `on`, provided that another item of its list does. */
static irt_status add_item(lua_State *L, const struct scene *scene, irt_device_set offered,
                           irt_device_set *chosen) {
  int device = to_device(L, scene, -1);
  if (device >= 0 && !(offered & BIT(device)))
    return refuse_choice(scene, irt_device(scene->runtime, (unsigned)device)->name, "", offered);
  if (device < 0 && lua_type(L, -1) != LUA_TSTRING)
    return refuse_answer(lua_isnil(L, -1) ? "" : "a ", luaL_typename(L, -1));
  *chosen |= device >= 0 ? BIT(device) : devices_called(scene, lua_tostring(L, -1), offered);
  return IRT_OK;
}

/* Leaves the last item on the stack. */
static irt_status add_list(lua_State *L, const struct scene *scene, irt_device_set offered,
                           irt_device_set *chosen) {
  int list = lua_gettop(L);
  size_t count = raw_length(L, list);
  if (!count) return refuse_answer("an ", "empty list");
  for (size_t i = 1; i <= count; i++) {
    lua_settop(L, list);
    push_item(L, list, i);
    TRY(add_item(L, scene, offered, chosen));
  }
  return IRT_OK;
}

irt_status read_answer(lua_State *L, const struct scene *scene, irt_device_set offered,
                       irt_device_set *chosen) {
  int device = to_device(L, scene, -1);
  *chosen = device >= 0 ? offered & BIT(device) : 0;
  if (*chosen) return IRT_OK;
  bool is_list = device < 0 && lua_istable(L, -1);
  TRY(is_list ? add_list(L, scene, offered, chosen) : add_item(L, scene, offered, chosen));
  return *chosen ? IRT_OK : refuse_choice(scene, lua_tostring(L, -1), "\"", offered);
}
