#include "access.h"

#include "call.h"
#include "loan.h"
#include "mode.h"
#include "raise.h"

#include <string.h>

static struct dmem *check_typed_dmem(lua_State *L, int index) {
  struct dmem *dmem = check_dmem(L, index);
  if (!dmem->layout.type)
    raise_error(L, "memory from iris.mem has no elements; use x:bytes(), or d2h into a DMEM");
  return dmem;
}

/* ---- Single elements ---- */

static size_t check_index(lua_State *L, int index, size_t extent) {
  size_t position = 0;
  if (!to_size(L, index, &position) || position < 1 || position > extent)
    raise_error(L, "an index must be a whole number from 1 to %zu, not %s", extent,
                describe_value(L, index));
  return position - 1;
}

/* The flat index of the `count` indices that follow the DMEM on the stack. */
static size_t check_indices(lua_State *L, const struct layout *layout, int count) {
  if (count != (int)layout->rank)
    raise_error(L, "an element needs one index for each dimension: %u, not %d", layout->rank,
                count < 0 ? 0 : count);
  size_t flat = 0;
  for (int axis = 0; axis < count; axis++)
    flat = flat * layout->shape[axis] + check_index(L, axis + 2, layout->shape[axis]);
  return flat;
}

static int read_element(lua_State *L, const struct dmem *dmem, size_t flat) {
  const struct call *call = get_session(L)->call;
  struct element element;
  if (call) {
    struct window window = find_window(L, call, dmem, IRT_READ);
    memcpy(&element, window_element(window, dmem, flat), dmem->layout.element_size);
  } else {
    check_may_run(L, get_session(L), "read a DMEM");
    check_status(L, get_session(L)->calls->get(dmem->handle, flat, &element));
  }
  push_element(L, dmem->layout.type, &element);
  return 1;
}

/* The value is on top of the stack. */
static int write_element(lua_State *L, const struct dmem *dmem, size_t flat) {
  const struct call *call = get_session(L)->call;
  int value = lua_gettop(L);
  struct element element;
  if (!to_element(L, value, dmem->layout.type, &element))
    raise_bad_element(L, value, dmem->layout.type, "an element");
  if (call) {
    struct window window = find_window(L, call, dmem, IRT_WRITE);
    memcpy(window_element(window, dmem, flat), &element, dmem->layout.element_size);
  } else {
    check_may_run(L, get_session(L), "write a DMEM");
    check_status(L, get_session(L)->calls->set(dmem->handle, flat, &element));
  }
  return 0;
}

static int dmem_get(lua_State *L) {
  const struct dmem *dmem = check_typed_dmem(L, 1);
  return read_element(L, dmem, check_indices(L, &dmem->layout, lua_gettop(L) - 1));
}

static int dmem_set(lua_State *L) {
  const struct dmem *dmem = check_typed_dmem(L, 1);
  return write_element(L, dmem, check_indices(L, &dmem->layout, lua_gettop(L) - 2));
}

/* ---- Metamethods. Type, shape and length outlive the data ---- */

static void push_shape(lua_State *L, const struct layout *layout) {
  lua_createtable(L, (int)layout->rank, 0);
  for (unsigned axis = 0; axis < layout->rank; axis++) {
    lua_pushinteger(L, (lua_Integer)layout->shape[axis]);
    set_item(L, -2, axis + 1);
  }
}

static int push_field(lua_State *L, const struct layout *layout, const char *key) {
  if (strcmp(key, "shape") == 0) {
    push_shape(L, layout);
  } else if (strcmp(key, "type") == 0) {
    lua_pushstring(L, layout->type ? layout->type->name : NULL);
  } else {
    lua_getfield(L, PRIVATE, "dmem_methods");
    lua_pushvalue(L, 2);
    lua_rawget(L, -2);
  }
  return 1;
}

static int dmem_index(lua_State *L) {
  const struct dmem *dmem = lua_touserdata(L, 1);
  if (lua_type(L, 2) == LUA_TSTRING) return push_field(L, &dmem->layout, lua_tostring(L, 2));
  check_typed_dmem(L, 1);
  return read_element(L, dmem, check_index(L, 2, dmem->layout.count));
}

static int dmem_newindex(lua_State *L) {
  const struct dmem *dmem = check_typed_dmem(L, 1);
  return write_element(L, dmem, check_index(L, 2, dmem->layout.count));
}

static int dmem_length(lua_State *L) {
  const struct dmem *dmem = lua_touserdata(L, 1);
  lua_pushinteger(L, (lua_Integer)dmem->layout.count);
  return 1;
}

/* ---- All elements. A converter takes the DMEM and the address of its dense data ---- */

static int convert_to_bytes(lua_State *L) {
  const struct dmem *dmem = lua_touserdata(L, 1);
  const char *data = lua_touserdata(L, 2);
  lua_pushlstring(L, data ? data : "", layout_bytes(&dmem->layout));
  return 1;
}

