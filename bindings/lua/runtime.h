/* Questions to the runtime as a whole, and waits for all of it. */
#ifndef IRIS_LUA_RUNTIME_H
#define IRIS_LUA_RUNTIME_H

#include "compat.h"

void open_runtime(lua_State *L);

#endif
