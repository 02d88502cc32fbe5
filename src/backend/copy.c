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

static size_t row_offset(const irt_copy_end *end, size_t slice, size_t row) {
  return end->offset + slice * end->slice_pitch + row * end->row_pitch;
}

irt_status copy_row_by_row(void *stream, const irt_copy *copy,
                           irt_status (*copy_row)(void *stream, const irt_copy *row)) {
  irt_copy one = *copy;
  one.rows = one.slices = 1;
  for (size_t slice = 0; slice < copy->slices; slice++) {
    for (size_t row = 0; row < copy->rows; row++) {
      one.to.offset = row_offset(&copy->to, slice, row);
      one.from.offset = row_offset(&copy->from, slice, row);
      TRY(copy_row(stream, &one));
    }
  }
  return IRT_OK;
}
