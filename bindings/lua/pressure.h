/* Lua sees a DMEM as a few hundred bytes, so its collector would let gigabytes of dropped ones
 * pile up. Steps of the collector mean something else in each Lua version; a full collection,
 * paid for by as many bytes of new buffers as Lua's heap has, works alike in all. */
#ifndef IRIS_LUA_PRESSURE_H
#define IRIS_LUA_PRESSURE_H

#include "session.h"

/* Collects, if `bytes` more would be too much growth since the last time. */
void relieve_pressure(lua_State *L, struct session *session, size_t bytes);

void add_pressure(struct session *session, size_t bytes);
void remove_pressure(struct session *session, size_t bytes);

#endif
