/* The names that Lua has for access modes. */
#ifndef IRIS_LUA_MODE_H
#define IRIS_LUA_MODE_H

#include <iris/runtime.h>

/* 0 unless the name is "r", "w" or "rw". */
irt_mode mode_named(const char *name);
const char *mode_name(irt_mode mode);

#endif
