/* k:pack and k:unpack: a parameter's structs as bytes. */
#ifndef IRIS_LUA_PACKING_H
#define IRIS_LUA_PACKING_H

#include "compat.h"

void open_packing(lua_State *L);

#endif
