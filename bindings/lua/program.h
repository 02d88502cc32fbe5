/* An engine kernel with its signature, which all the kernels that `with` derives share. */
#ifndef IRIS_LUA_PROGRAM_H
#define IRIS_LUA_PROGRAM_H

#include "element.h"
#include "object.h"

struct param {
  irt_param_kind kind;
  irt_mode mode;                   /* of a buffer that is not marked */
  const struct element_type *type; /* NULL for a pointer that takes any DMEM */
  const char *name;
};

/* Its uservalue, the description, keeps the names alive. */
struct program {
  struct object object;
  irt_kernel *handle;
  const char *name;
  bool needs_range, needs_group;
  size_t param_count;
  struct param params[];
};

extern const struct kind program_kind;

void open_program(lua_State *L);

#endif
