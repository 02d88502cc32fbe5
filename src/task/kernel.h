/* A kernel: its description, and what each piece of hardware has made of it. */
#ifndef IRT_KERNEL_H
#define IRT_KERNEL_H

#include "base/cause.h"
#include "base/list.h"

#include <iris/backend.h>

struct model;
struct tuner;

/* `built` is set once, after the fields below it. */
struct variant {
  const irt_kernel_version *version; /* NULL if the hardware cannot run the kernel */
  struct model *model;
  _Atomic(struct tuner *) tuner; /* made on first need */
  atomic_bool built;
  void *program;
  irt_program_traits traits;
  struct cause *failure;
};

/* The user's handle and each unfinished job that runs it hold references. */
struct irt_kernel {
  atomic_uint refs;
  char apart[CACHE_LINE]; /* every job changes the count, and only reads the rest */
  irt_runtime *runtime;
  irt_device_set devices; /* those with a version */
  irt_kernel_desc *desc;
  uint64_t fingerprint; /* what ranks compare, whatever their devices; the Lua binding sets it */
  _Atomic float seconds_since_trial; /* predicted, of the tasks that `auto` placed */
  struct link link;
  struct variant variants[]; /* by hardware */
};

static inline bool variant_built(const struct variant *variant) {
  return atomic_load_explicit(&variant->built, memory_order_acquire);
}

/* Checks `desc`, and copies all of it, with its defaults filled in, into one block to free. */
irt_status kernel_desc_copy(const irt_kernel_desc *desc, irt_kernel_desc **copy);

#endif
