/* libffi knows only structs whose members are in their natural places: no unions, and nothing that
 * is packed or aligned. So it is told the true size and alignment, which it takes on trust, with
 * stand-in members that the calling convention puts in the same registers as the true ones. */
#include "backend/openmp/aggregate.h"

#include "base/base.h"

enum convention { UNKNOWN, SYSTEM_V, AAPCS64 };

#if defined(__linux__) && defined(__LP64__) && defined(__x86_64__)
static const enum convention CONVENTION = SYSTEM_V;
#elif defined(__linux__) && defined(__LP64__) && defined(__AARCH64EL__)
static const enum convention CONVENTION = AAPCS64;
#else
static const enum convention CONVENTION = UNKNOWN;
#endif

enum { WORD = 8, TWO_WORDS = 16, FOUR_WORDS = 32, STACK_ALIGNMENT = 16 };

/* Too large for any registers, and so is whatever holds it. libffi only reads it. */
static ffi_type in_memory = {.size = 128,
                             .alignment = 1,
                             .type = FFI_TYPE_STRUCT,
                             .elements = (ffi_type *[]){&ffi_type_uint8, NULL}};

static bool is_real(const irt_member *member) {
  return member->kind == IRT_PARAM_REAL || member->kind == IRT_PARAM_COMPLEX;
}

static size_t part_size(const irt_member *member) {
  return member->kind == IRT_PARAM_COMPLEX ? member->size / 2 : member->size;
}

/* What a struct of at most FOUR_WORDS holds. The masks have a bit for each byte. */
struct census {
  uint64_t integers, floats, doubles;
  bool misaligned, has_other_reals;
};

static struct census take_census(const irt_param *param) {
  struct census census = {0};
  for (size_t i = 0; i < param->member_count; i++) {
    const irt_member *member = &param->members[i];
    uint64_t bytes = (BIT(member->size) - 1) << member->offset;
    size_t part = max_size(part_size(member), 1);
    census.misaligned |= member->offset % part != 0;
    if (!is_real(member))
      census.integers |= bytes;
    else if (part == sizeof(float) || part == sizeof(double))
      *(part == sizeof(float) ? &census.floats : &census.doubles) |= bytes;
    else
      census.has_other_reals = true;
  }
  return census;
}

/* Each word goes in an integer register if it holds any integer, and else in a vector register. */
static void stand_in_on_x86(aggregate *self, const struct census *census) {
  if (self->type.size > TWO_WORDS || census->misaligned) return;
  for (size_t at = 0; at < self->type.size; at += WORD) {
    uint64_t word = (BIT(WORD) - 1) << at;
    if (census->integers & word)
      self->elements[at / WORD] = &ffi_type_uint64;
    else if ((census->floats | census->doubles) & word)
      self->elements[at / WORD] = self->type.size - at < WORD ? &ffi_type_float : &ffi_type_double;
  }
}

/* Up to four reals of one type, and no padding, go in vector registers. The rest goes by size. */
static void stand_in_on_arm(aggregate *self, const struct census *census) {
  uint64_t all = BIT(self->type.size) - 1;
  ffi_type *real = census->floats ? &ffi_type_float : &ffi_type_double;
  size_t count = self->type.size / real->size;
  bool is_homogeneous = !census->integers && (census->floats ^ census->doubles) == all &&
                        !(census->floats && census->doubles) && count <= MOST_STAND_INS;
  self->elements[0] = &ffi_type_uint8;
  for (size_t i = 0; is_homogeneous && i < count; i++) self->elements[i] = real;
}

const char *aggregate_describe(aggregate *self, const irt_param *param) {
  if (CONVENTION == UNKNOWN) return "how this processor passes structs is not known";
  if (!param->alignment) return "its alignment was not given";
  if (param->alignment > (CONVENTION == SYSTEM_V ? STACK_ALIGNMENT : WORD))
    return "it is aligned more strictly than libffi can pass";
  *self = (aggregate){.type = {.size = param->size,
                               .alignment = (unsigned short)param->alignment,
                               .type = FFI_TYPE_STRUCT,
                               .elements = self->elements},
                      .elements = {&in_memory}};
  if (param->size > FOUR_WORDS) return NULL;
  if (!param->member_count) return "its members do not tell which registers it goes in";
  struct census census = take_census(param);
  if (census.has_other_reals) return "it has a real that is neither a float nor a double";
  (CONVENTION == SYSTEM_V ? stand_in_on_x86 : stand_in_on_arm)(self, &census);
  return NULL;
}
