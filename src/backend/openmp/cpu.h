/* What the host's processor is. */
#ifndef IRT_OPENMP_CPU_H
#define IRT_OPENMP_CPU_H

#include "base/blob.h"

#include <iris/backend.h>

/* Fills `hardware`, and adds to the cache key `identity` all that -march=native depends on. */
void cpu_describe(irt_hardware *hardware, blob *identity);

#endif
