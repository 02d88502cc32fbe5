#include "candidate.h"

#include "devices.h"
#include "plain.h"

#include "base/base.h"

#include <string.h>

/* A handle is the turn, a part (0 for the task, or an argument's position) and a last bit that is
 * set, unlike that of a table's address. LuaJIT limits how many ranges of 2^39 its light userdata
 * may come from, and these stay within one. */
enum { PART_BITS = 8, LAST_TURN = (1 << 30) - 1 };
_Static_assert(IRT_MAX_ARGS < 1 << PART_BITS, "a position must fit in a handle");

enum { DECODED_SLOTS = 256 };

/* ---- Handles ---- */

static uintptr_t handle_of(const struct scene *scene, size_t part) {
  return ((uintptr_t)scene->turn << PART_BITS | part) << 1 | 1;
}

static void push_part(lua_State *L, const struct scene *scene, size_t part) {
  lua_pushlightuserdata(L, (void *)handle_of(scene, part));
}

void push_candidate(lua_State *L, struct scene *scene, const irt_candidate *task) {
  scene->task = task;
  scene->turn = scene->turn == LAST_TURN ? 1 : scene->turn + 1;
  push_part(L, scene, 0);
}

/* Which part of the current task a function's first argument is. */
static inline size_t check_part(lua_State *L, const struct scene *scene) {
  uintptr_t part = ((uintptr_t)lua_touserdata(L, 1) - handle_of(scene, 0)) >> 1;
  if (scene->task && part < 1 << PART_BITS) return part;
  if (!lua_islightuserdata(L, 1)) return SIZE_MAX;
  return luaL_error(L, "a task or its argument was used after the call that it was given to; "
                       "keep task.number, or copy the fields");
}

static inline const struct scene *check_task(lua_State *L) {
  const struct scene *scene = scene_of(L);
  if (check_part(L, scene) != 0)
    luaL_error(L, "expected a task (is a method called with . instead of :?)");
  return scene;
}

/* ---- A task's methods ---- */

static inline unsigned check_device(lua_State *L, const struct scene *scene, const char *method) {
  int device = to_device(L, scene, 2);
  if (device < 0) luaL_error(L, "%s takes a device, not a %s value", method, luaL_typename(L, 2));
  return (unsigned)device;
}

static int missing_bytes(lua_State *L) {
  const struct scene *scene = check_task(L);
  push_count(L, irt_missing_bytes(scene->task, check_device(L, scene, "missing_bytes")));
  return 1;
}

static int predicted_seconds(lua_State *L) {
  const struct scene *scene = check_task(L);
  unsigned device = check_device(L, scene, "predicted_seconds");
  lua_pushnumber(L, irt_predicted_seconds(scene->task, device));
  return 1;
}

static int predecessor_devices(lua_State *L) {
  const struct scene *scene = check_task(L);
  irt_device_set devices = irt_predecessor_devices(scene->task);
  lua_newtable(L);
  list_devices(L, scene, devices);
  return 1;
}

/* 0 if there is none. */
static size_t position_named(const irt_candidate *task, const char *name) {
  size_t position = irt_candidate_facts(task).arg_count;
  for (irt_arg_facts facts; position > 0; position--) {
    irt_candidate_arg(task, position - 1, &facts);
    if (facts.name && strcmp(facts.name, name) == 0) break;
  }
  return position;
}

static int find_argument(lua_State *L) {
  const struct scene *scene = check_task(L);
  size_t position = lua_type(L, 2) == LUA_TSTRING ? position_named(scene->task, lua_tostring(L, 2))
                                                  : (size_t)luaL_checkinteger(L, 2);
  if (position >= 1 && position <= irt_candidate_facts(scene->task).arg_count)
    push_part(L, scene, position);
  else
    lua_pushnil(L);
  return 1;
}

/* ---- A task's fields ---- */

static void push_sizes(lua_State *L, const size_t *sizes, unsigned count, size_t plus) {
  lua_createtable(L, (int)count, 0);
  for (unsigned i = 0; i < count; i++) {
    push_count(L, sizes[i] + plus);
    set_item(L, -2, i + 1);
  }
}

static void push_items(lua_State *L, const irt_range *range) {
  uint64_t items = range && range->dims;
  for (unsigned i = 0; range && i < range->dims; i++) items *= range->size[i];
  push_count(L, items);
}

static void push_arguments(lua_State *L, const struct scene *scene, size_t count) {
  lua_createtable(L, (int)count, 0);
  for (size_t position = 1; position <= count; position++) {
    push_part(L, scene, position);
    set_item(L, -2, position);
  }
}

