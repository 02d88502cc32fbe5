/* Compiling for a target that is named, with no runtime and no driver. */
#ifndef IRIS_LUA_COMPILE_H
#define IRIS_LUA_COMPILE_H

#include "compat.h"

void open_compile(lua_State *L);

#endif
