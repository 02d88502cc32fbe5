/* Arguments that say more than their value: iris.r, iris.w, iris.rw and iris.scratch. */
#ifndef IRIS_LUA_MARK_H
#define IRIS_LUA_MARK_H

#include "dmem.h"

/* It shares the DMEM's uservalue, which keeps both alive. */
struct mark {
  struct object object;
  struct dmem *dmem;
  irt_mode mode;
};

struct scratch {
  struct object object;
  size_t bytes;
};

extern const struct kind mark_kind, scratch_kind;

/* The DMEM at `index`, marked or not, or else NULL. Only a mark changes `mode`. */
static inline struct dmem *to_marked_dmem(lua_State *L, int index, irt_mode *mode) {
  struct dmem *dmem = to_object(L, index, &dmem_kind);
  if (dmem) return dmem;
  const struct mark *mark = to_object(L, index, &mark_kind);
  if (!mark) return NULL;
  *mode = mark->mode;
  return mark->dmem;
}

/* 0 unless the name is "r", "w" or "rw". */
irt_mode mode_named(const char *name);

void open_mark(lua_State *L);

#endif
