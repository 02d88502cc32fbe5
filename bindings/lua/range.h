/* Checks a launch's range against the kernel's group and offset. */
#ifndef IRIS_LUA_RANGE_H
#define IRIS_LUA_RANGE_H

#include "program.h"

/* The options of `with` that shape a launch. */
struct grouping {
  size_t group[3]; /* all zeros, or none */
  size_t offset[3];
  bool tunes_group;
};

/* From the lists `group` and `offset` of a table, each absent or of three numbers. The first
 * may be "tune". */
struct grouping read_grouping(lua_State *L, int table);

/* Reads a count, a list or nil. It allocates only to raise. */
void read_range(lua_State *L, int index, const struct program *program,
                const struct grouping *grouping, irt_range *range);

#endif
