/* Errors that point at the script's line, whichever layer of the library finds them. */
#ifndef IRIS_LUA_RAISE_H
#define IRIS_LUA_RAISE_H

#include "compat.h"

#include <iris/runtime.h>

_Noreturn void raise_error(lua_State *L, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Raises irt_last_error. */
_Noreturn void raise_failure(lua_State *L);

static inline void check_status(lua_State *L, irt_status status) {
  if (status != IRT_OK) raise_failure(L);
}

void open_raise(lua_State *L);

#endif
