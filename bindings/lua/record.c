#include "record.h"

#include "object.h"
#include "raise.h"

#include <string.h>

static void make_room(lua_State *L) { luaL_checkstack(L, LUA_MINSTACK, "a nested struct"); }

/* ---- Types ---- */

static const struct value_type *read_inner_type(lua_State *L, const char *key, int kept) {
  lua_getfield(L, -1, key);
  const struct value_type *type = lua_istable(L, -1) ? read_value_type(L, kept) : NULL;
  lua_pop(L, 1);
  return type;
}

static enum value_kind read_kind(lua_State *L) {
  static const char *const names[] = {"scalar", "list", "struct", "union", NULL};
  lua_getfield(L, -1, "kind");
  enum value_kind kind = luaL_checkoption(L, -1, NULL, names);
  lua_pop(L, 1);
  return kind;
}

const struct value_type *read_value_type(lua_State *L, int kept) {
  make_room(L);
  lua_getfield(L, -1, "fields");
  size_t count = lua_istable(L, -1) ? raw_length(L, -1) : 0;
  struct value_type *type = push_bare_userdata(L, sizeof *type + count * sizeof(struct field));
  set_item(L, kept, raw_length(L, kept) + 1);
  for (size_t i = 0; i < count; i++) {
    push_item(L, -1, i + 1);
    type->fields[i] = (struct field){.name = string_field(L, -1, "name"),
                                     .offset = (size_t)integer_field(L, -1, "offset"),
                                     .type = read_inner_type(L, "layout", kept)};
    lua_pop(L, 1);
  }
  lua_pop(L, 1);
  type->kind = read_kind(L);
  type->size = (size_t)integer_field(L, -1, "size");
  type->scalar = type->kind == VALUE_SCALAR ? scalar_type(string_field(L, -1, "type")) : NULL;
  type->item = read_inner_type(L, "item", kept);
  type->count = type->item ? (size_t)integer_field(L, -1, "count") : count;
  return type;
}

/* ---- Messages ---- */

/* Pushes a text such as "kernel k: argument box.corner[2]". */
static const char *subject(lua_State *L, const struct trail *trail) {
  make_room(L);
  if (!trail->outer->outer)
    return lua_pushfstring(L, "kernel %s: argument %s", trail->outer->name, trail->name);
  subject(L, trail->outer);
  if (trail->name)
    lua_pushfstring(L, ".%s", trail->name);
  else
    lua_pushfstring(L, "[%d]", (int)trail->position);
  lua_concat(L, 2);
  return lua_tostring(L, -1);
}

static const char *list_fields(lua_State *L, const struct value_type *type) {
  lua_pushstring(L, type->fields[0].name);
  for (size_t i = 1; i < type->count; i++) {
    lua_pushfstring(L, ", %s", type->fields[i].name);
    lua_concat(L, 2);
  }
  return lua_tostring(L, -1);
}

static const char *describe_key(lua_State *L, int key) {
  if (lua_type(L, key) != LUA_TSTRING) return describe_value(L, key);
  return lua_pushfstring(L, "\"%s\"", lua_tostring(L, key));
}

static _Noreturn void raise_missing(lua_State *L, int table, const struct value_type *type,
                                    const struct trail *trail) {
  const struct field *field = type->fields;
  for (; field < type->fields + type->count - 1; field++) {
    lua_pushstring(L, field->name);
    lua_rawget(L, table);
    if (lua_isnil(L, -1)) break;
    lua_pop(L, 1);
  }
  raise_error(L, "%s is missing", subject(L, &(struct trail){trail, field->name, 0}));
}

/* ---- Packing ---- */

static void store(lua_State *L, int index, const struct value_type *type, const struct trail *trail,
                  char *bytes);

static const struct field *find_field(lua_State *L, int key, const struct value_type *type) {
  size_t length = 0;
  const char *name = lua_type(L, key) == LUA_TSTRING ? lua_tolstring(L, key, &length) : NULL;
  for (const struct field *field = type->fields; name && field < type->fields + type->count;
       field++)
    if (strcmp(name, field->name) == 0 && strlen(name) == length) return field;
  return NULL;
}

