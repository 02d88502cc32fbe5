/* DMEMs that borrow their memory. What keeps that memory alive is pinned at the DMEM's address
 * until it has been written back. */
#ifndef IRIS_LUA_LOAN_H
#define IRIS_LUA_LOAN_H

#include "dmem.h"

/* After irt_dmem_free has returned `status` for a wrap, or a view of it, at stack index 1. */
void end_loan(lua_State *L, struct dmem *root, irt_status status);

/* Writes back and releases a wrap that is being collected, and is at stack index 1. That means
 * waiting, so inside a host task or under a lease the loan only becomes overdue. */
void return_loan(lua_State *L, struct session *session, struct dmem *dmem);

/* Does nothing while waiting is still impossible. */
void return_overdue_loans(lua_State *L, struct session *session);

#endif
