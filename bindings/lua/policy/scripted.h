/* Policies written in Lua, each in a state of its own. Nothing here touches the script's state, so
 * any thread may call it. */
#ifndef IRIS_LUA_POLICY_SCRIPTED_H
#define IRIS_LUA_POLICY_SCRIPTED_H

#include "plain.h"
#include "sandbox.h"

#include "base/blob.h"

struct recipe {
  irt_runtime *runtime;
  const char *name;
  const char *file;           /* NULL for functions of the script */
  const double *virtual_time; /* a simulation's clock, or NULL */
  struct limits limits;
  struct bytes confine, pace, assemble; /* compiled from those modules of lua/iris/policy */
  struct bytes source;                  /* plain data, for those */
  struct bytes params;                  /* plain data, for init */
};

/* Makes the policy and puts it in force, or leaves the old one. */
irt_status scripted_define(const struct recipe *recipe);

/* Appends the policy's state as plain data; nothing if no Lua policy has that name. */
irt_status scripted_copy_state(irt_runtime *runtime, const char *name, blob *state);

#endif
