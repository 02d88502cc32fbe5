/* An application's own Lua state on a runtime of the application's. */
#include "../lua/dmem.h"
#include "../lua/ledger.h"
#include "../lua/lifecycle.h"
#include "../lua/loan.h"
#include "../lua/policy/loading.h"
#include "../lua/task.h"
#include "frontend.h"

#include <iris/lua.h>

/* What these functions push meanwhile. */
enum { STACK_SLOTS = 4 };

/* ---- Leaving ---- */

static void withdraw_guest(lua_State *L) {
  lua_getfield(L, PRIVATE, "guest");
  struct guest *guest = lua_touserdata(L, -1);
  lua_pop(L, 1);
  if (!guest) return;
  pthread_mutex_lock(&guest->frontend->mutex);
  struct guest **link = &guest->frontend->guests;
  while (*link && *link != guest) link = &(*link)->next;
  if (*link) *link = guest->next;
  pthread_mutex_unlock(&guest->frontend->mutex);
}

/* A task that a lease holds up gets another chance once the scripts' DMEMs have been collected.
 * After that it must never run, since it may need the state. */
static void await_tasks(const struct ledger *ledger, bool is_last) {
  for (size_t i = 0; i < ledger->count; i++) {
    irt_task task = ledger->entries[i].task->handle;
    irt_status status = IRT_INTERRUPTED;
    while (status == IRT_INTERRUPTED) status = companion_await(task);
    if (status != IRT_OK && is_last) irt_task_cancel(task);
  }
}

static void leave(lua_State *L, bool is_last) {
  struct session *session = get_session(L);
  stop_watching(L);
  await_tasks(&session->ledger, is_last);
  if (!is_last) return;
  return_overdue_loans(L, session);
  for (size_t i = 0; i < session->ledger.count; i++)
    irt_task_release(session->ledger.entries[i].task->handle);
  withdraw_guest(L);
  forget_runtime(L, session);
}

/* ---- Joining ---- */

static void join(lua_State *L, void *request) {
  struct frontend *frontend = request;
  struct guest *guest = push_bare_userdata(L, sizeof *guest);
  *guest = (struct guest){.thread = lua_newthread(L), .frontend = frontend};
  lua_setfield(L, PRIVATE, "guest's thread");
  lua_setfield(L, PRIVATE, "guest");
  pthread_mutex_lock(&frontend->mutex);
  guest->next = frontend->guests;
  frontend->guests = guest;
  pthread_mutex_unlock(&frontend->mutex);
  get_session(L)->on_close = leave;
  adopt_runtime(L, frontend->runtime);
}

irt_status irt_lua_share(lua_State *L, irt_runtime *runtime) {
  struct frontend *frontend = NULL;
  TRY(frontend_of(runtime, &frontend));
  if (!lua_checkstack(L, STACK_SLOTS)) return out_of_memory();
  TRY(state_open(L));
  return state_call(L, join, frontend, IRT_INVALID, 0, 0);
}

/* ---- Buffers ---- */

struct crossing {
  irt_dmem *dmem;
  const char *type;
};

static void push_for_script(lua_State *L, void *request) {
  const struct crossing *crossing = request;
  if (!crossing->dmem) raise_error(L, "the DMEM is NULL");
  check_running(L, get_session(L));
  push_dmem_of(L, crossing->dmem, check_type_name(L, crossing->type));
}

irt_status irt_lua_push_dmem(lua_State *L, irt_dmem *dmem, const char *type) {
  if (!lua_checkstack(L, STACK_SLOTS)) return out_of_memory();
  return state_call(L, push_for_script, &(struct crossing){dmem, type}, IRT_INVALID, 0, 1);
}

static void take_from_script(lua_State *L, void *request) {
  struct crossing *crossing = request;
  if (!to_object(L, 1, &dmem_kind)) raise_error(L, "expected a DMEM, not %s", describe_value(L, 1));
  const struct dmem *dmem = check_dmem(L, 1);
  crossing->type = dmem->layout.type ? dmem->layout.type->name : NULL;
  crossing->dmem = irt_dmem_retain(dmem->handle);
}

irt_status irt_lua_to_dmem(lua_State *L, int index, irt_dmem **dmem, const char **type) {
  struct crossing crossing = {0};
  if (!lua_checkstack(L, STACK_SLOTS)) return out_of_memory();
  if (lua_isnone(L, index)) return irt_fail(IRT_INVALID, "expected a DMEM, not nothing");
  lua_pushvalue(L, index);
  TRY(state_call(L, take_from_script, &crossing, IRT_INVALID, 1, 0));
  *dmem = crossing.dmem;
  if (type) *type = crossing.type;
  return IRT_OK;
}
