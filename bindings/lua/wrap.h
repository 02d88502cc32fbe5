/* iris.wrap: a DMEM on memory that another owns. loan.h gives it back. */
#ifndef IRIS_LUA_WRAP_H
#define IRIS_LUA_WRAP_H

#include "compat.h"

void open_wrap(lua_State *L);

#endif