static int convert_to_table(lua_State *L) {
  const struct layout *layout = &((const struct dmem *)lua_touserdata(L, 1))->layout;
  const char *data = lua_touserdata(L, 2);
  if (layout->count > INT32_MAX) raise_error(L, "the DMEM is too large for a table");
  lua_createtable(L, (int)layout->count, 0);
  for (size_t flat = 0; flat < layout->count; flat++) {
    push_element(L, layout->type, data + flat * layout->element_size);
    set_item(L, -2, flat + 1);
  }
  return 1;
}

static void push_window_data(lua_State *L, struct window window, const struct dmem *dmem) {
  const struct layout *layout = &dmem->layout;
  if (window.dmem->layout.count == layout->count) {
    lua_pushlightuserdata(L, window.data);
    return;
  }
  char *packed = push_bare_userdata(L, layout_bytes(layout));
  for (size_t flat = 0; flat < layout->count; flat++)
    memcpy(packed + flat * layout->element_size, window_element(window, dmem, flat),
           layout->element_size);
}

/* The converter and the DMEM are on the stack. The call is protected so that the lease ends. */
static void convert_under_lease(lua_State *L, struct session *session, struct dmem *dmem) {
  irt_lease *lease = NULL;
  void *data = NULL;
  check_status(L, session->calls->acquire(dmem->handle, IRT_READ, &lease, &data));
  session->leases++, session->copies++, dmem->root->leases++;
  lua_pushlightuserdata(L, data);
  int failed = lua_pcall(L, 2, 1, 0);
  session->leases--, session->copies--, dmem->root->leases--;
  irt_lease_end(lease);
  if (failed) lua_error(L);
  return_overdue_loans(L, session);
}

static int convert(lua_State *L, lua_CFunction converter) {
  struct session *session = get_session(L);
  lua_settop(L, 1);
  push_function(L, converter);
  lua_pushvalue(L, 1);
  struct dmem *dmem = check_dmem(L, 1);
  if (session->call) {
    push_window_data(L, find_window(L, session->call, dmem, IRT_READ), dmem);
    lua_call(L, 2, 1);
  } else {
    check_may_run(L, session, "read a DMEM");
    convert_under_lease(L, session, dmem);
  }
  return 1;
}

static int dmem_bytes(lua_State *L) { return convert(L, convert_to_bytes); }

static int dmem_totable(lua_State *L) {
  check_typed_dmem(L, 1);
  return convert(L, convert_to_table);
}

/* ---- Raw pointers ---- */

static void *lend(lua_State *L, struct session *session, struct dmem *dmem, irt_mode mode) {
  check_may_run(L, session, "acquire a DMEM");
  if (dmem->lease) raise_error(L, "the DMEM is already acquired; release it first");
  irt_lease *lease = NULL;
  void *data = NULL;
  check_status(L, session->calls->acquire(dmem->handle, mode, &lease, &data));
  dmem->lease = lease;
  dmem->root->leases++;
  session->leases++;
  return data;
}

/* A host task has its arguments until it returns, and needs no lease. */
static void *lend_argument(lua_State *L, const struct call *call, const struct dmem *dmem,
                           irt_mode mode) {
  struct window window = find_window(L, call, dmem, mode);
  if (window.dmem->layout.count != dmem->layout.count)
    raise_error(L, "a host task cannot acquire a part of an argument");
  return window.data;
}

static int dmem_acquire(lua_State *L) {
  struct session *session = get_session(L);
  struct dmem *dmem = check_dmem(L, 1);
  irt_mode mode = mode_named(lua_type(L, 2) == LUA_TSTRING ? lua_tostring(L, 2) : NULL);
  if (!mode) raise_error(L, "acquire takes the mode \"r\", \"w\" or \"rw\"");
  lua_pushlightuserdata(L, session->call ? lend_argument(L, session->call, dmem, mode)
                                         : lend(L, session, dmem, mode));
  return 1;
}

static int dmem_release(lua_State *L) {
  struct session *session = get_session(L);
  struct dmem *dmem = check_dmem(L, 1);
  if (session->call) {
    find_window(L, session->call, dmem, IRT_READ);
    return 0;
  }
  if (!dmem->lease) raise_error(L, "the DMEM is not acquired");
  end_lease(session, dmem);
  return_overdue_loans(L, session);
  return 0;
}

void open_access(lua_State *L) {
  static const luaL_Reg metamethods[] = {
      {"__index", dmem_index}, {"__newindex", dmem_newindex}, {"__len", dmem_length}, {NULL, NULL}};
  static const luaL_Reg methods[] = {{"get", dmem_get},
                                     {"set", dmem_set},
                                     {"bytes", dmem_bytes},
                                     {"totable", dmem_totable},
                                     {"acquire", dmem_acquire},
                                     {"release", dmem_release},
                                     {NULL, NULL}};
  push_metatable(L, &dmem_kind);
  add_functions(L, metamethods);
  lua_pop(L, 1);
  add_dmem_methods(L, methods);
}
