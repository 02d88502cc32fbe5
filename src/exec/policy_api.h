/* What policies in Lua need beyond <iris/policy.h>. */
#ifndef IRT_POLICY_API_H
#define IRT_POLICY_API_H

#include "base/base.h"

#include <iris/policy.h>

typedef irt_status policy_visitor(const irt_policy_table *table, void *state, void *user);

/* Calls `visit` between two of the policy's calls. A built-in policy has no table. */
irt_status policy_visit(irt_policy *policy, policy_visitor *visit, void *user)
    FOR_FRONTEND(policy_visit);

/* The `queued` of irt_load_of, without the lock that the rest takes. The device must exist. */
unsigned policy_queued_on(const irt_runtime *runtime, unsigned device)
    FOR_FRONTEND(policy_queued_on);

#endif
