#include "sandbox.h"

#include <lualib.h>

#include <stdio.h>
#include <string.h>
#include <time.h>

/* These stay at the bottom of the stack, since pushing a C function allocates on Lua 5.1. */
enum { HANDLER = 1, WEIGHER, RUNNER };

enum { TICK_INSTRUCTIONS = 200, RING_STEPS = 50, MOST_HALVINGS = 7, MOST_STACK_BYTES = 512 << 10 };

/* The CPU clock takes a system call, so it is read only once a call has lasted this long. */
static const double UNCOUNTED_SECONDS = 1e-3;

/* ---- Memory ---- */

static bool exceeds(const struct sandbox *sandbox, size_t used, size_t limit) {
  return used > sandbox->inherited + limit;
}

/* Not every Lua collects its garbage when an allocation is refused. So the limit is judged at the
 * next tick, after a collection, and only twice the limit is refused outright. */
static bool may_grow(struct sandbox *sandbox, size_t growth) {
  size_t limit = sandbox->limits.bytes;
  if (sandbox->unmetered) return true;
  bool allowed = growth <= 2 * limit && !exceeds(sandbox, sandbox->used + growth, 2 * limit);
  if (!allowed) sandbox->call.refused = true;
  if (!allowed || exceeds(sandbox, sandbox->used + growth, limit)) sandbox->call.outgrew = true;
  return allowed;
}

static void *allocate(void *user, void *block, size_t old_size, size_t size) {
  struct sandbox *sandbox = user;
  size_t held = block ? old_size : 0;
  if (size > held && !may_grow(sandbox, size - held)) return NULL;
  void *moved = sandbox->allocate(sandbox->allocator, block, old_size, size);
  if (moved || !size) sandbox->used += size - held;
  return moved;
}

static bool holds_too_much(lua_State *L, struct sandbox *sandbox) {
  if (!sandbox->call.outgrew) return false;
  lua_gc(L, LUA_GCCOLLECT, 0);
  sandbox->call.outgrew = false;
  return exceeds(sandbox, sandbox->used, sandbox->limits.bytes);
}

/* ---- Time ---- */

