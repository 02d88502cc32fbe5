/* A runtime's companion: its private Lua state, and the applications' states that share it. */
#ifndef IRIS_C_FRONTEND_H
#define IRIS_C_FRONTEND_H

#include "exec/companion.h"
#include "state.h"

#include <iris/plan.h>

#include <pthread.h>

/* An application's state. */
struct guest {
  lua_State *thread; /* of our own, since the application's may be suspended or collected */
  struct frontend *frontend;
  struct guest *next;
};

enum { SELECTIONS = 16, SELECTION_TEXT = 120 };

/* An answer of irt_select_devices, which Fortran asks at every launch. */
struct known_selection {
  char words[SELECTION_TEXT];
  irt_device_set devices; /* 0 in an unused entry */
};

struct frontend {
  struct companion companion;
  irt_runtime *runtime;

  pthread_mutex_t mutex; /* guards the rest */
  lua_State *L;          /* NULL until it is needed */
  struct guest *guests;
  size_t loads_until_pruning; /* see kernels.c */
  irt_plan *recording;
  struct known_selection selections[SELECTIONS];
  unsigned selections_made;
};

/* Makes it on first use, without a Lua state. */
irt_status frontend_of(irt_runtime *runtime, struct frontend **frontend);

/* Runs the action in the private state. An error becomes `failure`. */
irt_status frontend_call(irt_runtime *runtime, state_action *action, void *request,
                         irt_status failure);

/* For such an action. */
static inline struct frontend *own_frontend(lua_State *L) {
  return (struct frontend *)companion_of(get_session(L)->runtime);
}

/* Pushes the iris.Kernel of one from irt_kernel_load, or nil. */
void push_loaded_kernel(lua_State *L, irt_kernel *kernel);

/* Pushes a list of iris.embed.Param. */
void push_params(lua_State *L, const irt_param *params, size_t count);

/* The companion's `submitted`. */
void record_task(struct companion *companion, const irt_task_desc *desc, uint64_t number);

#endif
