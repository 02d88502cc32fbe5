#include "frontend.h"

#include "../lua/lifecycle.h"

#include <lualib.h>

#include <stdio.h>
#include <stdlib.h>

/* ---- Ending ---- */

static void prepare(lua_State *L, void *request) {
  (void)request;
  prepare_for_end(L, get_session(L));
}

static void forget(lua_State *L, void *request) {
  (void)request;
  forget_runtime(L, get_session(L));
}

static void tell_states(struct frontend *frontend, state_action *action) {
  if (frontend->L) state_call(frontend->L, action, NULL, IRT_INVALID, 0, 0);
  for (struct guest *guest = frontend->guests; guest; guest = guest->next)
    state_call(guest->thread, action, NULL, IRT_INVALID, 0, 0);
}

static void ending(struct companion *companion) {
  struct frontend *frontend = (struct frontend *)companion;
  if (frontend->recording && irt_record_stop(frontend->runtime) != IRT_OK)
    fprintf(stderr, "iris: %s\n", irt_last_error());
  tell_states(frontend, prepare);
}

static void free_frontend(struct frontend *frontend) {
  if (frontend->L) lua_close(frontend->L);
  pthread_mutex_destroy(&frontend->mutex);
  free(frontend);
}

static void ended(struct companion *companion) {
  tell_states((struct frontend *)companion, forget);
  free_frontend((struct frontend *)companion);
}

/* ---- Making ---- */

static irt_status new_frontend(struct frontend **made) {
  TRY(check_lua_version());
  *made = malloc(sizeof **made);
  if (!*made) return out_of_memory();
  **made = (struct frontend){.companion = {ending, ended, record_task},
                             .mutex = PTHREAD_MUTEX_INITIALIZER};
  return IRT_OK;
}

irt_status frontend_of(irt_runtime *runtime, struct frontend **frontend) {
  static pthread_mutex_t making = PTHREAD_MUTEX_INITIALIZER;
  if (!runtime) {
    irt_fail(IRT_INVALID, "the runtime is NULL");
    return IRT_INVALID;
  }
  TRY(companion_refuse_inherited(runtime));
  *frontend = (struct frontend *)companion_of(runtime);
  if (*frontend) return IRT_OK;
  pthread_mutex_lock(&making);
  *frontend = (struct frontend *)companion_of(runtime);
  irt_status status = *frontend ? IRT_OK : new_frontend(frontend);
  if (status == IRT_OK && !(*frontend)->runtime) {
    (*frontend)->runtime = runtime;
    companion_set(runtime, &(*frontend)->companion);
  }
  pthread_mutex_unlock(&making);
  return status;
}

static int open_libraries(lua_State *L) {
  luaL_openlibs(L);
  return 0;
}

static void leave_runtime_alone(lua_State *L, bool is_last) { (void)L, (void)is_last; }

static void join(lua_State *L, void *request) {
  struct frontend *frontend = request;
  if (!frontend->runtime) return;
  get_session(L)->on_close = leave_runtime_alone;
  adopt_runtime(L, frontend->runtime);
}

static irt_status open_private_state(struct frontend *frontend) {
  lua_State *L = luaL_newstate();
  irt_status status = L && call_protected(L, open_libraries) ? state_open(L) : out_of_memory();
  if (status == IRT_OK) status = state_call(L, join, frontend, IRT_INVALID, 0, 0);
  if (status == IRT_OK)
    frontend->L = L;
  else if (L)
    lua_close(L);
  return status;
}

irt_status frontend_call(irt_runtime *runtime, state_action *action, void *request,
                         irt_status failure) {
  struct frontend *frontend = NULL;
  TRY(frontend_of(runtime, &frontend));
  pthread_mutex_lock(&frontend->mutex);
  irt_status status = frontend->L ? IRT_OK : open_private_state(frontend);
  if (status == IRT_OK) status = state_call(frontend->L, action, request, failure, 0, 0);
  pthread_mutex_unlock(&frontend->mutex);
  return status;
}

/* ---- Starting ---- */

struct start {
  const irt_options *options;
  struct frontend *frontend;
  const char *record; /* on the state's heap, where iris.embed.settings holds it */
};

static void set_switch(lua_State *L, const char *key, irt_switch position) {
  if (position != IRT_UNSET) set_flag(L, key, position == IRT_ON);
}

static void push_options(lua_State *L, const irt_options *options) {
  lua_newtable(L);
  set_text(L, "archs", options->archs);
  if (options->memory_limit) set_count(L, "memory_limit", options->memory_limit);
  if (options->threads) set_count(L, "threads", options->threads);
  set_switch(L, "zero_copy", options->zero_copy);
  set_switch(L, "progress", options->progress);
  set_text(L, "backend_path", options->backend_path);
  set_text(L, "policy", options->policy);
  set_text(L, "trace", options->trace);
  set_text(L, "history", options->history);
  set_text(L, "record", options->record);
  if (!options->copy_count) return;
  lua_newtable(L);
  for (const irt_arch *arch = options->copies; arch < options->copies + options->copy_count; arch++)
    set_count(L, check_given(L, arch->name, "a name in `copies`"), arch->copies);
  lua_setfield(L, -2, "copies");
}

static void start_runtime(lua_State *L, void *request) {
  struct start *start = request;
  push_export(L, "iris.embed.settings", "start");
  push_options(L, start->options);
  lua_call(L, 1, 1);
  start->record = lua_tostring(L, -1);
  start->frontend->runtime = get_session(L)->runtime;
  companion_set(start->frontend->runtime, &start->frontend->companion);
}

irt_status irt_start(const irt_options *options, irt_runtime **runtime) {
  struct start start = {.options = options ? options : &(irt_options){0}};
  TRY(new_frontend(&start.frontend));
  irt_status status = open_private_state(start.frontend);
  if (status == IRT_OK)
    status = state_call(start.frontend->L, start_runtime, &start, IRT_INVALID, 0, 0);
  if (status != IRT_OK) {
    free_frontend(start.frontend);
    return status;
  }
  irt_runtime *started = start.frontend->runtime;
  if (start.record) status = irt_record_start(started, start.record);
  if (status == IRT_OK)
    *runtime = started;
  else
    irt_destroy(started);
  return status;
}
