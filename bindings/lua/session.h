/* What one Lua state knows of the engine. */
#ifndef IRIS_LUA_SESSION_H
#define IRIS_LUA_SESSION_H

#include "compat.h"
#include "exit.h"

/* Every C function of the module has these upvalues, so none of them looks up a string. */
#define SESSION lua_upvalueindex(1)
#define ANCHORS lua_upvalueindex(2) /* see struct ledger */
#define TASK_METATABLE lua_upvalueindex(3)
#define PRIVATE lua_upvalueindex(4) /* what is needed less often, by name or by address */
enum { UPVALUE_COUNT = 4 };

/* These give a function those upvalues. The second fills the table on top of the stack. */
static inline void push_function(lua_State *L, lua_CFunction function) {
  for (int i = 1; i <= UPVALUE_COUNT; i++) lua_pushvalue(L, lua_upvalueindex(i));
  lua_pushcclosure(L, function, UPVALUE_COUNT);
}

static inline void add_functions(lua_State *L, const luaL_Reg *functions) {
  for (; functions && functions->name; functions++) {
    push_function(L, functions->func);
    lua_setfield(L, -2, functions->name);
  }
}

/* The tasks that hold an engine handle. A finalizer for each would be slow and would let handles
 * pile up between collections, so ANCHORS keeps a task alive until a sweep finds it finished.
 *
 * Every entry owns one index of ANCHORS; those from `count` on are spare. */
struct ledger {
  struct ledger_entry *entries;
  size_t count, capacity;
  size_t sweep_at; /* at most `capacity` */
};

/* See pressure.h. */
struct pressure {
  size_t live_bytes;    /* of the DMEMs that are neither freed nor collected */
  size_t settled_bytes; /* the least that has been since the last forced collection */
  struct cohort {
    size_t bytes, buffers;
    uint64_t begun_after; /* a task's number */
  } cohort;
};

enum ctrl_c {
  CTRL_C_NONE,
  CTRL_C_OWED,  /* it ended a host task, and has yet to end a wait */
  CTRL_C_RAISED /* by a wait, and the script has neither submitted nor waited since */
};

/* The engine's functions that treat distributed data in their own way. */
struct data_calls {
  irt_status (*submit)(irt_runtime *runtime, const irt_task_desc *desc, irt_task *task);
  irt_status (*acquire)(irt_dmem *dmem, irt_mode mode, irt_lease **lease, void **data);
  irt_status (*get)(irt_dmem *dmem, size_t index, void *element);
  irt_status (*set)(irt_dmem *dmem, size_t index, const void *element);
  irt_status (*free)(irt_dmem *dmem);
  void (*release_whole)(irt_dmem *dmem);
};

/* A runtime's, until it distributes something. */
extern const struct data_calls ordinary_calls;

/* A userdata that lasts as long as the state, through any number of runtimes.
 *
 * Anything that allocates may run the script's finalizers, and they may call this module. So a
 * function makes its Lua objects first, and only then checks the handles it gives the engine. */
struct session {
  irt_runtime *runtime; /* NULL while there is none */
  uint64_t epoch;       /* changes when a runtime starts or ends, which retires every object */
  struct ledger ledger;
  const struct data_calls *calls;
  struct world *world;                     /* once it has joined other ranks */
  void (*end_script)(struct world *world); /* set with it, since only iris.core has the code */

  bool recording;    /* a graph, so nothing may run */
  struct call *call; /* the iris.host task that is running */
  lua_State *caller; /* the coroutine that those tasks run on */
  int call_runner;   /* a reference in the registry */

  size_t leases;      /* held by the script or by a bulk copy */
  size_t copies;      /* bulk copies that are under way */
  bool loans_overdue; /* wraps were collected when they could not wait */
  bool has_borrowed;  /* memory, which may be Lua's */
  struct pressure pressure;

  const void *closer; /* see renew_closer */
  bool stopping;      /* irt_destroy is under way, and will free every handle */
  bool closed;        /* by lua_close */
  struct exit_watch exit_watch;

  /* Only in iris/core.so, where Lua is the program. Lua 5.1 may not tell, and `caller` stands in.
   */
  lua_State *main_thread;
  bool heeds_ctrl_c;
  enum ctrl_c ctrl_c;

  /* Set if the runtime is an application's, which Lua neither starts nor ends. lua_close calls it
   * before other finalizers, and for the last time after them. */
  void (*on_close)(lua_State *L, bool is_last);
};

static inline struct session *get_session(lua_State *L) { return lua_touserdata(L, SESSION); }

/* Whether this is a forked child that still has its parent's runtime. */
bool has_inherited_runtime(const struct session *session);

/* Raises unless this process has a runtime. */
void check_running(lua_State *L, const struct session *session);

/* `action` completes "a host task cannot". */
void check_outside_call(lua_State *L, const struct session *session, const char *action);

/* The same, and for a script that is recording a graph. */
void check_may_run(lua_State *L, struct session *session, const char *action);

/* Pops a value and keeps it alive until it is unpinned or the runtime ends. */
void pin(lua_State *L, void *key);
void push_pinned(lua_State *L, void *key);
void unpin(lua_State *L, void *key);
void clear_pins(lua_State *L);

/* lua_close finalizes the newest objects first. After this call the runtime ends before any
 * object that exists now, which its tasks or its write-backs may still need. */
void renew_closer(lua_State *L, struct session *session);

#endif
