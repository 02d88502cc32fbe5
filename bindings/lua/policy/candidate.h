/* A task and its arguments as a policy sees them.
 *
 * Each is a light userdata that holds no address, only the number of the call that it belongs to.
 * So a call allocates nothing, and one that is kept is recognised and never dangles. */
#ifndef IRIS_LUA_POLICY_CANDIDATE_H
#define IRIS_LUA_POLICY_CANDIDATE_H

#include "scene.h"

void open_candidates(lua_State *L, struct scene *scene);

/* Makes it `scene->task`, pushes it, and retires all that earlier calls were given. */
void push_candidate(lua_State *L, struct scene *scene, const irt_candidate *task);

#endif
