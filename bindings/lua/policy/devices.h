/* Devices as a policy sees them, and its answers. Each device is one table for the life of the
 * state, so it may be kept and used as a key. */
#ifndef IRIS_LUA_POLICY_DEVICES_H
#define IRIS_LUA_POLICY_DEVICES_H

#include "scene.h"

void open_devices(lua_State *L, struct scene *scene);

/* The engine's index of the device at that stack index; -1 for any other value. A policy's only
 * light userdata are handles, which are never an address. */
static inline int to_device(lua_State *L, const struct scene *scene, int index) {
  const void *address = lua_topointer(L, index);
  for (unsigned i = 0; i < scene->device_count; i++)
    if (scene->devices[i].address == address) return (int)i;
  return -1;
}

/* Makes the table on top of the stack a list of exactly `devices`. */
void list_devices(lua_State *L, const struct scene *scene, irt_device_set devices);

/* ---- These neither allocate nor raise ---- */

/* Whether the table at that absolute index is such a list already. */
bool lists_devices(lua_State *L, const struct scene *scene, int table, irt_device_set devices);

/* Brings the devices' `queued` up to date, before a call. */
void update_gauges(lua_State *L, struct scene *scene);

/* What select's answer, on top of the stack, stands for. Fails unless that is some of `offered`.
 * It may leave more on the stack. */
irt_status read_answer(lua_State *L, const struct scene *scene, irt_device_set offered,
                       irt_device_set *chosen);

#endif
