/* The commands that iris.task collects, each checked when it is added. */
#ifndef IRIS_LUA_COMMAND_H
#define IRIS_LUA_COMMAND_H

#include "compat.h"

void open_command(lua_State *L);

#endif
