#include "task.h"

#include "raise.h"

const struct kind task_kind = {"iris.task", "a task"};

struct task *push_task(lua_State *L, struct session *session, size_t size) {
  check_may_run(L, session, "submit tasks");
  struct task *task = push_bare_userdata(L, size);
  *task = (struct task){.object = object_header(session, &task_kind)};
  lua_pushvalue(L, TASK_METATABLE);
  lua_setmetatable(L, -2);
  struct ledger *ledger = &session->ledger;
  if (ledger->count >= ledger->sweep_at && session->runtime) ledger_make_room(L, ledger);
  return task;
}

void pin_for_task(lua_State *L, struct task *task, int index) {
  lua_pushvalue(L, index);
  pin(L, task);
  task->pinned = true;
}

void track_task(lua_State *L, struct session *session, struct task *task, irt_status submission) {
  if (submission != IRT_OK) {
    if (task->pinned) unpin(L, task);
    raise_failure(L);
  }
  task->device = -1;
  if (!task->handle.slot) return; /* all of it runs on other ranks */
  struct ledger_entry *entry = &session->ledger.entries[session->ledger.count++];
  entry->task = task;
  lua_pushvalue(L, -1);
  lua_rawseti(L, ANCHORS, entry->anchor);
}

/* Host tasks may run inside irt_submit, but they cannot touch the ledger. */
void submit_task(lua_State *L, struct session *session, struct task *task,
                 const irt_task_desc *desc) {
  track_task(L, session, task, session->calls->submit(session->runtime, desc, &task->handle));
}

void check_not_recorded(lua_State *L, const struct task *task) {
  if (task->is_recorded) raise_error(L, "the task was only recorded: use what g:run returns");
}

static irt_task_info query(const struct task *task) {
  if (task->is_recorded) return (irt_task_info){.state = IRT_TASK_PENDING, .device = -1};
  if (task->handle.slot) return irt_task_query(task->handle);
  return (irt_task_info){.state = IRT_TASK_DONE, .finished = true, .device = task->device};
}

static int task_wait(lua_State *L) {
  struct task *task = check_object(L, 1, &task_kind);
  check_may_run(L, get_session(L), "wait");
  check_not_recorded(L, task);
  if (task->handle.slot) check_status(L, irt_task_wait(task->handle));
  return 0;
}

static int task_status(lua_State *L) {
  static const char *const names[] = {[IRT_TASK_PENDING] = "pending",
                                      [IRT_TASK_RUNNING] = "running",
                                      [IRT_TASK_DONE] = "done",
                                      [IRT_TASK_FAILED] = "failed",
                                      [IRT_TASK_CANCELLED] = "cancelled"};
  irt_task_info info = query(check_object(L, 1, &task_kind));
  if (!info.message) {
    lua_pushstring(L, names[info.state]);
    return 1;
  }
  irt_acknowledge(get_session(L)->runtime, info.failure);
  lua_pushstring(L, info.message);
  lua_pushstring(L, names[info.state]);
  lua_insert(L, -2);
  return 2;
}

/* Unlike `status`, this does not count as having seen a failure. */
static int task_progress(lua_State *L) {
  irt_task_info info = query(check_object(L, 1, &task_kind));
  lua_pushboolean(L, info.finished);
  lua_pushboolean(L, info.state == IRT_TASK_DONE);
  return 2;
}

static int task_device(lua_State *L) {
  irt_task_info info = query(check_object(L, 1, &task_kind));
  lua_getfield(L, PRIVATE, "devices");
  lua_rawgeti(L, -1, info.device + 1);
  return 1;
}

static int task_cancel(lua_State *L) {
  struct task *task = check_object(L, 1, &task_kind);
  lua_pushboolean(L, task->handle.slot && irt_task_cancel(task->handle));
  return 1;
}

static int failed_task_gc(lua_State *L) {
  struct task *task = lua_touserdata(L, 1);
  if (retire_object(get_session(L), &task->object)) irt_task_release(task->handle);
  return 0;
}

void open_task(lua_State *L) {
  static const luaL_Reg finalizer[] = {{"__gc", failed_task_gc}, {NULL, NULL}};
  static const luaL_Reg methods[] = {{"wait", task_wait},
                                     {"status", task_status},
                                     {"device", task_device},
                                     {"cancel", task_cancel},
                                     {NULL, NULL}};
  static const luaL_Reg functions[] = {{"progress", task_progress}, {NULL, NULL}};
  add_functions(L, functions);
  lua_newtable(L);
  add_functions(L, methods);

  lua_pushvalue(L, TASK_METATABLE);
  define_metatable(L, &task_kind, NULL);
  lua_pushvalue(L, -2);
  lua_setfield(L, -2, "__index");
  lua_pop(L, 1);

  lua_newtable(L);
  define_metatable(L, &failed_task_kind, finalizer);
  lua_pushvalue(L, -2);
  lua_setfield(L, -2, "__index");
  lua_pop(L, 2);
}
