/* An engine kernel with its signature, which all the kernels that `with` derives share. */
#ifndef IRIS_LUA_PROGRAM_H
#define IRIS_LUA_PROGRAM_H

#include "object.h"
#include "record.h"

struct param {
  irt_param_kind kind;
  irt_mode mode;                   /* of a buffer that is not marked */
  const struct element_type *type; /* NULL for a pointer that takes any DMEM */
  const char *name;
  const struct value_type *layout; /* of a struct, or of those in a buffer; else NULL */
  size_t place;                    /* of a struct, among the bytes of all that a launch takes */
};

/* Its uservalue keeps the description, with the names, and the layouts alive. */
struct program {
  struct object object;
  irt_kernel *handle;
  const char *name;
  bool needs_range, needs_group;
  size_t struct_bytes;
  size_t param_count;
  struct param params[];
};

extern const struct kind program_kind;

void open_program(lua_State *L);

#endif
