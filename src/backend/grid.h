/* How a range becomes blocks and grids on a CUDA-like device, apart from any driver. */
#ifndef IRT_GRID_H
#define IRT_GRID_H

#include <iris/backend.h>

enum { GRID_REMEMBERED = 4 };

typedef struct grid_limits {
  uint32_t threads; /* in a block of this kernel */
  uint32_t block[3];
  uint32_t grid[3];
} grid_limits;

static inline void grid_publish_limits(const grid_limits *limits, irt_program_traits *traits) {
  traits->group_items = limits->threads;
  for (int axis = 0; axis < 3; axis++) traits->group_size[axis] = limits->block[axis];
}

typedef struct grid_shape {
  uint32_t block[3];
  uint64_t groups[3];
} grid_shape;

/* Shapes the launches of one kernel, on one thread at a time. Start `recent` zeroed. */
typedef struct grid_planner {
  const char *kernel;
  grid_limits limits;
  bool native; /* it knows only the device's own indices: one grid must be exactly the range */
  unsigned oldest;
  struct grid_plan {
    size_t size[3], group[3];
    grid_shape shape;
  } recent[GRID_REMEMBERED];
} grid_planner;

/* `shape` lasts until the next call. */
irt_status grid_plan(grid_planner *planner, const irt_range *range, const grid_shape **shape);

/* A grid past the limits is launched in pieces. This is the extent of the piece at `first`. */
static inline uint32_t grid_piece(const grid_limits *limits, const grid_shape *shape,
                                  const uint64_t first[3], int axis) {
  uint64_t left = shape->groups[axis] - first[axis];
  return left < limits->grid[axis] ? (uint32_t)left : limits->grid[axis];
}

irt_grid grid_first_piece(const irt_range *range, const grid_shape *shape);

/* Moves `grid` to the next piece. False after the last. */
bool grid_advance(const grid_limits *limits, const grid_shape *shape, irt_grid *grid);

#endif
