-- The C that runs a translated kernel over its range on the host. In each template $LOAD declares
-- the kernel's arguments, $PARAMETERS and $ARGUMENTS pass them on, and $CALL runs one work-item.
--
-- Loops count work-items in an int wherever the ids fit one, and IRIS_SMALL tells the compiler that
-- they do. That is what lets it vectorise, whichever type the kernel keeps its id in.
local templates = {}

-- iris_range is irt_range, from <iris/runtime.h>.
--
-- GCC 12's loop distribution can move the read of a member ahead of the copy of its struct. Clang
-- refuses the options that turn it off, hence a pragma. That resets other options before GCC 12, so
-- it repeats them.
templates.prelude = [[
#if defined __GNUC__ && !defined __clang__
#pragma GCC optimize("no-tree-loop-distribution", "no-tree-loop-distribute-patterns")
#pragma GCC optimize("no-math-errno", "no-trapping-math", "no-strict-aliasing")
#endif
typedef _Bool bool;
typedef unsigned long iris_size;
struct iris_range { unsigned dims; iris_size size[3], offset[3], group[3]; };
struct iris_item {
  struct iris_range range;
  iris_size global[3], local[3], group[3], groups[3];
  struct iris_memory *memory;
  int index;
  bool in_step;
};
#define IRIS_RESUMABLE $RESUMABLE
#define IRIS_SLOTS $SLOTS
#define IRIS_SMALL(id) ((id) & 0x7fffffff)
]]

-- For a kernel that does not use groups. The unit of work is a work-item.
templates.items = [[
static iris_size iris_units(const struct iris_range *range) {
  return range->size[0] * range->size[1] * range->size[2];
}

static __attribute__((noinline)) void iris_run_item(void *const *args,
    const struct iris_range *range, iris_size x, iris_size y, iris_size z) {
  $LOAD
  struct iris_item item = {
      *range, {range->offset[0] + x, range->offset[1] + y, range->offset[2] + z}};
  $CALL;
}

static __attribute__((noinline)) void iris_run_rows(void *const *args,
    const struct iris_range *range, iris_size first, iris_size count) {
  $LOAD
  struct iris_item item = {*range};
  iris_size width = range->size[0], height = range->size[1], x = 0, y = 0, z = 0;
  if (first) x = first % width, y = first / width % height, z = first / width / height;
  while (count) {
    iris_size start = item.range.offset[0] + x, length = width - x < count ? width - x : count;
    item.global[1] = item.range.offset[1] + y;
    item.global[2] = item.range.offset[2] + z;
    if ((start | length | (start + length)) >> 31)
      for (iris_size i = 0; i < length; i++) iris_run_item(args, range, x + i, y, z);
    else
      for (int id = IRIS_SMALL(start), end = IRIS_SMALL(start + length); id < end; id++) {
        item.global[0] = id;
        $CALL;
      }
    count -= length, x = 0;
    if (++y == height) y = 0, z++;
  }
}

static inline int iris_run(void *const *args, const struct iris_range *range, iris_size first,
                           iris_size count) {
  if (first == 0 && count == 1)
    iris_run_item(args, range, 0, 0, 0);
  else
    iris_run_rows(args, range, first, count);
  return 0;
}
]]

