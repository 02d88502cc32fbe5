#include "backend/grid.h"

#include "base/base.h"

#include <string.h>

enum { WARP = 32, USUAL_THREADS = 256, ENOUGH_THREADS = 128 };

static grid_shape covering(const size_t size[3], size_t x, size_t y, size_t z) {
  return (grid_shape){{(uint32_t)x, (uint32_t)y, (uint32_t)z},
                      {(size[0] - 1) / x + 1, (size[1] - 1) / y + 1, (size[2] - 1) / z + 1}};
}

static bool fits_one_grid(const grid_limits *limits, const grid_shape *shape) {
  for (int axis = 0; axis < 3; axis++)
    if (shape->groups[axis] > limits->grid[axis]) return false;
  return true;
}

static bool is_exact(const size_t size[3], const grid_shape *shape) {
  for (int axis = 0; axis < 3; axis++)
    if (size[axis] % shape->block[axis] != 0) return false;
  return true;
}

/* The most threads along `axis`, when the other axes have `others` between them. */
static size_t room(const grid_limits *limits, const size_t size[3], int axis, size_t threads,
                   size_t others) {
  size_t most = min_size(min_size(size[axis], limits->block[axis]), threads / others);
  return most ? most : 1;
}

/* A warp along x, for adjacent accesses; then y and z, for locality; then the rest along x. */
static grid_shape usual_shape(const grid_limits *limits, const size_t size[3]) {
  size_t threads = min_size(USUAL_THREADS, limits->threads);
  size_t x = min_size(room(limits, size, 0, threads, 1), WARP);
  size_t y = room(limits, size, 1, threads, x);
  size_t z = room(limits, size, 2, threads, x * y);
  x = room(limits, size, 0, threads, y * z);
  if (x > WARP && x < size[0]) x -= x % WARP;
  return covering(size, x, y, z);
}

/* Up to 1, for a block of whole warps, near the usual size, whose rows are a warp or wider. */
static double merit(const uint32_t block[3]) {
  size_t threads = (size_t)block[0] * block[1] * block[2];
  size_t lanes = max_size((threads + WARP - 1) / WARP * WARP, ENOUGH_THREADS);
  double busy = (double)threads / (double)lanes;
  double adjacent = (double)min_size(block[0], WARP) / WARP;
  double oversize = (double)max_size(threads, USUAL_THREADS) / USUAL_THREADS;
  return busy * (1 + adjacent) / 2 * 16 / (15 + oversize);
}

static bool find_exact_shape(const grid_limits *limits, const size_t size[3], grid_shape *best) {
  double best_merit = 0;
  for (size_t x = room(limits, size, 0, limits->threads, 1); x > 0; x--) {
    if (size[0] % x != 0) continue;
    for (size_t y = room(limits, size, 1, limits->threads, x); y > 0; y--) {
      if (size[1] % y != 0) continue;
      for (size_t z = room(limits, size, 2, limits->threads, x * y); z > 0; z--) {
        if (size[2] % z != 0) continue;
        grid_shape shape = covering(size, x, y, z);
        if (!fits_one_grid(limits, &shape) || merit(shape.block) <= best_merit) continue;
        best_merit = merit(shape.block);
        *best = shape;
      }
    }
  }
  return best_merit > 0;
}

static irt_status too_many_groups(const grid_planner *planner, const size_t size[3]) {
  const uint32_t *most = planner->limits.grid;
  return irt_fail(IRT_INVALID,
                  "native kernel '%s' cannot run the range %zu x %zu x %zu: it does not divide "
                  "into one grid of at most %u x %u x %u blocks",
                  planner->kernel, size[0], size[1], size[2], most[0], most[1], most[2]);
}

static irt_status choose_shape(const grid_planner *planner, const size_t size[3],
                               grid_shape *shape) {
  const grid_limits *limits = &planner->limits;
  *shape = usual_shape(limits, size);
  if (!planner->native || (is_exact(size, shape) && fits_one_grid(limits, shape))) return IRT_OK;
  return find_exact_shape(limits, size, shape) ? IRT_OK : too_many_groups(planner, size);
}

static irt_status use_group(const grid_planner *planner, const irt_range *range,
                            grid_shape *shape) {
  const grid_limits *limits = &planner->limits;
  const size_t *group = range->group;
  if (group[0] > limits->block[0] || group[1] > limits->block[1] || group[2] > limits->block[2] ||
      group[0] * group[1] * group[2] > limits->threads)
    return irt_fail(IRT_INVALID,
                    "the group %zu x %zu x %zu is too large for kernel '%s': this device allows it "
                    "%u work-items, and at most %u x %u x %u",
                    group[0], group[1], group[2], planner->kernel, limits->threads,
                    limits->block[0], limits->block[1], limits->block[2]);
  *shape = covering(range->size, group[0], group[1], group[2]);
  if (planner->native && !fits_one_grid(limits, shape))
    return too_many_groups(planner, range->size);
  return IRT_OK;
}

static irt_status plan_anew(grid_planner *planner, const irt_range *range,
                            const grid_shape **shape) {
  struct grid_plan plan;
  memcpy(plan.size, range->size, sizeof plan.size);
  memcpy(plan.group, range->group, sizeof plan.group);
  TRY(range->group[0] ? use_group(planner, range, &plan.shape)
                      : choose_shape(planner, range->size, &plan.shape));
  struct grid_plan *slot = &planner->recent[planner->oldest++ % GRID_REMEMBERED];
  *slot = plan;
  *shape = &slot->shape;
  return IRT_OK;
}

irt_status grid_plan(grid_planner *planner, const irt_range *range, const grid_shape **shape) {
  if (planner->native && (range->offset[0] | range->offset[1] | range->offset[2]))
    return irt_fail(IRT_INVALID, "native kernel '%s' cannot take an offset: its indices start at 0",
                    planner->kernel);
  for (int i = 0; i < GRID_REMEMBERED; i++) {
    const struct grid_plan *plan = &planner->recent[i];
    if (memcmp(plan->size, range->size, sizeof plan->size) == 0 &&
        memcmp(plan->group, range->group, sizeof plan->group) == 0) {
      *shape = &plan->shape;
      return IRT_OK;
    }
  }
  return plan_anew(planner, range, shape);
}

irt_grid grid_first_piece(const irt_range *range, const grid_shape *shape) {
  irt_grid grid = {.dims = range->dims};
  for (int axis = 0; axis < 3; axis++) {
    grid.size[axis] = range->size[axis];
    grid.offset[axis] = grid.first_id[axis] = range->offset[axis];
  }
  bool has_spare_rows = shape->groups[1] * shape->block[1] > range->size[1] ||
                        shape->groups[2] * shape->block[2] > range->size[2];
  grid.sure_end = has_spare_rows ? 0 : range->offset[0] + range->size[0];
  return grid;
}

bool grid_advance(const grid_limits *limits, const grid_shape *shape, irt_grid *grid) {
  for (int axis = 0; axis < 3; axis++) {
    uint64_t next = grid->first_group[axis] + limits->grid[axis];
    bool has_more = next < shape->groups[axis];
    grid->first_group[axis] = has_more ? next : 0;
    grid->first_id[axis] = grid->offset[axis] + grid->first_group[axis] * shape->block[axis];
    if (has_more) return true;
  }
  return false;
}
