#include "range.h"

#include "raise.h"

#include <string.h>

static void read_triple(lua_State *L, int table, const char *key, size_t *triple) {
  lua_getfield(L, table, key);
  for (int axis = 0; axis < 3 && lua_istable(L, -1); axis++) {
    lua_rawgeti(L, -1, axis + 1);
    to_size(L, -1, &triple[axis]);
    lua_pop(L, 1);
  }
  lua_pop(L, 1);
}

struct grouping read_grouping(lua_State *L, int table) {
  struct grouping grouping = {0};
  read_triple(L, table, "group", grouping.group);
  read_triple(L, table, "offset", grouping.offset);
  grouping.tunes_group = boolean_field(L, table, "group") && !grouping.group[0];
  return grouping;
}

static void read_size(lua_State *L, int index, const struct program *program, size_t *size) {
  if (!to_size(L, index, size))
    raise_error(L, "kernel %s: the range must be a count or {nx, ny, nz}, of whole numbers, not %s",
                program->name, describe_value(L, index));
}

static unsigned read_sizes(lua_State *L, int index, const struct program *program, size_t *size) {
  if (!lua_istable(L, index)) {
    read_size(L, index, program, &size[0]);
    return 1;
  }
  size_t dims = raw_length(L, index);
  if (dims < 1 || dims > 3)
    raise_error(L, "kernel %s: a range has 1 to 3 dimensions, not %zu", program->name, dims);
  for (size_t axis = 0; axis < dims; axis++) {
    push_item(L, index, axis + 1);
    read_size(L, -1, program, &size[axis]);
    lua_pop(L, 1);
  }
  return (unsigned)dims;
}

static void check_group(lua_State *L, const struct program *program, const irt_range *range) {
  for (unsigned axis = 0; axis < 3; axis++)
    if (range->size[axis] % range->group[axis])
      raise_error(L,
                  "kernel %s: the group must divide the range, but in dimension %u it is %zu "
                  "and the range is %zu",
                  program->name, axis + 1, range->group[axis], range->size[axis]);
}

void read_range(lua_State *L, int index, const struct program *program,
                const struct grouping *grouping, irt_range *range) {
  *range = (irt_range){.size = {1, 1, 1}};
  if (!program->needs_range) {
    if (lua_isnil(L, index)) return;
    raise_error(L, "kernel %s is a plain function, so its range must be nil, not %s", program->name,
                describe_value(L, index));
  }
  range->dims = read_sizes(L, index, program, range->size);
  memcpy(range->group, grouping->group, sizeof range->group);
  memcpy(range->offset, grouping->offset, sizeof range->offset);

  for (unsigned axis = range->dims; axis < 3; axis++)
    if (range->offset[axis])
      raise_error(L, "kernel %s: the offset has more dimensions than the range", program->name);
  if (range->group[0]) {
    check_group(L, program, range);
  } else if (program->needs_group && !grouping->tunes_group) {
    raise_error(L, "kernel %s works in groups, so it needs their size: k:with{group = ...}",
                program->name);
  }
}
