#include "ledger.h"

#include "exec/companion.h"
#include "raise.h"

#include <stdlib.h>

const struct kind failed_task_kind = {"iris.task", "a task"};

enum { FEWEST_BETWEEN_SWEEPS = 64 };

/* With false and not nil, the table keeps its size and anchoring never allocates. */
static void drop_anchor(lua_State *L, int anchor) {
  lua_pushboolean(L, false);
  lua_rawseti(L, ANCHORS, anchor);
}

/* A task that did not succeed keeps its handle, through which its message is read and later tasks
 * inherit its failure. Such tasks are rare, so they can afford a finalizer. */
static void settle(lua_State *L, const struct ledger_entry *entry, const irt_task_info *info) {
  struct task *task = entry->task;
  if (task->pinned) unpin(L, task);
  if (info->state == IRT_TASK_DONE) {
    irt_task_release(task->handle);
    task->handle.slot = NULL;
    task->device = info->device;
  } else {
    lua_rawgeti(L, ANCHORS, entry->anchor);
    push_metatable(L, &failed_task_kind);
    lua_setmetatable(L, -2);
    lua_pop(L, 1);
  }
  drop_anchor(L, entry->anchor);
}

/* Newest first: to give an object a finalizer, Lua searches for it from the newest. */
void ledger_sweep(lua_State *L, struct ledger *ledger) {
  for (size_t i = ledger->count; i-- > 0;) {
    struct ledger_entry entry = ledger->entries[i];
    irt_task_info info = irt_task_query(entry.task->handle);
    if (!info.finished) continue;
    settle(L, &entry, &info);
    ledger->entries[i] = ledger->entries[--ledger->count];
    ledger->entries[ledger->count] = entry;
  }
}

uint64_t ledger_latest(const struct ledger *ledger) {
  uint64_t latest = 0;
  for (size_t i = 0; i < ledger->count; i++) {
    uint64_t number = ledger->entries[i].task->handle.generation;
    if (number > latest) latest = number;
  }
  return latest;
}

irt_status ledger_await(const struct ledger *ledger, uint64_t latest) {
  for (size_t i = 0; i < ledger->count; i++) {
    irt_task task = ledger->entries[i].task->handle;
    if (task.generation <= latest) TRY(companion_await(task));
  }
  return IRT_OK;
}

static void grow(lua_State *L, struct ledger *ledger, size_t capacity) {
  struct ledger_entry *entries = realloc(ledger->entries, capacity * sizeof *entries);
  if (!entries) raise_error(L, "out of host memory");
  ledger->entries = entries;
  for (; ledger->capacity < capacity; ledger->capacity++) {
    int anchor = (int)ledger->capacity + 1;
    drop_anchor(L, anchor);
    entries[ledger->capacity] = (struct ledger_entry){.anchor = anchor};
  }
}

/* The next sweep comes after as many tasks as survived this one, so a task costs two queries on
 * average however many are unfinished. */
void ledger_make_room(lua_State *L, struct ledger *ledger) {
  ledger_sweep(L, ledger);
  size_t sweep_at = 2 * ledger->count + FEWEST_BETWEEN_SWEEPS;
  if (sweep_at > ledger->capacity) grow(L, ledger, sweep_at);
  ledger->sweep_at = sweep_at;
}

void ledger_clear(lua_State *L, struct ledger *ledger) {
  for (size_t i = 0; i < ledger->count; i++) drop_anchor(L, ledger->entries[i].anchor);
  free(ledger->entries);
  *ledger = (struct ledger){0};
}
