/* Checks a kernel's arguments against its signature. */
#ifndef IRIS_LUA_ARGUMENT_H
#define IRIS_LUA_ARGUMENT_H

#include "dmem.h"
#include "program.h"

/* What an irt_arg was made from, or points to. */
struct argument {
  const struct dmem *dmem; /* NULL for any but a buffer */
  struct element value;
};

/* Reads the value at `index` for a parameter. `structs` has the program's `struct_bytes`. It
 * allocates only to raise. */
irt_arg read_argument(lua_State *L, int index, const struct session *session,
                      const struct program *program, const struct param *param,
                      struct argument *argument, char *structs);

/* Raises unless the DMEM can still be given to a task. */
void check_buffer(lua_State *L, const struct session *session, const struct program *program,
                  const struct param *param, const struct dmem *dmem);

#endif
