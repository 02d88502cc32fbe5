#include "backend/copy.h"

#include "base/base.h"

static void make_slices_rows(irt_copy *copy) {
  copy->rows = copy->slices;
  copy->slices = 1;
  copy->to.row_pitch = copy->to.slice_pitch;
  copy->from.row_pitch = copy->from.slice_pitch;
}

static bool rows_adjoin(const irt_copy *copy) {
  return copy->rows == 1 ||
         (copy->to.row_pitch == copy->row_bytes && copy->from.row_pitch == copy->row_bytes);
}

static bool slices_adjoin(const irt_copy *copy) {
  return copy->to.slice_pitch == copy->rows * copy->to.row_pitch &&
         copy->from.slice_pitch == copy->rows * copy->from.row_pitch;
}

irt_copy copy_simplified(const irt_copy *copy) {
  irt_copy simple = *copy;
  if (slices_adjoin(&simple)) {
    simple.rows *= simple.slices;
    simple.slices = 1;
  }
  while (simple.rows * simple.slices > 1 && rows_adjoin(&simple)) {
    simple.row_bytes *= simple.rows;
    make_slices_rows(&simple);
  }
  if (simple.slices == 1) {
    simple.to.slice_pitch = simple.rows * simple.to.row_pitch;
    simple.from.slice_pitch = simple.rows * simple.from.row_pitch;
  }
  return simple;
}

irt_status copy_in_halves(void *stream, const irt_copy *copy,
                          irt_status (*copy_half)(void *stream, const irt_copy *half)) {
  irt_copy half = *copy;
  bool by_slices = copy->slices > 1;
  size_t *count = by_slices ? &half.slices : &half.rows;
  size_t total = *count, first = total / 2;
  *count = first;
  TRY(copy_half(stream, &half));
  *count = total - first;
  half.to.offset += first * (by_slices ? half.to.slice_pitch : half.to.row_pitch);
  half.from.offset += first * (by_slices ? half.from.slice_pitch : half.from.row_pitch);
  return copy_half(stream, &half);
}
