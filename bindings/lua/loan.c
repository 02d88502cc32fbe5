#include "loan.h"

#include "ctrl_c.h"

#include <stdio.h>

/* A task that the write-back waits for may itself be waiting for a lease. */
static bool can_wait(const struct session *session) { return !session->call && !session->leases; }

/* If the engine could not wait, it may yet write to the memory, which then stays pinned until the
 * runtime ends. So does the DMEM, lest another be given its address. */
void end_loan(lua_State *L, struct dmem *root, irt_status status) {
  if (status != IRT_DEADLOCK && status != IRT_NO_MEMORY) {
    unpin(L, root);
    return;
  }
  push_pinned(L, root);
  lua_pushvalue(L, 1);
  lua_setfield(L, -2, "dmem");
  lua_pop(L, 1);
}

/* No caller is left to hear of a failure, so it is printed like those that nobody saw. */
static void write_back(lua_State *L, struct dmem *dmem) {
  if (free_despite_ctrl_c(get_session(L), dmem->handle) != IRT_OK)
    fprintf(stderr, "iris: a collected wrap was not wholly written back: %s\n", irt_last_error());
  irt_dmem_release(dmem->handle);
  unpin(L, dmem);
}

/* The list is pinned at the session's address, so that it ends with the runtime. */
static void push_overdue(lua_State *L, struct session *session) {
  push_pinned(L, session);
  if (lua_istable(L, -1)) return;
  lua_pop(L, 1);
  lua_newtable(L);
  lua_pushvalue(L, -1);
  pin(L, session);
}

void return_loan(lua_State *L, struct session *session, struct dmem *dmem) {
  if (can_wait(session)) {
    write_back(L, dmem);
    return;
  }
  push_overdue(L, session);
  lua_pushvalue(L, 1);
  set_item(L, -2, raw_length(L, -2) + 1);
  lua_pop(L, 1);
  session->loans_overdue = true;
}

void return_overdue_loans(lua_State *L, struct session *session) {
  if (!session->loans_overdue || !can_wait(session)) return;
  push_overdue(L, session);
  for (size_t last; (last = raw_length(L, -1)) > 0; lua_pop(L, 1)) {
    push_item(L, -1, last);
    lua_pushnil(L);
    set_item(L, -3, last);
    write_back(L, lua_touserdata(L, -1));
  }
  lua_pop(L, 1);
  session->loans_overdue = false;
}
