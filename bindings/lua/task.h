/* Submitted tasks. */
#ifndef IRIS_LUA_TASK_H
#define IRIS_LUA_TASK_H

#include "object.h"

struct task {
  struct object object;
  irt_task handle; /* has no slot once the ledger has found the task done */
  int device;      /* from then on */
  bool pinned;     /* something is pinned at the task's address until it has finished */
};

extern const struct kind task_kind;

/* Names only a metatable: that of task_kind, with a finalizer. */
extern const struct kind failed_task_kind;

/* A task that is yet to be submitted, at the start of `size` bytes. After this there is room for
 * it in the ledger, until Lua code next runs. */
struct task *push_task(lua_State *L, struct session *session, size_t size);

/* The task must be on top of the stack, and no Lua code may have run since push_task. */
void submit_task(lua_State *L, struct session *session, struct task *task,
                 const irt_task_desc *desc);

void open_task(lua_State *L);

#endif
