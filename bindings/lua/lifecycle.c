#include "lifecycle.h"

#include "base/fork.h"
#include "ctrl_c.h"
#include "exec/companion.h"
#include "exec/observe.h"
#include "ledger.h"
#include "object.h"
#include "policy/loading.h"
#include "raise.h"

#include <string.h>
#include <unistd.h>

/* ---- Stopping ---- */

void prepare_for_end(lua_State *L, struct session *session) {
  exit_unwatch(&session->exit_watch);
  session->stopping = true;
  stop_watching(L);
}

void forget_runtime(lua_State *L, struct session *session) {
  session->stopping = false;
  session->runtime = NULL;
  session->calls = &ordinary_calls;
  session->epoch++;
  session->leases = 0;
  session->pressure = (struct pressure){0};
  session->loans_overdue = session->has_borrowed = false;
  ledger_clear(L, &session->ledger);
  clear_pins(L);
}

static void destroy_runtime(lua_State *L, struct session *session) {
  if (!session->runtime) return;
  prepare_for_end(L, session);
  if (has_inherited_runtime(session)) forget_policies(L);
  irt_destroy(session->runtime);
  forget_runtime(L, session);
}

/* irt_destroy is never interrupted. It also ends the leases that can make this wait fail. */
static void wait_before_end(lua_State *L, struct session *session) {
  check_may_run(L, session, "finalize the runtime");
  if (session->heeds_ctrl_c && !session->world && irt_drain(session->runtime) == IRT_INTERRUPTED)
    raise_failure(L);
}

static int stop(lua_State *L) {
  struct session *session = get_session(L);
  if (session->on_close)
    raise_error(L, "the runtime is the application's, so only that can end it");
  check_outside_call(L, session, "finalize the runtime");
  if (session->copies) raise_error(L, "a finalizer cannot end the runtime while a DMEM is read");
  if (session->runtime && !has_inherited_runtime(session)) wait_before_end(L, session);
  destroy_runtime(L, session);
  return 0;
}

static int flush_trace(lua_State *L) {
  struct session *session = get_session(L);
  int error = session->runtime && !has_inherited_runtime(session)
                  ? observe_take_error(session->runtime)
                  : 0;
  lua_pushstring(L, error ? strerror(error) : NULL);
  return 1;
}

/* ---- Ending without iris.finalize ---- */

/* Other ranks may need this one's tasks. */
static bool may_abandon(const struct session *session) {
  return session->runtime && !session->world;
}

/* Whoever stops a program with Ctrl-C does not want to wait for its tasks. A kernel that is still
 * running is left to it, unless it may be using memory that lua_close is about to free. */
static void end_after_ctrl_c(lua_State *L, struct session *session) {
  prepare_for_end(L, session);
  if (irt_abandon(session->runtime) || session->has_borrowed) irt_destroy(session->runtime);
  forget_runtime(L, session);
}

/* A wrap may be a mapped file or shared memory, which outlasts the process. */
static void abandon_at_exit(const struct session *session) {
  if (irt_abandon(session->runtime)) companion_return_borrowed(session->runtime);
}

/* os.exit(code, true) in a host task closes the state from inside the engine. */
static void end_inside_call(lua_State *L, struct session *session) {
  prepare_for_end(L, session);
  if (may_abandon(session)) abandon_at_exit(session);
  irt_flush_reports(session->runtime);
}

static void call_exit_action(struct session *session) {
  lua_State *L = session->caller;
  lua_pushlightuserdata(L, session);
  lua_rawget(L, LUA_REGISTRYINDEX);
  if (lua_isnil(L, -1) || lua_pcall(L, 0, 0, 0) != 0) lua_pop(L, 1);
}

/* An application that exits while no script runs may yet close the state, in an exit handler. */
static void begin_exit(struct exit_watch *watch) {
  struct session *session = CONTAINER_OF(watch, struct session, exit_watch);
  lua_State *script = session->main_thread;
  if (script != session->caller && !lua_getstack(script, 0, &(lua_Debug){0})) return;
  if (may_abandon(session)) abandon_at_exit(session);
  call_exit_action(session);
}

