#include "base/cause.h"

#include "base/lock.h"

#include <stdlib.h>
#include <string.h>

/* Its own reference keeps it from ever being freed. */
static struct cause no_memory = {
    .refs = 1, .status = IRT_NO_MEMORY, .message = "out of host memory", .id = 1};

/* An address alone could come back for a later cause. */
static uint64_t fresh_id(const struct cause *cause) {
  return ((uint64_t)(irt_now() * 1e9) << 20) ^ (uintptr_t)cause;
}

struct cause *cause_capture(irt_status status) {
  size_t size = strlen(irt_last_error()) + 1;
  struct cause *cause = malloc(sizeof *cause + size);
  if (!cause) return cause_retain(&no_memory);
  const char *message = memcpy(cause + 1, irt_last_error(), size);
  *cause = (struct cause){.refs = 1, .status = status, .message = message};
  cause->id = fresh_id(cause);
  return cause;
}

struct cause *cause_retain(struct cause *cause) {
  if (cause) ref_take(&cause->refs);
  return cause;
}

void cause_release(struct cause *cause) {
  if (cause && ref_drop(&cause->refs) && cause != &no_memory) free(cause);
}

irt_status cause_raise(struct cause *cause) {
  POKE(cause->seen, true);
  return irt_fail(cause->status, "%s", cause->message);
}
