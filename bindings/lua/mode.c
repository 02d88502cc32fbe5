#include "mode.h"

#include <string.h>

static const char *const mode_names[] = {
    [IRT_READ] = "r", [IRT_WRITE] = "w", [IRT_READ_WRITE] = "rw", [IRT_COMMUTE] = "commute"};

irt_mode mode_named(const char *name) {
  for (irt_mode mode = IRT_READ; name && mode <= IRT_READ_WRITE; mode++)
    if (strcmp(name, mode_names[mode]) == 0) return mode;
  return 0;
}

const char *mode_name(irt_mode mode) { return mode_names[mode]; }
