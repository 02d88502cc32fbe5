/* iris.host: a Lua function as a task. */
#ifndef IRIS_LUA_CALL_H
#define IRIS_LUA_CALL_H

#include "dmem.h"

/* The dense array in which the running host task has one of its arguments. */
struct window {
  const struct dmem *dmem;
  char *data;
};

/* The argument that contains `dmem` and allows `mode`. Raises if there is none. */
struct window find_window(lua_State *L, const struct call *call, const struct dmem *dmem,
                          irt_mode mode);

/* The element of `dmem` with that flat index. */
char *window_element(struct window window, const struct dmem *dmem, size_t flat);

void open_call(lua_State *L);

#endif
