/* What the files of this folder share. */
#ifndef IRT_FOREIGN_ROUTINE_H
#define IRT_FOREIGN_ROUTINE_H

#include "backend/foreign/foreign.h"
#include "base/base.h"
#include "base/lock.h"

#include <ffi.h>

typedef union foreign_value {
  int8_t int8;
  int16_t int16;
  int32_t int32;
  int64_t int64;
  float single;
  double real;
  void *pointer;
  unsigned char bytes[IRT_MAX_ELEMENT];
} foreign_value;

/* Its kernel holds a reference, and so does each opening, which may have to close it later. */
struct foreign_routine {
  atomic_uint refs;
  atomic_bool has_run;
  bool takes_range;
  void *library;
  unsigned closing, running, count; /* where the steps' parts start and end */
  foreign_step *steps;
  ffi_type **types; /* of each step */
  struct foreign_function {
    void (*address)(void);
    ffi_cif cif;
  } functions[]; /* of each step that has a symbol */
};

typedef struct foreign_frame {
  foreign_routine *routine;
  foreign_stream *stream;   /* NULL while closing */
  const irt_launch *launch; /* likewise */
  irt_range range;          /* a copy, since a function's pointers are not const */
  foreign_value values[FOREIGN_MAX_STEPS];
} foreign_frame;

static inline irt_status foreign_finish(const foreign_stream *stream) {
  return stream->device->finish ? stream->device->finish(stream->owner) : IRT_OK;
}

irt_status foreign_evaluate(foreign_frame *frame, unsigned first, unsigned end);

irt_status foreign_workspace(foreign_stream *stream, unsigned index, size_t bytes, void **data);
void foreign_release_workspaces(foreign_stream *stream);

#endif
