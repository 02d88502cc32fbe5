/* A kernel's version for one back end, from the table that iris.kernel.describe made. */
#ifndef IRIS_LUA_VERSION_H
#define IRIS_LUA_VERSION_H

#include "compat.h"

#include <iris/runtime.h>

enum { VERSION_ARRAYS = 3 };

/* Reads the table on top of the stack. The result points into it, and into at most VERSION_ARRAYS
 * arrays, which are put beneath it. */
irt_kernel_version read_version(lua_State *L);

#endif
