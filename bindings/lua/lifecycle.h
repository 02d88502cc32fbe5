/* Starting a session's runtime, and ending it: by iris.finalize, lua_close, Ctrl-C or exit. */
#ifndef IRIS_LUA_LIFECYCLE_H
#define IRIS_LUA_LIFECYCLE_H

#include "session.h"

/* What comes before irt_destroy, and after it. */
void prepare_for_end(lua_State *L, struct session *session);
void forget_runtime(lua_State *L, struct session *session);

void open_lifecycle(lua_State *L);

#endif
