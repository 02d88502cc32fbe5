/* Devices as a policy sees them, and its answers. Each device is one table for the life of the
 * state, so it may be kept and used as a key. */
#ifndef IRIS_LUA_POLICY_DEVICES_H
#define IRIS_LUA_POLICY_DEVICES_H

#include "scene.h"

void open_devices(lua_State *L, struct scene *scene);

/* The engine's index of the device at that stack index; -1 for any other value. */
int to_device(lua_State *L, const struct scene *scene, int index);

/* Makes the table on top of the stack a list of exactly `devices`. */
void list_devices(lua_State *L, const struct scene *scene, irt_device_set devices);

/* What select's answer, on top of the stack, stands for. Raises unless it is some of `offered`. */
irt_device_set read_answer(lua_State *L, const struct scene *scene, irt_device_set offered);

#endif
