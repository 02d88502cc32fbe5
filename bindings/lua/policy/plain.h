/* Plain data as bytes, which is how values pass between Lua states and travel with tasks.
 *
 * Plain data is booleans, numbers, strings, devices and tables of those, of any depth and with any
 * cycles. `devices` is the stack index of the state's own list of devices. Both directions may
 * raise. The format is private, and never leaves the process. */
#ifndef IRIS_LUA_POLICY_PLAIN_H
#define IRIS_LUA_POLICY_PLAIN_H

#include "../compat.h"

struct bytes {
  const char *data;
  size_t size;
};

/* Replaces the value on top with a string. Metatables, and entries that are not plain, are left
 * out. */
void plain_encode(lua_State *L, int devices);

/* Pushes the value, or nil if there are no bytes. */
void plain_decode(lua_State *L, struct bytes encoded, int devices);

/* Takes one encoded value off the front of `rest`; no bytes if it does not start with one. */
struct bytes plain_take(struct bytes *rest);

/* Equal bytes have equal hashes. It costs nothing, since the encoder left it there. */
uint32_t plain_hash(struct bytes encoded);

#endif
