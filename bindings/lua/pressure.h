/* Keeps a script that drops large buffers in flat memory.
 *
 * Lua sees a DMEM as a few hundred bytes, so its collector would let gigabytes of dropped ones
 * pile up. Steps of the collector mean something else in each Lua version; a full collection,
 * paid for by as many bytes of new buffers as Lua's heap has, works alike in all.
 *
 * A dropped buffer also lives until its tasks have run, and the window has room for thousands. So
 * such buffers are counted in cohorts, and the script may be only two cohorts ahead of its tasks.
 */
#ifndef IRIS_LUA_PRESSURE_H
#define IRIS_LUA_PRESSURE_H

#include "session.h"

/* Before a buffer of `bytes` is made. It may wait, run host tasks and collect. */
void relieve_pressure(lua_State *L, struct session *session, size_t bytes);

void add_pressure(struct session *session, size_t bytes);
void remove_pressure(struct session *session, size_t bytes);

/* Of a buffer that from now on may be alive only because of tasks. */
void leave_to_tasks(struct session *session, size_t bytes);

#endif
