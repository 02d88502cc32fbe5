/* A libamdhip64.so.5 for NVIDIA's GPUs: each name leads to the function that mapped.c found. */
#include "backend/hip/functions.h"

#define EXPORT(result, symbol, parameters)                                                         \
  extern void *const mapped_##symbol __attribute__((visibility("hidden")));                        \
  __attribute__((used)) static void *find_##symbol(void) { return mapped_##symbol; }               \
  void symbol(void) __attribute__((ifunc("find_" #symbol), visibility("default")));
HIP_FUNCTIONS(EXPORT)
HIP_RENAMED_FUNCTIONS(EXPORT)
HIPRTC_FUNCTIONS(EXPORT)