static bool slot_holds(lua_State *L, int cache, size_t slot, struct bytes encoded) {
  size_t size = 0;
  push_item(L, cache, slot);
  const char *held = lua_tolstring(L, -1, &size);
  lua_pop(L, 1);
  return held && size == encoded.size && (!size || memcmp(held, encoded.data, size) == 0);
}

/* Many tasks carry the same bytes. A slot of the cache is two items: bytes, and their table. */
static void push_decoded(lua_State *L, const struct scene *scene, struct bytes encoded) {
  size_t slot = plain_hash(encoded) % DECODED_SLOTS * 2 + 1;
  push_reference(L, scene->decoded);
  int cache = lua_gettop(L);
  if (!slot_holds(L, cache, slot, encoded)) {
    push_reference(L, scene->all_devices);
    lua_pushlstring(L, encoded.size ? encoded.data : "", encoded.size);
    if (encoded.size)
      plain_decode(L, encoded, cache + 1);
    else
      lua_newtable(L);
    set_item(L, cache, slot + 1);
    set_item(L, cache, slot);
  }
  push_item(L, cache, slot + 1);
}

enum task_field { NUMBER, TASK_NAME, KERNEL, RANGE, ITEMS, PRIORITY, META, OPTIONS, ARGS };
static const char *const task_fields[] = {"number",   "name", "kernel",  "range", "items",
                                          "priority", "meta", "options", "args",  NULL};

static const luaL_Reg task_methods[] = {{"arg", find_argument},
                                        {"missing_bytes", missing_bytes},
                                        {"predicted_seconds", predicted_seconds},
                                        {"predecessor_devices", predecessor_devices},
                                        {NULL, NULL}};

/* The task's bytes are its `meta` and then its policy's options: see placing.lua. */
static void push_note(lua_State *L, const struct scene *scene, const irt_task_facts *facts,
                      enum task_field field) {
  struct bytes rest = {facts->meta, facts->meta_size};
  struct bytes meta = plain_take(&rest);
  push_decoded(L, scene, field == META ? meta : plain_take(&rest));
}

static void push_task_field(lua_State *L, const struct scene *scene, enum task_field field) {
  irt_task_facts facts = irt_candidate_facts(scene->task);
  if (field == NUMBER)
    push_count(L, facts.number);
  else if (field == TASK_NAME || field == KERNEL)
    lua_pushstring(L, field == KERNEL ? facts.kernel : facts.name);
  else if (field == RANGE)
    push_sizes(L, facts.range ? facts.range->size : NULL, facts.range ? facts.range->dims : 0, 0);
  else if (field == ITEMS)
    push_items(L, facts.range);
  else if (field == PRIORITY)
    lua_pushinteger(L, facts.priority);
  else if (field == ARGS)
    push_arguments(L, scene, facts.arg_count);
  else
    push_note(L, scene, &facts, field);
}

/* ---- An argument's fields ---- */

enum argument_field { ARGUMENT_NAME, KIND, BYTES, VALUE, ID, MODE, SHAPE, FIRST, TILE };
static const char *const argument_fields[] = {"name", "kind",  "bytes", "value", "id",
                                              "mode", "shape", "first", "tile",  NULL};

static double real_at(const char *value, size_t size) {
  union {
    float narrow;
    double wide;
  } real;
  memcpy(&real, value, min_size(size, sizeof real));
  return size == sizeof(float) ? real.narrow : real.wide;
}

static void push_complex(lua_State *L, const char *value, size_t part_size) {
  lua_createtable(L, 2, 0);
  for (size_t i = 0; i < 2; i++) {
    lua_pushnumber(L, real_at(value + i * part_size, part_size));
    set_item(L, -2, i + 1);
  }
}

static void push_integer(lua_State *L, const irt_arg_facts *facts) {
  union {
    uint8_t one;
    uint16_t two;
    uint32_t four;
    uint64_t eight;
  } in = {0};
  size_t size = facts->bytes;
  memcpy(&in, facts->value, min_size(size, sizeof in));
  uint64_t bits = size == 1 ? in.one : size == 2 ? in.two : size == 4 ? in.four : in.eight;
  uint64_t sign = BIT(8 * size - 1);
  int64_t extended = (int64_t)((bits ^ sign) - sign);
  if (facts->kind == IRT_PARAM_UNSIGNED)
    push_count(L, bits);
  else if (!push_int64(L, extended))
    lua_pushnumber(L, (lua_Number)extended);
}

/* Only a kernel's scalars have a name, and a type to read them by. */
static void push_scalar(lua_State *L, const irt_arg_facts *facts) {
  if (!facts->value || !facts->name)
    lua_pushnil(L);
  else if (facts->kind == IRT_PARAM_REAL)
    lua_pushnumber(L, real_at(facts->value, facts->bytes));
  else if (facts->kind == IRT_PARAM_COMPLEX)
    push_complex(L, facts->value, facts->bytes / 2);
  else if (facts->kind == IRT_PARAM_STRUCT)
    lua_pushlstring(L, facts->value, facts->bytes);
  else
    push_integer(L, facts);
}

