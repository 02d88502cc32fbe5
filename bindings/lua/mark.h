/* Arguments that say more than their value: an access mode, a place in a tiling, or iris.scratch.
 */
#ifndef IRIS_LUA_MARK_H
#define IRIS_LUA_MARK_H

#include "dmem.h"

/* It shares the DMEM's uservalue, which keeps both alive. A reduction has one of its own, which
 * keeps the DMEM and the combining program alive. */
struct mark {
  struct object object;
  struct dmem *dmem;
  irt_mode mode;
  irt_reduction reduction;
};

struct scratch {
  struct object object;
  size_t bytes;
};

extern const struct kind mark_kind, scratch_kind;

/* The DMEM at `index`, marked or not, or else NULL. Only a mark changes the mode of `arg`. */
static inline struct dmem *to_marked_dmem(lua_State *L, int index, irt_arg *arg) {
  struct dmem *dmem = to_object(L, index, &dmem_kind);
  const struct mark *mark = dmem ? NULL : to_object(L, index, &mark_kind);
  if (mark) {
    dmem = mark->dmem;
    arg->mode = mark->mode;
    arg->value = &mark->reduction;
  }
  if (dmem) arg->dmem = dmem->handle;
  return dmem;
}

void open_mark(lua_State *L);

#endif
