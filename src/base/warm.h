/* Memory that another core has written takes about 100 ns to arrive. Asked for ahead, many lines
 * arrive in the time of one. Any address will do, even NULL or one that was freed. */
#ifndef IRT_WARM_H
#define IRT_WARM_H

#include "base/base.h"

static inline void warm_to_read(const void *address) { __builtin_prefetch(address); }

/* Unless told the processor's model, compilers for x86 would only fetch it for reading. */
static inline void warm_to_write(const void *address) {
#ifdef __x86_64__
  __asm__ volatile("prefetchw (%0)" : : "r"(address));
#else
  __builtin_prefetch(address, 1);
#endif
}

static inline void warm_bytes_to_write(const void *start, size_t bytes) {
  for (size_t done = 0; done < bytes; done += CACHE_LINE) warm_to_write((const char *)start + done);
}

#define WARM_ITEMS(array, count) warm_bytes_to_write((array).items, (count) * sizeof *(array).items)

#endif
