/* The life of tasks' engine handles; session.h describes struct ledger. */
#ifndef IRIS_LUA_LEDGER_H
#define IRIS_LUA_LEDGER_H

#include "object.h"

struct task {
  struct object object;
  irt_task handle;  /* has no slot once the ledger has found the task done */
  int device;       /* from then on */
  bool pinned;      /* something is pinned at the task's address until it has finished */
  bool is_recorded; /* into a graph, so it has no handle and never runs by itself */
};

/* Names only a metatable: that of task_kind, with a finalizer. */
extern const struct kind failed_task_kind;

struct ledger_entry {
  struct task *task;
  int anchor;
};

/* Settles the tasks that have finished. Neither raises nor runs Lua code. */
void ledger_sweep(lua_State *L, struct ledger *ledger);

/* Sweeps, and leaves at least one spare entry. Runs no Lua code. */
void ledger_make_room(lua_State *L, struct ledger *ledger);

/* The number of its latest task, or 0. */
uint64_t ledger_latest(const struct ledger *ledger);

/* Waits for the tasks up to that number, and leaves their failures unseen. */
irt_status ledger_await(const struct ledger *ledger, uint64_t latest);

/* Forgets all tasks, whose handles went with their runtime. */
void ledger_clear(lua_State *L, struct ledger *ledger);

#endif
