#include "memory/copy.h"

#include <string.h>

/* A box as nested loops, innermost first. The first counts bytes, so its strides are 1. */
struct loops {
  unsigned depth;
  struct loop {
    size_t count, to_stride, from_stride;
  } level[IRT_MAX_RANK + 1];
};

/* A loop that continues its inner one in both replicas becomes part of it. */
static void add_loop(struct loops *loops, struct loop outer) {
  struct loop *inner = &loops->level[loops->depth - 1];
  if (outer.count == 1) return;
  if (outer.to_stride == inner->count * inner->to_stride &&
      outer.from_stride == inner->count * inner->from_stride)
    inner->count *= outer.count;
  else
    loops->level[loops->depth++] = outer;
}

static void plan_loops(struct loops *loops, const struct replica *to, const struct replica *from,
                       const struct box *box) {
  *loops = (struct loops){.depth = 1, .level = {{to->element_size, 1, 1}}};
  struct loop loop = {.to_stride = to->element_size, .from_stride = to->element_size};
  for (unsigned axis = box->rank; axis-- > 0;) {
    loop.count = box_extent(box, axis);
    add_loop(loops, loop);
    loop.to_stride *= box_extent(&to->box, axis);
    loop.from_stride *= box_extent(&from->box, axis);
  }
  while (loops->depth < 3) {
    struct loop inner = loops->level[loops->depth - 1];
    loops->level[loops->depth++] =
        (struct loop){1, inner.count * inner.to_stride, inner.count * inner.from_stride};
  }
}

static irt_copy_end end_at(const struct replica *replica, const struct box *box, size_t row_pitch,
                           size_t slice_pitch) {
  return (irt_copy_end){.context = replica->node->context,
                        .data = replica->data,
                        .offset = replica_offset(replica, box),
                        .row_pitch = row_pitch,
                        .slice_pitch = slice_pitch};
}

/* One copy covers three loops; this runs the ones outside them. */
static irt_status repeat(const struct loops *loops, unsigned depth, irt_copy copy,
                         copy_function *function, void *user) {
  if (depth == 3) return function(user, &copy);
  const struct loop *loop = &loops->level[depth - 1];
  for (size_t i = 0; i < loop->count; i++) {
    TRY(repeat(loops, depth - 1, copy, function, user));
    copy.to.offset += loop->to_stride;
    copy.from.offset += loop->from_stride;
  }
  return IRT_OK;
}

irt_status copy_pieces(const struct replica *to, const struct replica *from, const struct box *box,
                       copy_function *function, void *user) {
  struct loops loops;
  plan_loops(&loops, to, from, box);
  const struct loop *level = loops.level;
  irt_copy copy = {.to = end_at(to, box, level[1].to_stride, level[2].to_stride),
                   .from = end_at(from, box, level[1].from_stride, level[2].from_stride),
                   .row_bytes = level[0].count,
                   .rows = level[1].count,
                   .slices = level[2].count};
  return repeat(&loops, loops.depth, copy, function, user);
}

irt_copy copy_dense(const struct replica *to, const struct box *to_box, const struct replica *from,
                    const struct box *from_box) {
  size_t bytes = box_volume(to_box) * to->element_size;
  return (irt_copy){.to = end_at(to, to_box, bytes, bytes),
                    .from = end_at(from, from_box, bytes, bytes),
                    .row_bytes = bytes,
                    .rows = 1,
                    .slices = 1};
}

static char *row_of(const irt_copy_end *end, size_t slice, size_t row) {
  return (char *)end->data + end->offset + slice * end->slice_pitch + row * end->row_pitch;
}

irt_status copy_on_host(void *unused, const irt_copy *copy) {
  (void)unused;
  for (size_t slice = 0; slice < copy->slices; slice++)
    for (size_t row = 0; row < copy->rows; row++)
      memcpy(row_of(&copy->to, slice, row), row_of(&copy->from, slice, row), copy->row_bytes);
  return IRT_OK;
}

/* A whole number of elements of any size, and enough for memcpy to reach its speed. */
enum { STAMP_BYTES = 1024 };

static irt_status stamp_rows(void *stamp, const irt_copy *copy) {
  for (size_t slice = 0; slice < copy->slices; slice++)
    for (size_t row = 0; row < copy->rows; row++)
      for (size_t done = 0; done < copy->row_bytes; done += STAMP_BYTES)
        memcpy(row_of(&copy->to, slice, row) + done, stamp,
               min_size(STAMP_BYTES, copy->row_bytes - done));
  return IRT_OK;
}

void fill_on_host(const struct replica *replica, const struct box *box, const void *pattern) {
  char stamp[STAMP_BYTES];
  memcpy(stamp, pattern, replica->element_size);
  for (size_t done = replica->element_size; done < STAMP_BYTES; done *= 2)
    memcpy(stamp + done, stamp, done);
  copy_pieces(replica, replica, box, stamp_rows, stamp);
}
