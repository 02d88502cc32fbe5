/* NVIDIA's names for what code is compiled for: "sm_90" is a cubin, and "compute_80" is PTX. */
#include "backend/cuda/cuda.h"

#include <stdlib.h>
#include <string.h>

/* Any cubin that runs is better than PTX, which the driver must finish. */
enum { MOST_DIGITS = 3, CUBIN_BONUS = 10000 };

static const char *after(const char *prefix, const char *name) {
  return strncmp(name, prefix, strlen(prefix)) == 0 ? name + strlen(prefix) : NULL;
}

bool cuda_read_target(const char *name, cuda_target *target) {
  const char *real = after("sm_", name), *digits = real ? real : after("compute_", name);
  size_t count = digits ? strspn(digits, "0123456789") : 0;
  if (count < 2 || count > MOST_DIGITS) return false;
  const char *rest = digits + count;
  *target = (cuda_target){!real, (uint32_t)strtoul(digits, NULL, 10), rest[0]};
  return !rest[0] || (strchr("af", rest[0]) && !rest[1]);
}

static bool runs_on(cuda_target code, uint32_t card) {
  if (code.variant == 'a') return code.number == card;
  bool crosses_families = code.is_virtual && !code.variant;
  return code.number <= card && (crosses_families || code.number / 10 == card / 10);
}

unsigned cuda_rank(const char *target, const char *arch) {
  cuda_target code, card;
  if (!cuda_read_target(target, &code) || !cuda_read_target(arch, &card) ||
      !runs_on(code, card.number))
    return 0;
  unsigned specificity = code.variant == 'a' ? 2 : code.variant == 'f';
  return (code.is_virtual ? 0 : CUBIN_BONUS) + 3 * code.number + specificity;
}