static void push_buffer_field(lua_State *L, const irt_arg_facts *facts, enum argument_field field) {
  static const char *const modes[] = {[IRT_READ] = "r", [IRT_WRITE] = "w", [IRT_READ_WRITE] = "rw"};
  if (facts->kind != IRT_PARAM_BUFFER)
    lua_pushnil(L);
  else if (field == ID)
    push_count(L, facts->id);
  else if (field == MODE)
    lua_pushstring(L, modes[facts->mode]);
  else if (field == SHAPE)
    push_sizes(L, facts->shape, facts->rank, 0);
  else
    push_sizes(L, field == FIRST ? facts->first : facts->tile, facts->rank, 1);
}

static const char *kind_name(irt_param_kind kind) {
  return kind == IRT_PARAM_BUFFER ? "buffer" : kind == IRT_PARAM_SCRATCH ? "scratch" : "scalar";
}

static void push_argument_field(lua_State *L, const struct scene *scene, size_t position,
                                enum argument_field field) {
  irt_arg_facts facts;
  irt_candidate_arg(scene->task, position - 1, &facts);
  if (field == ARGUMENT_NAME || field == KIND)
    lua_pushstring(L, field == KIND ? kind_name(facts.kind) : facts.name);
  else if (field == BYTES)
    push_count(L, facts.bytes);
  else if (field == VALUE)
    push_scalar(L, &facts);
  else
    push_buffer_field(L, &facts, field);
}

/* ---- Indexing ---- */

/* These map a key to its field's number, or to a method. */
#define TASK_KEYS lua_upvalueindex(1)
#define ARGUMENT_KEYS lua_upvalueindex(2)

/* The __index of those two, whose upvalue says which. The policy's code is two calls up. */
static int refuse_key(lua_State *L) {
  bool is_task = lua_toboolean(L, lua_upvalueindex(1));
  luaL_where(L, 2);
  lua_pushfstring(L, "%s has no field '%s' (it has ", is_task ? "a task" : "an argument",
                  key_name(L));
  lua_concat(L, 2);
  for (const char *const *field = is_task ? task_fields : argument_fields; *field; field++) {
    lua_pushfstring(L, "%s%s", *field, field[1] || is_task ? ", " : ")");
    lua_concat(L, 2);
  }
  for (const luaL_Reg *method = task_methods; is_task && method->name; method++) {
    lua_pushfstring(L, "%s%s", method->name, method[1].name ? ", " : ")");
    lua_concat(L, 2);
  }
  return lua_error(L);
}

static int index_part(lua_State *L) {
  const struct scene *scene = scene_of(L);
  size_t part = check_part(L, scene);
  if (look_up(L, part ? ARGUMENT_KEYS : TASK_KEYS) == LUA_TFUNCTION) return 1;
  if (part)
    push_argument_field(L, scene, part, (enum argument_field)lua_tointeger(L, -1));
  else
    push_task_field(L, scene, (enum task_field)lua_tointeger(L, -1));
  return 1;
}

static int refuse_assignment(lua_State *L) {
  return luaL_error(L, "cannot set '%s' of a task; use task.number as a key in the state",
                    key_name(L));
}

static void push_keys(lua_State *L, const char *const *fields, const luaL_Reg *methods) {
  lua_pushboolean(L, fields == task_fields);
  lua_pushcclosure(L, refuse_key, 1);
  push_table_with_fallback(L);
  for (int i = 0; fields[i]; i++) {
    lua_pushinteger(L, i);
    lua_setfield(L, -2, fields[i]);
  }
  for (; methods && methods->name; methods++) {
    lua_pushcfunction(L, methods->func);
    lua_setfield(L, -2, methods->name);
  }
}

/* All light userdata of a state share one metatable. */
void open_candidates(lua_State *L, struct scene *scene) {
  push_part(L, scene, 0);
  lua_newtable(L);
  push_keys(L, task_fields, task_methods);
  push_keys(L, argument_fields, NULL);
  lua_pushcclosure(L, index_part, 2);
  lua_setfield(L, -2, "__index");
  lua_pushcfunction(L, refuse_assignment);
  lua_setfield(L, -2, "__newindex");
  lua_pushliteral(L, "iris.task");
  lua_setfield(L, -2, "__metatable");
  lua_setmetatable(L, -2);
  lua_pop(L, 1);
  lua_createtable(L, 2 * DECODED_SLOTS, 0);
  scene->decoded = pop_reference(L);
}
