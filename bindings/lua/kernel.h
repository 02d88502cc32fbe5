/* What a script calls: a program with the options of `with`. */
#ifndef IRIS_LUA_KERNEL_H
#define IRIS_LUA_KERNEL_H

#include "argument.h"
#include "placement.h"
#include "range.h"

struct fixed_argument {
  bool given;
  irt_arg arg;
  struct argument argument;
};

/* Its uservalue, the table it was made from, keeps all that it points to alive. */
struct kernel {
  struct object object;
  const struct program *program;
  struct placement *placement;
  struct grouping grouping;
  size_t fixed_count;
  struct fixed_argument fixed[]; /* one for each parameter, if any is given; then its structs */
};

extern const struct kind kernel_kind;

/* Checks the range at stack index 2 and the `count` arguments after it, and makes the command that
 * launches them. `args` and `arguments` need room for every parameter, and `structs` for the
 * program's `struct_bytes`. It allocates only to raise. */
void read_launch(lua_State *L, const struct session *session, const struct kernel *kernel,
                 int count, irt_command *command, irt_arg *args, struct argument *arguments,
                 char *structs);

void open_kernel(lua_State *L);

#endif