-- For a kernel that uses groups. The unit of work is a group.
templates.groups = [[
void *aligned_alloc(iris_size, iris_size);
void free(void *);
enum { IRIS_ENOMEM = 12, IRIS_EINVAL = 22, IRIS_APART = -1, IRIS_BARRIERS = $BARRIERS };

static iris_size iris_group_size(const struct iris_range *range, int d) {
  return range->group[d] ? range->group[d] : 1;
}

static iris_size iris_groups(const struct iris_range *range, int d) {
  return range->size[d] / iris_group_size(range, d);
}

static iris_size iris_units(const struct iris_range *range) {
  return iris_groups(range, 0) * iris_groups(range, 1) * iris_groups(range, 2);
}

static iris_size iris_round_up(iris_size bytes) { return (bytes + 127) / 128 * 128; }

#define IRIS_FIRST(d) (item.range.offset[d] + item.group[d] * item.range.group[d])
#define IRIS_FOR_EACH_ROW(row) \
  for (int z = 0, row = 0; z < (int)item.range.group[2]; z++) \
    for (int y = 0; item.local[2] = z, item.global[2] = IRIS_FIRST(2) + z, item.local[1] = y, \
             item.global[1] = IRIS_FIRST(1) + y, y < (int)item.range.group[1]; y++, row += width)

/* Takes every work-item from one barrier to the next. Returns which, or 0 at the end, or IRIS_APART
 * if they did not all stop at the same. */
IRIS_RESUMABLE int iris_sweep(struct iris_item item, int resume$PARAMETERS) {
  int all = -1, any = 0, width = item.range.group[0], first = IRIS_SMALL(IRIS_FIRST(0));
  item.in_step = 1;
  IRIS_FOR_EACH_ROW(row)
    for (int x = 0; x < width; x++) {
      item.local[0] = x, item.global[0] = first + x, item.index = row + x;
      int next = $CALL;
      if (IRIS_BARRIERS) item.memory->next[row + x] = next;
      all &= next, any |= next;
    }
  return all == any ? any : IRIS_APART;
}

/* Finishes a group whose work-items are apart, as when some have returned, or have large ids. */
static __attribute__((cold, noinline)) void iris_one_by_one(struct iris_item item,
                                                            bool started$PARAMETERS) {
  int width = item.range.group[0];
  for (int waiting = 1; waiting; started = 1) {
    waiting = 0;
    IRIS_FOR_EACH_ROW(row)
      for (int x = 0; x < width; x++) {
        int resume = started ? item.memory->next[row + x] : 0;
        if (started && !resume) continue;
        item.local[0] = x, item.global[0] = IRIS_FIRST(0) + x, item.index = row + x;
        int next = $CALL;
        if (IRIS_BARRIERS) item.memory->next[row + x] = next;
        waiting |= next;
      }
  }
}

static __attribute__((noinline)) void iris_run_groups(void *const *args,
    const struct iris_range *range, iris_size first, iris_size count,
    struct iris_memory *restrict memory, char *restrict scratch) {
  $LOAD
  struct iris_item item = {*range, .memory = memory};
  $GROUP_SIZE
  item.groups[0] = iris_groups(range, 0);
  item.groups[1] = iris_groups(range, 1);
  item.groups[2] = iris_groups(range, 2);
  item.group[0] = first % item.groups[0];
  item.group[1] = first / item.groups[0] % item.groups[1];
  item.group[2] = first / item.groups[0] / item.groups[1];
  bool far = (range->offset[0] | range->size[0] | (range->offset[0] + range->size[0])) >> 31;
  while (count--) {
    int resume = far ? IRIS_APART : iris_sweep(item, 0$ARGUMENTS);
    while (resume > 0) {
      $SNAPSHOTS
      switch (resume) {
        $SWEEPS
      }
    }
    if (resume == IRIS_APART) iris_one_by_one(item, !far$ARGUMENTS);
    if (++item.group[0] == item.groups[0]) {
      item.group[0] = 0;
      if (++item.group[1] == item.groups[1]) item.group[1] = 0, item.group[2]++;
    }
  }
}

static int iris_run(void *const *args, const struct iris_range *range, iris_size first,
                    iris_size count) {
  iris_size items =
      iris_group_size(range, 0) * iris_group_size(range, 1) * iris_group_size(range, 2);
  if (items > $CAPACITY$REQUIRED) return IRIS_EINVAL;
  iris_size bytes = sizeof(struct iris_memory), alignment = _Alignof(struct iris_memory);
  iris_size total = (bytes$SCRATCH_BYTES + alignment - 1) / alignment * alignment;
  char *memory = aligned_alloc(alignment, total);
  if (!memory) return IRIS_ENOMEM;
  iris_run_groups(args, range, first, count, (struct iris_memory *)memory, memory + bytes);
  free(memory);
  return 0;
}
]]

templates.memory = [[
struct __attribute__((aligned(128))) iris_memory { $FIELDS int next[IRIS_SLOTS]; };
]]

-- An irt_host_entry. Threads take several shares each, in case some units cost more than others.
-- Shares are multiples of 64 units, so that two threads seldom write to one cache line.
templates.entry = [[
static __attribute__((noinline)) int iris_share_out(void *const *args,
    const struct iris_range *range, iris_size units, unsigned threads) {
  iris_size share = (units - 1) / (8UL * threads) + 1;
  if (share > 512) share = (share + 63) / 64 * 64;
  int failure = 0;
#pragma omp parallel for schedule(dynamic) num_threads(threads) reduction(max : failure)
  for (iris_size first = 0; first < units; first += share) {
    int status = iris_run(args, range, first, units - first < share ? units - first : share);
    if (status) failure = status;
  }
  return failure;
}

int $ENTRY(void *const *args, const struct iris_range *range, unsigned threads) {
  iris_size units = iris_units(range);
  if (threads > 1 && units > 1) return iris_share_out(args, range, units, threads);
  return iris_run(args, range, 0, units);
}
]]

return templates
