/* Submitted tasks. */
#ifndef IRIS_LUA_TASK_H
#define IRIS_LUA_TASK_H

#include "ledger.h"

extern const struct kind task_kind;

/* A task that is yet to be submitted, at the start of `size` bytes. After this there is room for
 * it in the ledger, until Lua code next runs. */
struct task *push_task(lua_State *L, struct session *session, size_t size);

/* The task must be on top of the stack, and no Lua code may have run since push_task. */
void submit_task(lua_State *L, struct session *session, struct task *task,
                 const irt_task_desc *desc);

/* The same for a task that the caller has given to the engine, with that result. */
void track_task(lua_State *L, struct session *session, struct task *task, irt_status submission);

/* Keeps the value at `index` alive until the task has finished. */
void pin_for_task(lua_State *L, struct task *task, int index);

void check_not_recorded(lua_State *L, const struct task *task);

void open_task(lua_State *L);

#endif
