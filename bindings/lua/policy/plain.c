#include "plain.h"

#include <string.h>

/* After the header comes the value, and then the entries of each table in the order of first
 * mention, ended by TAG_NIL. Tables are mentioned by number, so nothing here recurses. */
struct header {
  uint32_t magic, hash;
  size_t size; /* with the header */
};

enum { MAGIC = 0x5349524C, FIRST_CAPACITY = 256 };

enum tag { TAG_NIL, TAG_FALSE, TAG_TRUE, TAG_INTEGER, TAG_REAL, TAG_STRING, TAG_TABLE, TAG_DEVICE };

/* ---- Encoding ---- */

/* The bytes grow in a userdata, so that an error leaks nothing. */
struct encoder {
  lua_State *L;
  int buffer;  /* this and the next two are stack indices */
  int numbers; /* of the tables met so far; a device has its index, negated */
  int tables;  /* the reverse */
  size_t table_count;
  char *data;
  size_t size, capacity;
};

static void put(struct encoder *out, const void *data, size_t size) {
  if (size > out->capacity - out->size) {
    out->capacity = 2 * out->capacity + size;
    out->data = memcpy(push_bare_userdata(out->L, out->capacity), out->data, out->size);
    lua_replace(out->L, out->buffer);
  }
  memcpy(out->data + out->size, data, size);
  out->size += size;
}

static void put_tag(struct encoder *out, enum tag tag) { put(out, &(char){(char)tag}, 1); }

static void put_whole(struct encoder *out, enum tag tag, int64_t value) {
  put_tag(out, tag);
  put(out, &value, sizeof value);
}

static void put_number(struct encoder *out, int index) {
  if (is_integer(out->L, index)) {
    put_whole(out, TAG_INTEGER, lua_tointeger(out->L, index));
    return;
  }
  put_tag(out, TAG_REAL);
  put(out, &(lua_Number){lua_tonumber(out->L, index)}, sizeof(lua_Number));
}

static void put_string(struct encoder *out, int index) {
  size_t size;
  const char *text = lua_tolstring(out->L, index, &size);
  put_whole(out, TAG_STRING, (int64_t)size);
  put(out, text, size);
}

static lua_Integer number_table(struct encoder *out, int index) {
  lua_State *L = out->L;
  lua_pushvalue(L, index);
  lua_rawget(L, out->numbers);
  lua_Integer number = lua_tointeger(L, -1);
  lua_pop(L, 1);
  if (number) return number;
  lua_pushvalue(L, index);
  set_item(L, out->tables, ++out->table_count);
  lua_pushvalue(L, index);
  lua_pushinteger(L, (lua_Integer)out->table_count);
  lua_rawset(L, out->numbers);
  return (lua_Integer)out->table_count;
}

static void put_table(struct encoder *out, int index) {
  lua_Integer number = number_table(out, index);
  put_whole(out, number > 0 ? TAG_TABLE : TAG_DEVICE, number > 0 ? number : -number);
}

static void put_value(struct encoder *out, int index) {
  int type = lua_type(out->L, index);
  if (type == LUA_TNUMBER)
    put_number(out, index);
  else if (type == LUA_TSTRING)
    put_string(out, index);
  else if (type == LUA_TTABLE)
    put_table(out, index);
  else if (type == LUA_TBOOLEAN)
    put_tag(out, lua_toboolean(out->L, index) ? TAG_TRUE : TAG_FALSE);
  else
    put_tag(out, TAG_NIL);
}

static bool is_plain(lua_State *L, int index) {
  int type = lua_type(L, index);
  return type == LUA_TBOOLEAN || type == LUA_TNUMBER || type == LUA_TSTRING || type == LUA_TTABLE;
}

static void put_entries(struct encoder *out, size_t number) {
  lua_State *L = out->L;
  push_item(L, out->tables, number);
  int table = lua_gettop(L);
  for (lua_pushnil(L); lua_next(L, table); lua_pop(L, 1)) {
    if (!is_plain(L, table + 1) || !is_plain(L, table + 2)) continue;
    put_value(out, table + 1);
    put_value(out, table + 2);
  }
  put_tag(out, TAG_NIL);
  lua_pop(L, 1);
}

static void push_device_numbers(lua_State *L, int devices) {
  lua_newtable(L);
  for (size_t i = raw_length(L, devices); i > 0; i--) {
    push_item(L, devices, i);
    lua_pushinteger(L, -(lua_Integer)i);
    lua_rawset(L, -3);
  }
}

