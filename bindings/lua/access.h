/* Reading and writing a DMEM from Lua: in order with tasks, or from inside a host task. */
#ifndef IRIS_LUA_ACCESS_H
#define IRIS_LUA_ACCESS_H

#include "compat.h"

void open_access(lua_State *L);

#endif
