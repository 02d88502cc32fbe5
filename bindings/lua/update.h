/* The methods of a DMEM that are tasks: fill, assign and flush. */
#ifndef IRIS_LUA_UPDATE_H
#define IRIS_LUA_UPDATE_H

#include "compat.h"

void open_update(lua_State *L);

#endif