/* Going by the table's keys finds those that are unknown, and makes no strings. */
static void store_fields(lua_State *L, int table, const struct value_type *type,
                         const struct trail *trail, char *bytes) {
  size_t given = 0;
  int key = lua_gettop(L) + 1;
  for (lua_pushnil(L); lua_next(L, table); lua_pop(L, 1), given++) {
    const struct field *field = find_field(L, key, type);
    if (!field)
      raise_error(L, "%s has no field %s (it has %s)", subject(L, trail), describe_key(L, key),
                  list_fields(L, type));
    store(L, key + 1, field->type, &(struct trail){trail, field->name, 0}, bytes + field->offset);
  }
  if (type->kind == VALUE_STRUCT && given < type->count) raise_missing(L, table, type, trail);
  if (type->kind == VALUE_UNION && given != 1)
    raise_error(L, "%s is a union, so it takes one of its members (%s), not %zu", subject(L, trail),
                list_fields(L, type), given);
}

static void store_items(lua_State *L, int table, const struct value_type *type,
                        const struct trail *trail, char *bytes) {
  size_t given = 0;
  int key = lua_gettop(L) + 1;
  for (lua_pushnil(L); lua_next(L, table); lua_pop(L, 1), given++) {
    size_t position = 0;
    if (!to_size(L, key, &position) || position < 1 || position > type->count)
      raise_error(L, "%s is a list of %zu, so it has no item %s", subject(L, trail), type->count,
                  describe_key(L, key));
    store(L, key + 1, type->item, &(struct trail){trail, NULL, position},
          bytes + (position - 1) * type->item->size);
  }
  if (given < type->count)
    raise_error(L, "%s must be a list of %zu, not of %zu", subject(L, trail), type->count, given);
}

static void store_bytes(lua_State *L, int index, const struct value_type *type,
                        const struct trail *trail, char *bytes) {
  if (raw_length(L, index) != type->size)
    raise_error(L, "%s has %zu bytes, but the string has %zu", subject(L, trail), type->size,
                raw_length(L, index));
  memcpy(bytes, lua_tostring(L, index), type->size);
}

static void store(lua_State *L, int index, const struct value_type *type, const struct trail *trail,
                  char *bytes) {
  if (type->scalar) {
    if (!to_element(L, index, type->scalar, bytes))
      raise_bad_element(L, index, type->scalar, subject(L, trail));
  } else if (lua_type(L, index) == LUA_TSTRING) {
    store_bytes(L, index, type, trail, bytes);
  } else if (lua_istable(L, index)) {
    make_room(L);
    (type->item ? store_items : store_fields)(L, index, type, trail, bytes);
  } else {
    const char *given = describe_value(L, index);
    raise_error(L, "%s must be %s or a string of %zu bytes, not %s", subject(L, trail),
                type->item ? "a list" : "a table of its fields", type->size, given);
  }
}

void pack_value(lua_State *L, int index, const struct value_type *type, const struct trail *trail,
                char *bytes) {
  memset(bytes, 0, type->size);
  store(L, index, type, trail, bytes);
}

/* ---- Unpacking ---- */

static void push_parts(lua_State *L, const struct value_type *type, const char *bytes) {
  make_room(L);
  lua_newtable(L);
  for (size_t i = 0; i < type->count; i++) {
    if (type->item) {
      push_unpacked(L, type->item, bytes + i * type->item->size);
      set_item(L, -2, i + 1);
    } else {
      push_unpacked(L, type->fields[i].type, bytes + type->fields[i].offset);
      lua_setfield(L, -2, type->fields[i].name);
    }
  }
}

void push_unpacked(lua_State *L, const struct value_type *type, const char *bytes) {
  if (type->scalar == &bool_type)
    lua_pushboolean(L, *bytes);
  else if (type->scalar)
    push_element(L, type->scalar, bytes);
  else if (type->kind == VALUE_UNION)
    lua_pushlstring(L, bytes, type->size);
  else
    push_parts(L, type, bytes);
}
