/* A Lua state whose calls cannot take too much time or memory. It guards against mistakes, and is
 * no barrier to hostile code. One thread at a time may use it, and it must not move. */
#ifndef IRIS_LUA_POLICY_SANDBOX_H
#define IRIS_LUA_POLICY_SANDBOX_H

#include "../compat.h"

#include <iris/runtime.h>

struct limits {
  double seconds; /* of CPU time, for one call */
  size_t bytes;
};

enum overrun { OVERRUN_NONE, OVERRUN_TIME, OVERRUN_MEMORY, OVERRUN_STACK };

struct sandbox {
  lua_State *L;
  struct limits limits;
  int tick_instructions; /* between two looks at the limits; 0 if the code paces itself */

  lua_Alloc allocate; /* the state's own, which ours wraps */
  void *allocator;
  size_t used;
  size_t inherited; /* does not count against the limit */
  bool unmetered;

  int kept; /* the values that stay at the bottom of the stack */
  lua_CFunction action;

  unsigned runaways;    /* calls in a row that ran out of time */
  int runaway_function; /* only its success ends the row */
  double last_runaway;

  struct {
    int function;
    uintptr_t stack_base;
    double began, cpu_began; /* 0 until they are needed */
    bool outgrew;            /* the memory limit, though garbage may be to blame */
    bool refused;            /* an allocation */
    enum overrun overrun;
  } call;
  char where[LUA_IDSIZE + 16]; /* "file:line: " of the overrun */
};

/* Start from zeros. Close it even if this fails. */
irt_status sandbox_open(struct sandbox *sandbox, struct limits limits);
void sandbox_close(struct sandbox *sandbox);

/* Keeps one of the registry's values on the stack, where it is quicker to reach, and gives its
 * index. There is room for a handful. Not for use during a call. */
int sandbox_keep(struct sandbox *sandbox, int reference);

/* Calls a kept function within the limits. Whatever it raises becomes a failure. Push its arguments
 * between the first two steps. Its results stay on the stack until the third, which drops all that
 * is not kept. Nothing that is done between the steps may allocate or raise. */
void sandbox_begin(struct sandbox *sandbox, int function);
irt_status sandbox_finish(struct sandbox *sandbox, int arguments, int results);
void sandbox_clear(struct sandbox *sandbox);

/* Calls `action` in that way, with no arguments. It may allocate and raise. */
irt_status sandbox_call(struct sandbox *sandbox, lua_CFunction action);

/* The same without the memory limit, for copying data in and out. It must run no Lua code. */
irt_status sandbox_call_unmetered(struct sandbox *sandbox, lua_CFunction action);

/* Functions for Lua code: whether the current call is known to have overrun a limit, and a look at
 * the limits now, which raises if it has. */
int sandbox_has_overrun(lua_State *L);
int sandbox_check(lua_State *L);

/* For pace.lua. The first turns the hook on or off, and starts the call's time afresh. The second
 * makes a ring of tables, linked by `next`, in which one step looks at the limits. */
int sandbox_count_instructions(lua_State *L);
int sandbox_new_ring(lua_State *L);

static inline struct sandbox *sandbox_of(lua_State *L) {
  void *sandbox;
  lua_getallocf(L, &sandbox);
  return sandbox;
}

#endif