/* A busy machine or a debugger must not make a policy fail, so the wall clock will not do. */
static double thread_seconds(void) {
  struct timespec time;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

/* A policy that loops does so for every task in flight. Each runaway in a row gets half the time,
 * so that a thousand tasks fail in seconds. */
static double allowance(const struct sandbox *sandbox) {
  unsigned halvings = sandbox->runaways < MOST_HALVINGS ? sandbox->runaways : MOST_HALVINGS;
  return sandbox->limits.seconds / (1U << halvings);
}

static bool is_overdue(struct sandbox *sandbox) {
  double now = irt_now();
  if (sandbox->call.began == 0) sandbox->call.began = now;
  if (now - sandbox->call.began < UNCOUNTED_SECONDS) return false;
  if (sandbox->call.began - sandbox->last_runaway > sandbox->limits.seconds) sandbox->runaways = 0;
  if (sandbox->call.cpu_began == 0) sandbox->call.cpu_began = thread_seconds();
  return thread_seconds() - sandbox->call.cpu_began > allowance(sandbox);
}

/* ---- Stopping a call ---- */

/* LuaJIT lets coroutines and callbacks nest until the thread's stack is gone. */
static bool is_too_deep(const struct sandbox *sandbox) {
  return sandbox->call.stack_base - (uintptr_t)__builtin_frame_address(0) > MOST_STACK_BYTES;
}

static void judge(lua_State *L, struct sandbox *sandbox, lua_Debug *frame) {
  if (holds_too_much(L, sandbox))
    sandbox->call.overrun = OVERRUN_MEMORY;
  else if (is_overdue(sandbox))
    sandbox->call.overrun = OVERRUN_TIME;
  else if (is_too_deep(sandbox))
    sandbox->call.overrun = OVERRUN_STACK;
  else
    return;
  lua_getinfo(L, "Sl", frame);
  snprintf(sandbox->where, sizeof sandbox->where, "%s:%d: ", frame->short_src, frame->currentline);
}

static void tick(lua_State *L, lua_Debug *frame);

/* 0 for never. */
static void tick_every(lua_State *L, int instructions) {
  if (lua_gethookcount(L) != instructions)
    lua_sethook(L, tick, instructions ? LUA_MASKCOUNT : 0, instructions);
}

/* After an overrun every instruction raises, so code that catches the error gets no further. */
static void tick(lua_State *L, lua_Debug *frame) {
  struct sandbox *sandbox = sandbox_of(L);
  if (!sandbox->call.overrun) judge(L, sandbox, frame);
  tick_every(L, sandbox->call.overrun ? 1 : sandbox->tick_instructions);
  if (!sandbox->call.overrun) return;
  lua_pushliteral(L, "the policy overran a limit");
  lua_error(L);
}

int sandbox_has_overrun(lua_State *L) {
  lua_pushboolean(L, sandbox_of(L)->call.overrun != OVERRUN_NONE);
  return 1;
}

static void tick_for_caller(lua_State *L, int level) {
  lua_Debug caller;
  if (lua_getstack(L, level, &caller)) tick(L, &caller);
}

int sandbox_check(lua_State *L) {
  tick_for_caller(L, 2);
  return 0;
}

/* ---- Code that paces itself ---- */

int sandbox_count_instructions(lua_State *L) {
  struct sandbox *sandbox = sandbox_of(L);
  sandbox->call.began = sandbox->call.cpu_began = 0;
  sandbox->tick_instructions = lua_toboolean(L, 1) ? TICK_INSTRUCTIONS : 0;
  tick_every(L, sandbox->tick_instructions);
  return 0;
}

/* If this raises or finds no room on the stack, the next step comes here again. */
static int close_ring(lua_State *L) {
  tick_for_caller(L, 1);
  lua_pushvalue(L, lua_upvalueindex(1));
  return 1;
}

int sandbox_new_ring(lua_State *L) {
  enum { FIRST = 1 };
  lua_settop(L, 0);
  lua_newtable(L);
  lua_pushvalue(L, FIRST);
  lua_pushcclosure(L, close_ring, 1);
  push_table_with_fallback(L);
  for (int step = 2; step < RING_STEPS; step++) {
    lua_newtable(L);
    lua_insert(L, -2);
    lua_setfield(L, -2, "next");
  }
  lua_setfield(L, FIRST, "next");
  return 1;
}

/* ---- Calling ---- */

static int error_as_text(lua_State *L) {
  if (!lua_isstring(L, 1) && !(luaL_callmeta(L, 1, "__tostring") && lua_isstring(L, -1)))
    lua_pushfstring(L, "it raised a %s value", luaL_typename(L, 1));
  lua_tostring(L, -1);
  return 1;
}

static int run_action(lua_State *L) { return sandbox_of(L)->action(L); }

static int weigh(lua_State *L) {
  struct sandbox *sandbox = sandbox_of(L);
  if (holds_too_much(L, sandbox)) sandbox->call.overrun = OVERRUN_MEMORY;
  return 0;
}

int sandbox_keep(struct sandbox *sandbox, int reference) {
  lua_rawgeti(sandbox->L, LUA_REGISTRYINDEX, reference);
  return ++sandbox->kept;
}

void sandbox_begin(struct sandbox *sandbox, int function) {
  memset(&sandbox->call, 0, sizeof sandbox->call);
  sandbox->call.function = function;
  sandbox->where[0] = '\0';
  lua_pushvalue(sandbox->L, function);
}

void sandbox_clear(struct sandbox *sandbox) { lua_settop(sandbox->L, sandbox->kept); }

static void begin_action(struct sandbox *sandbox, lua_CFunction action) {
  sandbox->action = action;
  sandbox_begin(sandbox, RUNNER);
}

/* Leaves any error on the stack. */
static bool attempt(struct sandbox *sandbox, int arguments, int results) {
  sandbox->call.stack_base = (uintptr_t)__builtin_frame_address(0);
  return lua_pcall(sandbox->L, arguments, results, HANDLER) == 0 && !sandbox->call.overrun;
}

/* A call may pass the memory limit after its last tick. */
static bool ends_within_memory(struct sandbox *sandbox) {
  if (!sandbox->call.outgrew) return true;
  lua_pushvalue(sandbox->L, WEIGHER);
  return attempt(sandbox, 0, 0);
}

static int collect_garbage(lua_State *L) {
  lua_gc(L, LUA_GCCOLLECT, 0);
  return 0;
}

static irt_status fail_for_time(struct sandbox *sandbox) {
  irt_fail(IRT_POLICY_FAILED, "%sit was stopped after %.3g s of CPU time (time_limit)",
           sandbox->where, allowance(sandbox));
  sandbox->runaways++;
  sandbox->runaway_function = sandbox->call.function;
  sandbox->last_runaway = irt_now();
  return IRT_POLICY_FAILED;
}

/* What the call held is garbage now, and would crowd out the next one. */
static irt_status fail_for_memory(struct sandbox *sandbox) {
  irt_fail(IRT_POLICY_FAILED, "%sit needs more than %.3g MiB of memory (memory_limit)",
           sandbox->where, (double)sandbox->limits.bytes / (1 << 20));
  sandbox->unmetered = true;
  sandbox_clear(sandbox);
  begin_action(sandbox, collect_garbage);
  attempt(sandbox, 0, 0);
  sandbox->unmetered = false;
  return IRT_POLICY_FAILED;
}

static irt_status explain_failure(struct sandbox *sandbox) {
  if (sandbox->call.overrun == OVERRUN_TIME) return fail_for_time(sandbox);
  if (sandbox->call.overrun == OVERRUN_MEMORY) return fail_for_memory(sandbox);
  if (sandbox->call.overrun == OVERRUN_STACK)
    return irt_fail(IRT_POLICY_FAILED, "%sC stack overflow", sandbox->where);
  bool is_text = lua_type(sandbox->L, -1) == LUA_TSTRING;
  const char *message = is_text ? lua_tostring(sandbox->L, -1) : "it raised an error";
  if (sandbox->call.refused && strstr(message, "not enough memory"))
    return fail_for_memory(sandbox);
  return irt_fail(IRT_POLICY_FAILED, "%s", message);
}

irt_status sandbox_finish(struct sandbox *sandbox, int arguments, int results) {
  if (attempt(sandbox, arguments, results) && ends_within_memory(sandbox)) {
    if (sandbox->call.function == sandbox->runaway_function) sandbox->runaways = 0;
    return IRT_OK;
  }
  irt_status status = explain_failure(sandbox);
  sandbox_clear(sandbox);
  return status;
}

irt_status sandbox_call(struct sandbox *sandbox, lua_CFunction action) {
  begin_action(sandbox, action);
  return sandbox_finish(sandbox, 0, 0);
}

irt_status sandbox_call_unmetered(struct sandbox *sandbox, lua_CFunction action) {
  sandbox->unmetered = true;
  irt_status status = sandbox_call(sandbox, action);
  sandbox->unmetered = false;
  return status;
}

/* ---- Opening and closing ---- */

static int prepare(lua_State *L) {
  luaL_openlibs(L);
  lua_pushcfunction(L, error_as_text);
  lua_setfield(L, LUA_REGISTRYINDEX, "iris.handler");
  lua_pushcfunction(L, weigh);
  lua_setfield(L, LUA_REGISTRYINDEX, "iris.weigher");
  lua_pushcfunction(L, run_action);
  lua_setfield(L, LUA_REGISTRYINDEX, "iris.runner");
  return 0;
}

/* Some builds of LuaJIT refuse lua_newstate, since their objects must lie at low addresses. All of
 * them let the allocator be wrapped. */
static void wrap_allocator(struct sandbox *sandbox) {
  lua_State *L = sandbox->L;
  sandbox->used = (size_t)lua_gc(L, LUA_GCCOUNT, 0) * 1024 + (size_t)lua_gc(L, LUA_GCCOUNTB, 0);
  sandbox->allocate = lua_getallocf(L, &sandbox->allocator);
  lua_setallocf(L, allocate, sandbox);
}

irt_status sandbox_open(struct sandbox *sandbox, struct limits limits) {
  lua_State *L = sandbox->L = luaL_newstate();
  if (!L || !call_protected(L, prepare)) return irt_fail(IRT_NO_MEMORY, "out of host memory");
  lua_getfield(L, LUA_REGISTRYINDEX, "iris.handler");
  lua_getfield(L, LUA_REGISTRYINDEX, "iris.weigher");
  lua_getfield(L, LUA_REGISTRYINDEX, "iris.runner");
  sandbox->kept = RUNNER;
  sandbox->limits = limits;
  wrap_allocator(sandbox);
  sandbox->tick_instructions = TICK_INSTRUCTIONS;
  tick_every(L, TICK_INSTRUCTIONS);
  return IRT_OK;
}

void sandbox_close(struct sandbox *sandbox) {
  if (!sandbox->L) return;
  lua_sethook(sandbox->L, NULL, 0, 0);
  /* LuaJIT gives its arena back only if it finds its own allocator in place. */
  if (sandbox->allocate) lua_setallocf(sandbox->L, sandbox->allocate, sandbox->allocator);
  lua_close(sandbox->L);
}
