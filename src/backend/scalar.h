/* Parameters as libffi knows them. */
#ifndef IRT_SCALAR_H
#define IRT_SCALAR_H

#include <iris/runtime.h>

#include <ffi.h>

/* A buffer is a pointer. NULL if C has no such type. */
ffi_type *scalar_ffi_type(irt_param_kind kind, size_t size);

#endif
