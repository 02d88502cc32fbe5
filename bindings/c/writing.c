/* Plans from the tasks of C programs: one by one, or all that are submitted. */
#include "../lua/element.h"
#include "../lua/mark.h"
#include "../lua/mode.h"
#include "../lua/policy/plain.h"
#include "plan.h"
#include "sched/policy.h"

/* ---- Tasks as the tables of iris.embed.draft ---- */

static void set_sizes(lua_State *L, const char *key, const size_t *sizes, size_t count) {
  lua_createtable(L, (int)count, 0);
  for (size_t i = 0; i < count; i++) {
    push_size(L, sizes[i]);
    set_item(L, -2, i + 1);
  }
  lua_setfield(L, -2, key);
}

static void set_bytes(lua_State *L, const char *key, const void *bytes, size_t size) {
  if (!bytes) return;
  lua_pushlstring(L, bytes, size);
  lua_setfield(L, -2, key);
}

static void set_view(lua_State *L, const irt_dmem *dmem) {
  irt_dmem_info info = irt_dmem_query(dmem);
  if (info.runtime != get_session(L)->runtime)
    raise_error(L, "the DMEM belongs to another runtime");
  set_count(L, "id", info.id);
  set_count(L, "element_size", info.element_size);
  set_sizes(L, "shape", info.shape, info.rank);
  set_sizes(L, "first", info.first, info.rank);
  set_sizes(L, "whole_shape", info.whole_shape, info.rank);
}

/* Updates in any order are made in order, as in a graph. */
static void push_argument(lua_State *L, const irt_arg *arg) {
  lua_newtable(L);
  if (arg->dmem) {
    set_view(L, arg->dmem);
    set_text(L, "mode", arg->mode & IRT_READ_WRITE ? mode_name(arg->mode & IRT_READ_WRITE) : NULL);
  } else {
    set_bytes(L, "bytes", arg->value, arg->size);
    set_count(L, "size", arg->size);
  }
}

static void set_launch(lua_State *L, const irt_command *command) {
  const irt_range *range = &command->range;
  if (!command->kernel) raise_error(L, "a command's kernel is NULL");
  if (range->dims > 3) raise_error(L, "a range has at most 3 dimensions");
  const irt_kernel_desc *desc = kernel_desc_of(command->kernel);
  set_text(L, "name", desc->name);
  push_loaded_kernel(L, command->kernel);
  lua_setfield(L, -2, "kernel");
  push_params(L, desc->params, desc->param_count);
  lua_setfield(L, -2, "params");
  set_sizes(L, "range", range->size, range->dims);
  set_sizes(L, "origin", range->offset, range->dims);
  set_sizes(L, "group", range->group, range->dims);
  set_flag(L, "tunes_group", command->tunes_group);
}

static void push_command_table(lua_State *L, const irt_command *command) {
  static const char *const kinds[] = {
      [IRT_COMMAND_KERNEL] = "kernel", [IRT_COMMAND_COPY] = "copy",
      [IRT_COMMAND_H2D] = "h2d",       [IRT_COMMAND_D2H] = "d2h",
      [IRT_COMMAND_FILL] = "fill",     [IRT_COMMAND_FLUSH] = "flush",
      [IRT_COMMAND_CALL] = "host",     [IRT_COMMAND_CALL_HERE] = "host"};
  if ((size_t)command->kind >= COUNT_OF(kinds)) raise_error(L, "a command is of no known kind");
  lua_newtable(L);
  set_text(L, "kind", kinds[command->kind]);
  if (command->kind == IRT_COMMAND_KERNEL) set_launch(L, command);
  for (size_t i = 0; i < command->arg_count; i++) {
    push_argument(L, &command->args[i]);
    set_item(L, -2, i + 1);
  }
}

static void push_task_table(lua_State *L, const irt_task_desc *desc) {
  irt_runtime *runtime = get_session(L)->runtime;
  lua_newtable(L);
  set_text(L, "name", desc->name);
  set_text(L, "policy", desc->policy ? desc->policy->name : NULL);
  if (desc->policy && desc->policy->rows)
    set_sizes(L, "grid", (size_t[]){desc->policy->rows, desc->policy->columns}, 2);
  lua_pushinteger(L, desc->priority);
  lua_setfield(L, -2, "priority");
  struct bytes notes = {desc->meta, desc->meta_size};
  struct bytes meta = plain_take(&notes);
  struct bytes options = plain_take(&notes);
  set_bytes(L, "meta", meta.data, meta.size);
  set_bytes(L, "options", options.data, options.size);
  lua_newtable(L);
  for (unsigned i = 0; i < irt_device_count(runtime); i++) {
    lua_pushstring(L, desc->devices & BIT(i) ? irt_device(runtime, i)->name : NULL);
    set_item(L, -2, raw_length(L, -2) + 1);
  }
  lua_setfield(L, -2, "on");
  for (size_t i = 0; i < desc->command_count; i++) {
    push_command_table(L, &desc->commands[i]);
    set_item(L, -2, i + 1);
  }
}

