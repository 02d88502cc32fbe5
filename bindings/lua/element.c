#include "element.h"

#include "object.h"
#include "raise.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "integers are narrowed by truncation");

static const struct {
  struct element_type type;
  const char *alias;
} types[] = {
    {{"int8", IRT_PARAM_SIGNED, 1, INT8_MIN, INT8_MAX}, "char"},
    {{"int16", IRT_PARAM_SIGNED, 2, INT16_MIN, INT16_MAX}, "short"},
    {{"int32", IRT_PARAM_SIGNED, 4, INT32_MIN, INT32_MAX}, "int"},
    {{"int64", IRT_PARAM_SIGNED, 8, INT64_MIN, INT64_MAX}, "long"},
    {{"uint8", IRT_PARAM_UNSIGNED, 1, 0, UINT8_MAX}, "uchar"},
    {{"uint16", IRT_PARAM_UNSIGNED, 2, 0, UINT16_MAX}, "ushort"},
    {{"uint32", IRT_PARAM_UNSIGNED, 4, 0, UINT32_MAX}, "uint"},
    {{"uint64", IRT_PARAM_UNSIGNED, 8, 0, UINT64_MAX}, "ulong"},
    {{"float", IRT_PARAM_REAL, 4, 0, 0}, "float32"},
    {{"double", IRT_PARAM_REAL, 8, 0, 0}, "float64"},
    {{"complex64", IRT_PARAM_COMPLEX, 8, 0, 0}, NULL},
    {{"complex128", IRT_PARAM_COMPLEX, 16, 0, 0}, NULL},
};

const struct element_type bool_type = {"bool", IRT_PARAM_UNSIGNED, 1, 0, 1};

const struct element_type *find_element_type(const char *name) {
  for (size_t i = 0; i < sizeof types / sizeof *types; i++) {
    const char *alias = types[i].alias;
    if (strcmp(name, types[i].type.name) == 0 || (alias && strcmp(name, alias) == 0))
      return &types[i].type;
  }
  return NULL;
}

const struct element_type *scalar_type(const char *name) {
  const struct element_type *type = find_element_type(name);
  return type ? type : &bool_type;
}

const struct element_type *check_element_type(lua_State *L, int index) {
  if (lua_type(L, index) != LUA_TSTRING)
    raise_error(L, "an element type is a name such as \"float\", not %s", describe_value(L, index));
  const struct element_type *type = find_element_type(lua_tostring(L, index));
  if (type) return type;
  raise_error(L,
              "unknown element type \"%s\" (the types are int8 to int64, uint8 to uint64, float, "
              "double, complex64 and complex128)",
              lua_tostring(L, index));
}

/* ---- From Lua ---- */

/* Constant sizes let the compiler replace each memcpy with one move. */
static void store_integer(void *element, size_t size, uint64_t bits) {
  if (size == 4)
    memcpy(element, &bits, 4);
  else if (size == 8)
    memcpy(element, &bits, 8);
  else if (size == 2)
    memcpy(element, &bits, 2);
  else
    memcpy(element, &bits, 1);
}

static bool to_integer(lua_State *L, int index, const struct element_type *type, uint64_t *bits) {
  int64_t value = 0;
  if (to_int64(L, index, &value)) {
    *bits = (uint64_t)value;
    return value < 0 ? value >= type->least : *bits <= type->most;
  }
  if (type == &bool_type && lua_isboolean(L, index)) {
    *bits = lua_toboolean(L, index);
    return true;
  }
  /* Only a float reaches the upper half of uint64, and every float there is whole. */
  double number = lua_type(L, index) == LUA_TNUMBER ? lua_tonumber(L, index) : 0;
  if (type->most != UINT64_MAX || !(number >= 0x1p63 && number < 0x1p64)) return false;
  *bits = (uint64_t)number;
  return true;
}

