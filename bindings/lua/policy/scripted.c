#include "scripted.h"

#include "candidate.h"
#include "devices.h"

#include "exec/policy_api.h"

#include <stdlib.h>

/* It needs no lock, since the engine keeps its calls and visits apart. */
struct scripted {
  struct scene scene;            /* first, for policy_of */
  int init, select, done, state; /* references in the registry */
  struct {
    int select, done, state, offered;
  } kept; /* the same on the stack, once the policy has started */
  const double *virtual_time;

  /* What the action of a call takes and gives. */
  const struct recipe *recipe;
  blob *carried;
  irt_device_set offered;
};

static const char STATE_TYPE[] = "lua-iris policy in Lua";

static struct scripted *policy_of(lua_State *L) { return (struct scripted *)scene_of(L); }

/* ---- The calls for each task ---- */

/* These go straight to the policy's functions, since an action around them would cost a call. */
static lua_State *begin_call(struct scene *scene, int function, const irt_candidate *task) {
  lua_State *L = scene->sandbox.L;
  update_gauges(L, scene);
  sandbox_begin(&scene->sandbox, function);
  push_candidate(L, scene, task);
  return L;
}

static irt_status finish_call(struct scripted *policy, int arguments, int results) {
  lua_pushvalue(policy->scene.sandbox.L, policy->kept.state);
  irt_status status = sandbox_finish(&policy->scene.sandbox, arguments, results);
  policy->scene.task = NULL;
  return status;
}

static int list_offer(lua_State *L) {
  struct scripted *policy = policy_of(L);
  push_reference(L, policy->scene.offered);
  list_devices(L, &policy->scene, policy->offered);
  return 0;
}

/* The list is seldom another than last time, and only changing it can raise. */
static irt_status update_offer(struct scripted *policy, irt_device_set offered) {
  struct scene *scene = &policy->scene;
  if (lists_devices(scene->sandbox.L, scene, policy->kept.offered, offered)) return IRT_OK;
  policy->offered = offered;
  return sandbox_call_unmetered(&scene->sandbox, list_offer);
}

static irt_status select_device(void *state, const irt_candidate *task, irt_device_set offered,
                                irt_device_set *chosen) {
  struct scripted *policy = state;
  struct scene *scene = &policy->scene;
  TRY(update_offer(policy, offered));
  lua_State *L = begin_call(scene, policy->kept.select, task);
  lua_pushvalue(L, policy->kept.offered);
  TRY(finish_call(policy, 3, 1));
  irt_status status = read_answer(L, scene, offered, chosen);
  sandbox_clear(&scene->sandbox);
  return status;
}

static irt_status note_done(void *state, const irt_candidate *task, unsigned device,
                            double seconds) {
  struct scripted *policy = state;
  struct scene *scene = &policy->scene;
  if (device >= scene->device_count) return IRT_OK; /* a host that `archs` leaves out */
  lua_State *L = begin_call(scene, policy->kept.done, task);
  push_reference(L, scene->devices[device].table);
  lua_pushnumber(L, seconds);
  return finish_call(policy, 4, 0);
}

/* ---- The state ---- */

static void push_decoded(lua_State *L, struct bytes encoded) {
  push_reference(L, scene_of(L)->all_devices);
  plain_decode(L, encoded, lua_gettop(L));
  lua_remove(L, -2);
}

static int export_state(lua_State *L) {
  struct scripted *policy = policy_of(L);
  push_reference(L, policy->scene.all_devices);
  push_reference(L, policy->state);
  plain_encode(L, lua_gettop(L) - 1);
  blob_append(policy->carried, lua_tostring(L, -1), raw_length(L, -1));
  return 0;
}

/* Appends nothing unless the policy is one of ours. */
static irt_status copy_state(const irt_policy_table *table, void *state, void *copy) {
  if (!table || table->state_type != STATE_TYPE) return IRT_OK;
  struct scripted *policy = state;
  policy->carried = copy;
  TRY(sandbox_call_unmetered(&policy->scene.sandbox, export_state));
  return blob_status(copy);
}

/* The old state comes on top of the limit, or a policy that filled its memory could not be
 * replaced by one that mends that. */
static int import_state(lua_State *L) {
  struct scripted *policy = policy_of(L);
  struct sandbox *sandbox = &policy->scene.sandbox;
  size_t before = sandbox->used;
  push_decoded(L, (struct bytes){policy->carried->data, policy->carried->size});
  policy->state = pop_reference(L);
  sandbox->inherited = sandbox->used > before ? sandbox->used - before : 0;
  return 0;
}

