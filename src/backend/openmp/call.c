/* libffi handles every signature, but costs a good part of a small task. The 64-bit Linux calling
 * conventions of x86 and Arm allow a short cut: integers and pointers fill one sequence of
 * registers and then stack words, up to eight reals fill another, and the callee ignores what it
 * does not declare. One call with both sequences filled therefore suits most kernels. */
#include "backend/openmp/call.h"

#include "backend/scalar.h"
#include "backend/source.h"
#include "base/base.h"

#include <string.h>

#if defined(__linux__) && defined(__LP64__) && (defined(__x86_64__) || defined(__AARCH64EL__))
enum { CAN_CALL_DIRECTLY = true };
#else
enum { CAN_CALL_DIRECTLY = false };
#endif

enum { WORDS = 10, REALS = 8 };

typedef uint64_t word;
typedef void direct_function(word, word, word, word, word, word, word, word, word, word, double,
                             double, double, double, double, double, double, double);

static bool suits_direct_call(const ffi_cif *cif) {
  unsigned reals = 0;
  for (unsigned i = 0; i < cif->nargs; i++) {
    unsigned short type = cif->arg_types[i]->type;
    if (type == FFI_TYPE_COMPLEX || type == FFI_TYPE_STRUCT) return false;
    reals += type == FFI_TYPE_FLOAT || type == FFI_TYPE_DOUBLE;
  }
  return CAN_CALL_DIRECTLY && reals <= REALS && cif->nargs - reals <= WORDS;
}

static irt_status find_type(host_call *call, const irt_kernel_desc *kernel, unsigned index) {
  const irt_param *param = &kernel->params[index];
  if (param->kind == IRT_PARAM_STRUCT) {
    call->types[index] = &call->structs[index].type;
    const char *obstacle = aggregate_describe(&call->structs[index], param);
    if (!obstacle) return IRT_OK;
    return irt_fail(IRT_INVALID, "host function '%s' cannot take parameter %u (%s) by value: %s",
                    kernel->name, index + 1, param->name, obstacle);
  }
  call->types[index] = scalar_ffi_type(param->kind, param->size);
  if (call->types[index]) return IRT_OK;
  return irt_fail(IRT_INVALID, "parameter %u of kernel '%s' has %zu bytes, which no C type has",
                  index + 1, kernel->name, param->size);
}

irt_status host_call_prepare(host_call *call, void (*function)(void), const irt_kernel_desc *kernel,
                             bool takes_range) {
  const char *scratch = source_scratch_name(kernel);
  if (scratch)
    return irt_fail(IRT_INVALID, "host function '%s' has no groups, so it cannot take scratch '%s'",
                    kernel->name, scratch);
  unsigned count = (unsigned)kernel->param_count;
  *call = (host_call){.function = function, .param_count = count, .takes_range = takes_range};
  for (unsigned i = 0; i < count; i++) TRY(find_type(call, kernel, i));
  for (int i = 0; takes_range && i < RANGE_PARAMS; i++) call->types[count++] = &ffi_type_pointer;
  if (ffi_prep_cif(&call->cif, FFI_DEFAULT_ABI, count, &ffi_type_void, call->types) != FFI_OK)
    return irt_fail(IRT_BUILD_FAILED, "libffi cannot call kernel '%s'", kernel->name);
  call->direct = suits_direct_call(&call->cif);
  return IRT_OK;
}

/* A scalar's bytes need not be aligned. */
#define LOAD(type, address) (*(type *)memcpy(&(type){0}, address, sizeof(type)))

static word widened(unsigned short type, const void *value) {
  switch (type) {
  case FFI_TYPE_SINT8:
    return (word)LOAD(int8_t, value);
  case FFI_TYPE_UINT8:
    return LOAD(uint8_t, value);
  case FFI_TYPE_SINT16:
    return (word)LOAD(int16_t, value);
  case FFI_TYPE_UINT16:
    return LOAD(uint16_t, value);
  case FFI_TYPE_SINT32:
  case FFI_TYPE_UINT32:
  case FFI_TYPE_FLOAT: /* the callee reads only the low half of the register */
    return LOAD(uint32_t, value);
  default:
    return LOAD(uint64_t, value);
  }
}

static void call_directly(const host_call *call, const irt_launch_arg *args, irt_range *range) {
  word w[WORDS] = {0}, *next_word = w;
  double r[REALS] = {0}, *next_real = r;
  for (unsigned i = 0; i < call->param_count; i++) {
    unsigned short type = call->types[i]->type;
    word bits =
        type == FFI_TYPE_POINTER ? (uintptr_t)host_address(&args[i]) : widened(type, args[i].data);
    if (type == FFI_TYPE_FLOAT || type == FFI_TYPE_DOUBLE)
      memcpy(next_real++, &bits, sizeof bits);
    else
      *next_word++ = bits;
  }
  if (call->takes_range) {
    next_word[0] = (uintptr_t)range->offset;
    next_word[1] = (uintptr_t)range->size;
  }
  ((direct_function *)call->function)(w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7], w[8], w[9],
                                      r[0], r[1], r[2], r[3], r[4], r[5], r[6], r[7]);
}

static void call_through_libffi(host_call *call, const irt_launch_arg *args, irt_range *range) {
  void *pointers[IRT_MAX_ARGS + RANGE_PARAMS], *values[IRT_MAX_ARGS + RANGE_PARAMS];
  unsigned count = call->param_count;
  for (unsigned i = 0; i < count; i++) {
    pointers[i] = host_address(&args[i]);
    values[i] = call->types[i] == &ffi_type_pointer ? (void *)&pointers[i] : args[i].data;
  }
  pointers[count] = range->offset;
  pointers[count + 1] = range->size;
  values[count] = (void *)&pointers[count];
  values[count + 1] = (void *)&pointers[count + 1];
  ffi_call(&call->cif, call->function, NULL, values);
}

void host_call_run(host_call *call, const irt_launch *launch) {
  irt_range range; /* a copy, since the function's pointers are not const */
  if (call->takes_range) range = *launch->range;
  if (call->direct)
    call_directly(call, launch->args, &range);
  else
    call_through_libffi(call, launch->args, &range);
}
