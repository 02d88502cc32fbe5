/* What the host's processor is. */
#ifndef IRT_OPENMP_CPU_H
#define IRT_OPENMP_CPU_H

#include "base/blob.h"

#include <iris/backend.h>

/* Code for one level of the instruction set runs on that and higher ones. */
enum { CPU_BASELINE = 1 };

/* The level of a target of `iris build`, or 0. */
unsigned cpu_level_named(const char *target);

/* Fills `hardware`, adds to the cache key `identity` all that -march=native depends on, and returns
 * the processor's level. */
unsigned cpu_describe(irt_hardware *hardware, blob *identity);

#endif
