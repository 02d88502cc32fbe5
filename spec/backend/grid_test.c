#include "backend/grid.h"
#include "support.h"

static const grid_limits nvidia = {1024, {1024, 1024, 64}, {2147483647, 65535, 65535}};

static grid_planner planner_for(bool native) {
  return (grid_planner){.kernel = "k", .limits = nvidia, .native = native};
}

static irt_range range_of(size_t x, size_t y, size_t z) {
  return (irt_range){.dims = 3, .size = {x, y, z}};
}

static irt_status plan(grid_planner planner, irt_range range) {
  const grid_shape *shape = NULL;
  return grid_plan(&planner, &range, &shape);
}

static bool has_block(grid_planner planner, irt_range range, size_t x, size_t y, size_t z) {
  const grid_shape *shape = NULL;
  return grid_plan(&planner, &range, &shape) == IRT_OK && shape->block[0] == x &&
         shape->block[1] == y && shape->block[2] == z;
}

static bool is_sound(const grid_planner *planner, const irt_range *range, const grid_shape *shape) {
  for (int axis = 0; axis < 3; axis++) {
    size_t covered = shape->groups[axis] * shape->block[axis], size = range->size[axis];
    if (covered < size || covered >= size + shape->block[axis]) return false;
    if (shape->block[axis] > nvidia.block[axis]) return false;
    if (planner->native && (covered != size || shape->groups[axis] > nvidia.grid[axis]))
      return false;
  }
  return shape->block[0] * shape->block[1] * shape->block[2] <= planner->limits.threads;
}

static void sweep(bool native, uint32_t threads) {
  static const size_t sizes[] = {1, 2, 3, 31, 32, 33, 100, 257, 1000, 1024, 1031, 65535};
  enum { COUNT = COUNT_OF(sizes) };
  grid_planner planner = planner_for(native);
  planner.limits.threads = threads;
  for (int i = 0; i < COUNT * COUNT * COUNT; i++) {
    irt_range range =
        range_of(sizes[i % COUNT], sizes[i / COUNT % COUNT], sizes[i / COUNT / COUNT]);
    for (int repeat = 0; repeat < 2; repeat++) {
      const grid_shape *shape = NULL;
      CHECK(grid_plan(&planner, &range, &shape) == IRT_OK && is_sound(&planner, &range, shape));
    }
  }
}

static void a_native_grid_is_exactly_the_range(void) {
  sweep(true, 1024);
  sweep(true, 48);
}

static void a_translated_grid_is_over_by_less_than_a_block(void) {
  sweep(false, 1024);
  sweep(false, 48);
}

static void blocks_keep_warps_busy(void) {
  CHECK(has_block(planner_for(false), range_of(1000003, 1, 1), 256, 1, 1));
  CHECK(has_block(planner_for(false), range_of(1000, 1000, 1), 32, 8, 1));
  CHECK(has_block(planner_for(false), range_of(2, 1000, 1), 2, 128, 1));
  CHECK(has_block(planner_for(true), range_of(1 << 20, 1, 1), 256, 1, 1));
  CHECK(has_block(planner_for(true), range_of(1000000, 1, 1), 160, 1, 1));
  CHECK(has_block(planner_for(true), range_of(1018, 1, 1), 509, 1, 1));
}

static void a_tall_native_range_gets_a_tall_block(void) {
  CHECK(has_block(planner_for(true), range_of(32, 1 << 20, 1), 32, 32, 1));
}

static void a_given_group_is_not_mistaken_for_a_chosen_one(void) {
  grid_planner planner = planner_for(true);
  irt_range range = range_of(1024, 4, 1);
  const grid_shape *shape = NULL;
  CHECK_OK(grid_plan(&planner, &range, &shape));
  memcpy(range.group, (size_t[]){8, 2, 1}, sizeof range.group);
  CHECK(has_block(planner, range, 8, 2, 1));
}

static void what_cannot_run_is_refused_by_name(void) {
  irt_range offset = {.dims = 2, .size = {8, 8, 1}, .offset = {0, 1, 0}};
  CHECK_FAILS(plan(planner_for(true), offset), IRT_INVALID, "'k' cannot take an offset");
  CHECK_OK(plan(planner_for(false), offset));
  CHECK_FAILS(plan(planner_for(true), range_of(1, 1000003, 1)), IRT_INVALID, "1 x 1000003 x 1");
  irt_range tall = {.dims = 2, .size = {1, 65536, 1}, .group = {1, 1, 1}};
  CHECK_FAILS(plan(planner_for(true), tall), IRT_INVALID, "one grid");
  irt_range wide = {.dims = 2, .size = {64, 64, 1}, .group = {64, 32, 1}};
  CHECK_FAILS(plan(planner_for(false), wide), IRT_INVALID, "64 x 32 x 1 is too large");
  irt_range deep = {.dims = 3, .size = {1, 1, 128}, .group = {1, 1, 128}};
  CHECK_FAILS(plan(planner_for(false), deep), IRT_INVALID, "too large");
}

static void pieces_cover_a_large_grid_once(void) {
  const grid_limits small = {.grid = {3, 2, 2}};
  const grid_shape shape = {.block = {8, 4, 2}, .groups = {7, 4, 3}};
  const irt_range range = {.dims = 3, .size = {56, 16, 6}, .offset = {100, 200, 300}};
  int visits[3][4][7] = {0};
  irt_grid grid = grid_first_piece(&range, &shape);
  const uint64_t *first = grid.first_group;
  do {
    for (int axis = 0; axis < 3; axis++)
      CHECK(grid.first_id[axis] == range.offset[axis] + first[axis] * shape.block[axis]);
    for (size_t z = 0; z < grid_piece(&small, &shape, first, 2); z++)
      for (size_t y = 0; y < grid_piece(&small, &shape, first, 1); y++)
        for (size_t x = 0; x < grid_piece(&small, &shape, first, 0); x++)
          visits[first[2] + z][first[1] + y][first[0] + x]++;
  } while (grid_advance(&small, &shape, &grid));
  for (int i = 0; i < 3 * 4 * 7; i++) CHECK(visits[i / 28][i / 7 % 4][i % 7] == 1);
}

static void only_a_grid_without_spare_rows_has_a_sure_end(void) {
  const grid_shape shape = {.block = {32, 8, 2}, .groups = {2, 2, 2}};
  irt_range range = {.dims = 3, .size = {40, 16, 4}, .offset = {5, 6, 7}};
  CHECK(grid_first_piece(&range, &shape).sure_end == 45);
  for (int axis = 1; axis < 3; axis++) {
    irt_range ragged = range;
    ragged.size[axis]--;
    CHECK(grid_first_piece(&ragged, &shape).sure_end == 0);
  }
}

int main(void) {
  RUN(a_native_grid_is_exactly_the_range);
  RUN(a_translated_grid_is_over_by_less_than_a_block);
  RUN(blocks_keep_warps_busy);
  RUN(a_tall_native_range_gets_a_tall_block);
  RUN(a_given_group_is_not_mistaken_for_a_chosen_one);
  RUN(what_cannot_run_is_refused_by_name);
  RUN(pieces_cover_a_large_grid_once);
  RUN(only_a_grid_without_spare_rows_has_a_sure_end);
  return check_summary();
}
