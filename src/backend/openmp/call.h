/* Calls a C function whose signature is known only at run time. */
#ifndef IRT_OPENMP_CALL_H
#define IRT_OPENMP_CALL_H

#include "backend/openmp/aggregate.h"

#include <iris/backend.h>

#include <ffi.h>

enum { RANGE_PARAMS = 2 };

/* It points into itself, so it must not move once prepared. */
typedef struct host_call {
  void (*function)(void);
  unsigned param_count; /* the range's aside */
  bool takes_range;
  bool direct; /* simple enough to call without libffi */
  ffi_cif cif;
  ffi_type *types[IRT_MAX_ARGS + RANGE_PARAMS];
  aggregate structs[IRT_MAX_ARGS]; /* by parameter */
} host_call;

irt_status host_call_prepare(host_call *call, void (*function)(void), const irt_kernel_desc *kernel,
                             bool takes_range);
void host_call_run(host_call *call, const irt_launch *launch);

static inline void *host_address(const irt_launch_arg *buffer) {
  return buffer->data ? (char *)buffer->data + buffer->offset : NULL;
}

#endif