/* ---- One by one ---- */

struct writing {
  irt_plan *plan;
  const char *text, *type;
  irt_dmem *dmem;
  const irt_task_desc *desc;
  const size_t *after;
  size_t after_count;
  uint64_t number;
};

static void create_plan(lua_State *L, void *request) {
  push_export(L, "iris.embed.plan", "new");
  lua_call(L, 0, 1);
  *(irt_plan **)request = hold_plan(L);
}

irt_status irt_plan_create(irt_runtime *runtime, irt_plan **plan) {
  return frontend_call(runtime, create_plan, (void *)plan, IRT_INVALID);
}

static void name_input(lua_State *L, void *request) {
  const struct writing *writing = request;
  const struct element_type *type = check_type_name(L, writing->type);
  writing->plan->inputs = NULL;
  push_method(L, writing->plan, "name");
  lua_pushstring(L, check_given(L, writing->text, "the input's name"));
  lua_newtable(L);
  set_view(L, writing->dmem);
  lua_pushstring(L, type ? type->name : NULL);
  lua_call(L, 4, 0);
}

irt_status irt_plan_name(irt_plan *plan, const char *name, irt_dmem *dmem, const char *type) {
  struct writing writing = {.plan = plan, .text = name, .dmem = dmem, .type = type};
  return frontend_call(plan->runtime, name_input, &writing, IRT_INVALID);
}

static void add_task(lua_State *L, void *request) {
  const struct writing *writing = request;
  writing->plan->inputs = NULL;
  push_method(L, writing->plan, "add");
  push_task_table(L, writing->desc);
  set_sizes(L, "after", writing->after, writing->after_count);
  lua_call(L, 2, 0);
}

irt_status irt_plan_add(irt_plan *plan, const irt_task_desc *desc, const size_t *after,
                        size_t after_count) {
  struct writing writing = {.plan = plan, .desc = desc, .after = after, .after_count = after_count};
  return frontend_call(plan->runtime, add_task, &writing, IRT_INVALID);
}

static void save_plan(lua_State *L, void *request) {
  const struct writing *writing = request;
  push_method(L, writing->plan, "save");
  lua_pushstring(L, check_given(L, writing->text, "the path"));
  lua_call(L, 2, 0);
}

irt_status irt_plan_save(irt_plan *plan, const char *path) {
  struct writing writing = {.plan = plan, .text = path};
  return frontend_call(plan->runtime, save_plan, &writing, IRT_SYSTEM_FAILED);
}

/* ---- All that are submitted ---- */

static void start_recording(lua_State *L, void *request) {
  struct frontend *frontend = own_frontend(L);
  if (frontend->recording) raise_error(L, "the runtime is already being recorded");
  push_export(L, "iris.embed.recording", "new");
  lua_pushstring(L, check_given(L, request, "the path"));
  lua_call(L, 1, 1);
  frontend->recording = hold_plan(L);
  companion_witness(frontend->runtime, true);
}

irt_status irt_record_start(irt_runtime *runtime, const char *path) {
  return frontend_call(runtime, start_recording, (void *)path, IRT_INVALID);
}

static void add_submitted(lua_State *L, void *request) {
  static const irt_command call = {.kind = IRT_COMMAND_CALL};
  static const irt_task_desc graph_run = {
      .commands = &call, .command_count = 1, .name = "a graph's run"};
  const struct writing *writing = request;
  const irt_task_desc *desc = writing->desc ? writing->desc : &graph_run;
  if (!own_frontend(L)->recording) return;
  push_method(L, own_frontend(L)->recording, "add");
  push_task_table(L, desc);
  push_size(L, writing->number);
  lua_createtable(L, (int)desc->after_count, 0);
  for (size_t i = 0; i < desc->after_count; i++) {
    push_size(L, desc->after[i].generation);
    set_item(L, -2, i + 1);
  }
  lua_call(L, 4, 0);
}

/* The task has been accepted, so a failure here is for irt_record_stop to report. */
void record_task(struct companion *companion, const irt_task_desc *desc, uint64_t number) {
  frontend_call(((struct frontend *)companion)->runtime, add_submitted,
                &(struct writing){.desc = desc, .number = number}, IRT_INVALID);
}

static void stop_recording(lua_State *L, void *request) {
  struct frontend *frontend = own_frontend(L);
  irt_plan *plan = frontend->recording;
  (void)request;
  if (!plan) raise_error(L, "the runtime is not being recorded");
  companion_witness(frontend->runtime, false);
  frontend->recording = NULL;
  push_method(L, plan, "finish");
  unpin(L, plan);
  lua_call(L, 1, 0);
}

irt_status irt_record_stop(irt_runtime *runtime) {
  return frontend_call(runtime, stop_recording, NULL, IRT_INVALID);
}
