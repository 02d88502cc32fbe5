/* The policies that every runtime has. They are asked only when there is a choice. */
#ifndef IRT_BUILTIN_H
#define IRT_BUILTIN_H

#include "sched/policy.h"

struct builtin {
  const char *name;
  builtin_select *select;
};

/* Ended by a NULL name. */
extern const struct builtin builtin_policies[];

/* The default: where the task will finish first. */
builtin_select select_earliest;

/* For fills and copies: where the data is now, written or read. */
builtin_select select_holder;

/* block_cycle */
builtin_select select_by_tile;

irt_device_set predecessor_devices(const struct job *job);

#endif
