/* A struct by value, as libffi knows it. */
#ifndef IRT_OPENMP_AGGREGATE_H
#define IRT_OPENMP_AGGREGATE_H

#include <iris/runtime.h>

#include <ffi.h>

enum { MOST_STAND_INS = 4 };

/* It points into itself, so it must not move once described. */
typedef struct aggregate {
  ffi_type type;
  ffi_type *elements[MOST_STAND_INS + 1];
} aggregate;

/* Returns NULL, or why the struct cannot be passed. */
const char *aggregate_describe(aggregate *self, const irt_param *param);

#endif