static bool to_real(lua_State *L, int index, size_t size, void *element) {
  if (lua_type(L, index) != LUA_TNUMBER) return false;
  double number = lua_tonumber(L, index);
  if (size == sizeof number) {
    memcpy(element, &number, sizeof number);
    return true;
  }
  float narrow = (float)number;
  memcpy(element, &narrow, sizeof narrow);
  return !isinf(narrow) || isinf(number);
}

static bool to_complex(lua_State *L, int index, size_t part_size, char *element) {
  if (!lua_istable(L, index)) {
    memset(element + part_size, 0, part_size);
    return to_real(L, index, part_size, element);
  }
  lua_rawgeti(L, index, 1);
  lua_rawgeti(L, index, 2);
  bool fits = raw_length(L, index) == 2 && to_real(L, -2, part_size, element) &&
              to_real(L, -1, part_size, element + part_size);
  lua_pop(L, 2);
  return fits;
}

bool to_element(lua_State *L, int index, const struct element_type *type, void *element) {
  if (type->kind == IRT_PARAM_REAL) return to_real(L, index, type->size, element);
  if (type->kind == IRT_PARAM_COMPLEX) return to_complex(L, index, type->size / 2, element);
  uint64_t bits = 0;
  if (!to_integer(L, index, type, &bits)) return false;
  store_integer(element, type->size, bits);
  return true;
}

void element_limit(const struct element_type *type, bool most, void *element) {
  double wide = most ? INFINITY : -INFINITY;
  float narrow = (float)wide;
  if (type->kind != IRT_PARAM_REAL)
    store_integer(element, type->size, most ? type->most : (uint64_t)type->least);
  else
    memcpy(element, type->size == sizeof wide ? (void *)&wide : &narrow, type->size);
}

void raise_bad_element(lua_State *L, int index, const struct element_type *type,
                       const char *subject) {
  const char *given = describe_value(L, index);
  if (type == &bool_type) raise_error(L, "%s must be a boolean, not %s", subject, given);
  if (type->kind == IRT_PARAM_REAL)
    raise_error(L, "%s must be a number that fits a %s, not %s", subject, type->name, given);
  if (type->kind == IRT_PARAM_COMPLEX)
    raise_error(L, "%s must be a number or {re, im} that fits a %s, not %s", subject, type->name,
                given);
  raise_error(L, "%s must be a whole number from %" PRId64 " to %" PRIu64 " (%s), not %s", subject,
              type->least, type->most, type->name, given);
}

/* ---- To Lua ---- */

static void push_real(lua_State *L, size_t size, const void *element) {
  double number = 0;
  if (size == sizeof number) {
    memcpy(&number, element, sizeof number);
  } else {
    float narrow = 0;
    memcpy(&narrow, element, sizeof narrow);
    number = narrow;
  }
  /* LuaJIT keeps its other types in the payloads of NaNs. */
  lua_pushnumber(L, isnan(number) ? NAN : number);
}

static void push_integer(lua_State *L, const struct element_type *type, const void *element) {
  uint64_t bits = 0;
  memcpy(&bits, element, type->size);
  bool negative = bits > type->most;
  if (negative) bits |= ~type->most;
  if (negative ? push_int64(L, (int64_t)bits) : push_uint64(L, bits)) return;
  raise_error(L, "this Lua cannot hold the %s %s%" PRIu64 "; read it with x:bytes()", type->name,
              negative ? "-" : "", negative ? -bits : bits);
}

void push_element(lua_State *L, const struct element_type *type, const void *element) {
  if (type->kind == IRT_PARAM_REAL) {
    push_real(L, type->size, element);
  } else if (type->kind == IRT_PARAM_COMPLEX) {
    size_t part_size = type->size / 2;
    lua_createtable(L, 2, 0);
    push_real(L, part_size, element);
    lua_rawseti(L, -2, 1);
    push_real(L, part_size, (const char *)element + part_size);
    lua_rawseti(L, -2, 2);
  } else {
    push_integer(L, type, element);
  }
}