/* From a function for os.exit to call, or nil. */
static int set_exit_action(lua_State *L) {
  lua_pushlightuserdata(L, get_session(L));
  lua_pushvalue(L, 1);
  lua_rawset(L, LUA_REGISTRYINDEX);
  return 0;
}

/* The __gc of closers, and as a last resort of the session. */
static int close_session(lua_State *L) {
  struct session *session = get_session(L);
  const void *collected = lua_touserdata(L, 1);
  if (collected != session && collected != session->closer) return 0;
  session->closed = true;
  if (session->on_close) {
    if (session->runtime) session->on_close(L, collected == session);
  } else if (session->call) {
    end_inside_call(L, session);
  } else if (session->ctrl_c != CTRL_C_NONE && may_abandon(session)) {
    end_after_ctrl_c(L, session);
  } else {
    if (session->world && !has_inherited_runtime(session)) session->end_script(session->world);
    destroy_runtime(L, session);
  }
  return 0;
}

/* ---- Starting ---- */

/* Leaves the array on the stack. */
static const irt_arch *read_archs(lua_State *L, int list, size_t count) {
  irt_arch *archs = push_bare_userdata(L, count * sizeof *archs);
  for (size_t i = 0; i < count; i++) {
    push_item(L, list, i + 1);
    archs[i] = (irt_arch){.name = string_field(L, -1, "name"),
                          .copies = (unsigned)integer_field(L, -1, "copies")};
    lua_pop(L, 1);
  }
  return archs;
}

static int start(lua_State *L) {
  struct session *session = get_session(L);
  irt_config config = {.threads = (unsigned)integer_field(L, 1, "threads"),
                       .memory_limit = (size_t)integer_field(L, 1, "memory_limit"),
                       .cache_dir = string_field(L, 1, "cache_dir"),
                       .compiler = string_field(L, 1, "compiler"),
                       .check = boolean_field(L, 1, "check"),
                       .trace = string_field(L, 1, "trace"),
                       .history = string_field(L, 1, "history"),
                       .progress = boolean_field(L, 1, "progress"),
                       .backend_path = string_field(L, 1, "backend_path"),
                       .zero_copy = boolean_field(L, 1, "zero_copy")};
  lua_getfield(L, 1, "archs");
  config.arch_count = raw_length(L, -1);
  config.archs = read_archs(L, lua_gettop(L), config.arch_count);

  if (session->closed) raise_error(L, "the runtime cannot start while Lua is closing");
  if (session->runtime) raise_error(L, "the runtime has already started");
  irt_runtime *runtime = NULL;
  check_status(L, irt_create(&config, &runtime));
  session->runtime = runtime;
  session->epoch++;
  exit_watch(&session->exit_watch, runtime, session->main_thread ? begin_exit : NULL);
  if (session->main_thread) heed_ctrl_c(session);
  if (boolean_field(L, 1, "is_rank"))
    observe_rank(runtime, (unsigned)integer_field(L, 1, "rank"),
                 (unsigned)integer_field(L, 1, "ranks"), string_field(L, 1, "job"));
  return 0;
}

/* ---- Questions ---- */

static int process(lua_State *L) {
  lua_pushinteger(L, getpid());
  lua_pushboolean(L, fork_depth_now() > 0);
  return 2;
}

static int ask_if_inherited(lua_State *L) {
  lua_pushboolean(L, has_inherited_runtime(get_session(L)));
  return 1;
}

static int was_interrupted(lua_State *L) {
  lua_pushboolean(L, get_session(L)->ctrl_c == CTRL_C_RAISED);
  return 1;
}

void open_lifecycle(lua_State *L) {
  static const luaL_Reg metamethods[] = {{"__gc", close_session}, {NULL, NULL}};
  static const luaL_Reg functions[] = {{"start", start},
                                       {"stop", stop},
                                       {"flush_trace", flush_trace},
                                       {"set_exit_action", set_exit_action},
                                       {"process", process},
                                       {"is_inherited", ask_if_inherited},
                                       {"was_interrupted", was_interrupted},
                                       {NULL, NULL}};
  clear_pins(L);
  lua_newtable(L);
  add_functions(L, metamethods);
  lua_setmetatable(L, SESSION);
  add_functions(L, functions);
}