static void write_header(struct encoder *out) {
  uint32_t hash = 2166136261U; /* FNV-1a */
  for (size_t i = sizeof(struct header); i < out->size; i++)
    hash = (hash ^ (unsigned char)out->data[i]) * 16777619U;
  struct header header = {MAGIC, hash ^ hash >> 16, out->size};
  memcpy(out->data, &header, sizeof header);
}

void plain_encode(lua_State *L, int devices) {
  int value = lua_gettop(L);
  struct encoder out = {.L = L,
                        .buffer = value + 1,
                        .numbers = value + 2,
                        .tables = value + 3,
                        .data = push_bare_userdata(L, FIRST_CAPACITY),
                        .size = sizeof(struct header),
                        .capacity = FIRST_CAPACITY};
  push_device_numbers(L, devices);
  lua_newtable(L);
  put_value(&out, value);
  for (size_t number = 1; number <= out.table_count; number++) put_entries(&out, number);
  write_header(&out);
  lua_pushlstring(L, out.data, out.size);
  lua_replace(L, value);
  lua_settop(L, value);
}

/* ---- Decoding ---- */

struct decoder {
  lua_State *L;
  int devices, tables; /* stack indices */
  size_t table_count;
  struct bytes rest;
};

static const char *take(struct decoder *in, size_t size) {
  if (size > in->rest.size) luaL_error(in->L, "plain data ends too soon");
  in->rest.data += size;
  in->rest.size -= size;
  return in->rest.data - size;
}

static int64_t take_whole(struct decoder *in) {
  int64_t value;
  memcpy(&value, take(in, sizeof value), sizeof value);
  return value;
}

static void push_real(struct decoder *in) {
  lua_Number value;
  memcpy(&value, take(in, sizeof value), sizeof value);
  lua_pushnumber(in->L, value);
}

static void push_string(struct decoder *in) {
  size_t size = (size_t)take_whole(in);
  lua_pushlstring(in->L, take(in, size), size);
}

static void push_table(struct decoder *in) {
  size_t number = (size_t)take_whole(in);
  if (number > in->table_count) {
    lua_newtable(in->L);
    set_item(in->L, in->tables, ++in->table_count);
  }
  push_item(in->L, in->tables, number);
}

/* False for nil. */
static bool push_value(struct decoder *in) {
  enum tag tag = (enum tag)take(in, 1)[0];
  if (tag == TAG_FALSE || tag == TAG_TRUE)
    lua_pushboolean(in->L, tag == TAG_TRUE);
  else if (tag == TAG_INTEGER)
    lua_pushinteger(in->L, (lua_Integer)take_whole(in));
  else if (tag == TAG_REAL)
    push_real(in);
  else if (tag == TAG_STRING)
    push_string(in);
  else if (tag == TAG_TABLE)
    push_table(in);
  else if (tag == TAG_DEVICE)
    push_item(in->L, in->devices, (size_t)take_whole(in));
  else
    lua_pushnil(in->L);
  return !lua_isnil(in->L, -1);
}

static void fill_table(struct decoder *in, size_t number) {
  push_item(in->L, in->tables, number);
  while (push_value(in)) {
    push_value(in);
    lua_rawset(in->L, -3);
  }
  lua_pop(in->L, 2);
}

void plain_decode(lua_State *L, struct bytes encoded, int devices) {
  if (!encoded.size) {
    lua_pushnil(L);
    return;
  }
  lua_newtable(L);
  struct decoder in = {.L = L, .devices = devices, .tables = lua_gettop(L), .rest = encoded};
  take(&in, sizeof(struct header));
  push_value(&in);
  for (size_t number = 1; number <= in.table_count; number++) fill_table(&in, number);
  lua_remove(L, in.tables);
}

static struct header header_of(struct bytes encoded) {
  struct header header = {0};
  if (encoded.size >= sizeof header) memcpy(&header, encoded.data, sizeof header);
  return header;
}

struct bytes plain_take(struct bytes *rest) {
  struct header header = header_of(*rest);
  if (header.magic != MAGIC || header.size > rest->size) return (struct bytes){0};
  struct bytes first = {rest->data, header.size};
  *rest = (struct bytes){rest->data + header.size, rest->size - header.size};
  return first;
}

uint32_t plain_hash(struct bytes encoded) { return header_of(encoded).hash; }