static int call_init(lua_State *L) {
  struct scripted *policy = policy_of(L);
  push_reference(L, policy->init);
  push_decoded(L, policy->recipe->params);
  push_reference(L, policy->state);
  luaL_unref(L, LUA_REGISTRYINDEX, policy->state);
  lua_call(L, 2, 1);
  policy->state = pop_reference(L);
  return 0;
}

irt_status scripted_copy_state(irt_runtime *runtime, const char *name, blob *state) {
  irt_policy *policy = irt_policy_find(runtime, name);
  return policy ? policy_visit(policy, copy_state, state) : IRT_OK;
}

/* ---- Coming and going ---- */

static void keep_parts(struct scripted *policy) {
  struct sandbox *sandbox = &policy->scene.sandbox;
  policy->kept.select = sandbox_keep(sandbox, policy->select);
  policy->kept.done = sandbox_keep(sandbox, policy->done);
  policy->kept.state = sandbox_keep(sandbox, policy->state);
  policy->kept.offered = sandbox_keep(sandbox, policy->scene.offered);
}

static irt_status start(void *state, const irt_policy_table *old, void *old_state) {
  struct scripted *policy = state;
  blob carried = {0};
  policy->carried = &carried;
  irt_status status = copy_state(old, old_state, &carried);
  if (status == IRT_OK) status = sandbox_call_unmetered(&policy->scene.sandbox, import_state);
  policy->carried = NULL;
  blob_free(&carried);
  if (status == IRT_OK) status = sandbox_call(&policy->scene.sandbox, call_init);
  if (status == IRT_OK) keep_parts(policy);
  return status;
}

static void destroy(void *state) {
  struct scripted *policy = state;
  sandbox_close(&policy->scene.sandbox);
  free(policy);
}

/* With `done` the engine times every task, so a policy that has none gets a table without it. */
static const irt_policy_table *table_for(const struct scripted *policy) {
#define COMMON_SLOTS                                                                               \
  .version = IRT_POLICY_VERSION, .select = select_device, .start = start, .destroy = destroy,      \
  .state_type = STATE_TYPE
  static const irt_policy_table untimed = {COMMON_SLOTS};
  static const irt_policy_table timed = {COMMON_SLOTS, .done = note_done};
#undef COMMON_SLOTS
  return policy->done == LUA_REFNIL ? &untimed : &timed;
}

static void push_compiled(lua_State *L, struct bytes code) {
  if (luaL_loadbuffer(L, code.data, code.size, "=iris") != 0) lua_error(L);
}

static int read_virtual_time(lua_State *L) {
  lua_pushnumber(L, *policy_of(L)->virtual_time);
  return 1;
}

static void push_pacer(lua_State *L, const struct recipe *recipe) {
  push_compiled(L, recipe->pace);
  lua_pushcfunction(L, sandbox_count_instructions);
  lua_pushcfunction(L, sandbox_new_ring);
  lua_call(L, 2, 1);
}

static int build(lua_State *L) {
  enum { SOURCE = 1 };
  struct scripted *policy = policy_of(L);
  const struct recipe *recipe = policy->recipe;
  open_devices(L, &policy->scene);
  open_candidates(L, &policy->scene);
  push_decoded(L, recipe->source);

  push_compiled(L, recipe->confine);
  lua_pushvalue(L, SOURCE);
  lua_pushcfunction(L, sandbox_has_overrun);
  lua_pushcfunction(L, sandbox_check);
  if (recipe->virtual_time) lua_pushcfunction(L, read_virtual_time);
  lua_call(L, recipe->virtual_time ? 4 : 3, 1);

  push_compiled(L, recipe->assemble);
  lua_insert(L, -2);
  lua_pushvalue(L, SOURCE);
  lua_pushstring(L, recipe->file);
  push_pacer(L, recipe);
  lua_call(L, 4, 3);
  policy->done = pop_reference(L);
  policy->select = pop_reference(L);
  policy->init = pop_reference(L);
  return 0;
}

irt_status scripted_define(const struct recipe *recipe) {
  struct scripted *policy = calloc(1, sizeof *policy);
  if (!policy) return out_of_memory();
  policy->scene.runtime = recipe->runtime;
  policy->virtual_time = recipe->virtual_time;
  policy->recipe = recipe;
  irt_status status = sandbox_open(&policy->scene.sandbox, recipe->limits);
  if (status == IRT_OK) status = sandbox_call(&policy->scene.sandbox, build);
  if (status == IRT_OK)
    return irt_policy_define(recipe->runtime, recipe->name, table_for(policy), policy);
  destroy(policy);
  return status;
}
