#include "backend/scalar.h"

#include "base/base.h"

ffi_type *scalar_ffi_type(irt_param_kind kind, size_t size) {
  static const struct {
    irt_param_kind kind;
    ffi_type *type;
  } scalars[] = {
      {IRT_PARAM_SIGNED, &ffi_type_sint8},
      {IRT_PARAM_SIGNED, &ffi_type_sint16},
      {IRT_PARAM_SIGNED, &ffi_type_sint32},
      {IRT_PARAM_SIGNED, &ffi_type_sint64},
      {IRT_PARAM_UNSIGNED, &ffi_type_uint8},
      {IRT_PARAM_UNSIGNED, &ffi_type_uint16},
      {IRT_PARAM_UNSIGNED, &ffi_type_uint32},
      {IRT_PARAM_UNSIGNED, &ffi_type_uint64},
      {IRT_PARAM_REAL, &ffi_type_float},
      {IRT_PARAM_REAL, &ffi_type_double},
      {IRT_PARAM_COMPLEX, &ffi_type_complex_float},
      {IRT_PARAM_COMPLEX, &ffi_type_complex_double},
  };
  if (kind == IRT_PARAM_BUFFER) return &ffi_type_pointer;
  for (size_t i = 0; i < COUNT_OF(scalars); i++)
    if (scalars[i].kind == kind && scalars[i].type->size == size) return scalars[i].type;
  return NULL;
}
