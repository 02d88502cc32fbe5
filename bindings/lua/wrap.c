#include "wrap.h"

#include "dmem.h"
#include "raise.h"

/* The Lua layer has cast a cdata to void *, so its payload is the address. */
static void *check_address(lua_State *L, int index, const struct element_type *type) {
  if (!lua_islightuserdata(L, index) && lua_type(L, index) != TYPE_CDATA)
    raise_error(L, "iris.wrap takes a light userdata or a cdata, not %s", describe_value(L, index));
  void *address = lua_type(L, index) == TYPE_CDATA ? *(void *const *)lua_topointer(L, index)
                                                   : lua_touserdata(L, index);
  size_t alignment = type->kind == IRT_PARAM_COMPLEX ? type->size / 2 : type->size;
  if (!address) raise_error(L, "iris.wrap was given a null pointer");
  if ((uintptr_t)address % alignment)
    raise_error(L, "the pointer %p is not aligned for %s", address, type->name);
  return address;
}

static int wrap(lua_State *L) {
  enum { POINTER = 1, TYPE, SHAPE, KEEP, AVAILABLE };
  lua_settop(L, AVAILABLE);
  struct layout layout = check_layout(L, check_element_type(L, TYPE), SHAPE);
  void *address = check_address(L, POINTER, layout.type);
  size_t available = 0;
  if (to_size(L, AVAILABLE, &available) && available < layout_bytes(&layout))
    raise_error(L, "the array has %zu bytes, but that shape needs %zu", available,
                layout_bytes(&layout));

  struct dmem *dmem = push_dmem(L, &layout, (irt_dmem_desc){.borrowed = address});
  dmem->borrowed = get_session(L)->has_borrowed = true;
  lua_pushvalue(L, KEEP);
  pin(L, dmem);
  renew_closer(L, get_session(L));
  return 1;
}

void open_wrap(lua_State *L) {
  static const luaL_Reg functions[] = {{"wrap", wrap}, {NULL, NULL}};
  add_functions(L, functions);
}
