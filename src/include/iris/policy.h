/* Policies choose a device for each task. A policy can make a program slow, never wrong: the
 * engine offers only devices that can run the task, and orders and moves everything itself.
 *
 * A task is placed once its predecessors have finished or are enqueued on an accelerator. */
#ifndef IRIS_POLICY_H
#define IRIS_POLICY_H

#include <iris/runtime.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { IRT_POLICY_VERSION = 1 };

/* A task as a policy sees it. It, and all that is read from it, lasts for one call. Of a task with
 * several commands it shows the first kernel. */
typedef struct irt_candidate irt_candidate;

/* The calls of one policy come from any thread and never overlap. They must not submit or wait. */
typedef struct irt_policy_table {
  uint32_t version; /* IRT_POLICY_VERSION */

  /* Chooses from `offered`. Of several chosen devices, the first to fall idle takes the task. A
   * failure, reported with irt_fail, fails that task. */
  irt_status (*select)(void *state, const irt_candidate *task, irt_device_set offered,
                       irt_device_set *chosen);

  /* Optional: a task that was placed under this name has run, in that time. */
  irt_status (*done)(void *state, const irt_candidate *task, unsigned device, double seconds);

  /* Optional: the first call. `old` is the policy being replaced, or NULL. A failure leaves that
   * one in force. */
  irt_status (*start)(void *state, const struct irt_policy_table *old, void *old_state);

  /* Optional: the last call, made even if the policy could not be defined. */
  void (*destroy)(void *state);

  /* Optional: a name for the state's layout, by which a successor knows `old_state`. */
  const char *state_type;
} irt_policy_table;

/* Defines `name`, or replaces it for every task not yet placed. `table` must outlive its use. What
 * irt_policy_find gives for a name never changes. */
IRT_API irt_status irt_policy_define(irt_runtime *runtime, const char *name,
                                     const irt_policy_table *table, void *state);

/* The same from the shared library at `path`. Each call reads the file afresh, so a rebuilt one
 * gives its new code. That code stays mapped for the life of the process. */
IRT_API irt_status irt_policy_load(irt_runtime *runtime, const char *name, const char *path);

/* Such a library defines this, and need not be linked with the engine. It sets `table`, and may
 * set `state`. A failure, reported with irt_fail, leaves the old policy in force. */
IRT_API irt_status irt_policy_entry(irt_runtime *runtime, const irt_policy_table **table,
                                    void **state);

/* `block_cycle` on a grid of that many devices, where the plain name chooses a square-like one. */
IRT_API irt_status irt_policy_block_cycle(irt_runtime *runtime, unsigned rows, unsigned columns,
                                          irt_policy **policy);

/* ---- What a policy can ask ---- */

typedef struct irt_task_facts {
  irt_runtime *runtime;
  uint64_t number;    /* counts submissions from 1 */
  const char *name;   /* NULL if it has none */
  const char *kernel; /* likewise */
  const irt_range *range;
  int priority;
  size_t arg_count;
  const void *meta; /* a copy of the task's, aligned for any type; NULL if it has none */
  size_t meta_size;
} irt_task_facts;

typedef struct irt_arg_facts {
  const char *name; /* the parameter's; NULL unless the command is a kernel */
  irt_param_kind kind;
  size_t bytes;
  const void *value; /* of a scalar */

  /* The rest is for buffers. Positions count from 0 in the whole DMEM. */
  uint64_t id; /* shared by the views of one DMEM, and never used for another */
  irt_mode mode;
  unsigned rank;
  size_t first[IRT_MAX_RANK], shape[IRT_MAX_RANK];
  size_t tile[IRT_MAX_RANK]; /* see irt_dmem_set_tile */
} irt_arg_facts;

typedef struct irt_device_load {
  unsigned queued;      /* tasks placed there and unfinished */
  double seconds;       /* predicted until it is free */
  uint64_t free_memory; /* bytes */
} irt_device_load;

IRT_API irt_task_facts irt_candidate_facts(const irt_candidate *task);

/* `index` is below `arg_count`. */
IRT_API void irt_candidate_arg(const irt_candidate *task, size_t index, irt_arg_facts *facts);

/* Where the tasks ran that last wrote its buffers, and those that it explicitly follows. */
IRT_API irt_device_set irt_predecessor_devices(const irt_candidate *task);

/* Bytes of the task's inputs that would have to be brought to the device. */
IRT_API size_t irt_missing_bytes(const irt_candidate *task, unsigned device);

/* The time that the task would run for, without waiting and transfers. */
IRT_API double irt_predicted_seconds(const irt_candidate *task, unsigned device);

IRT_API irt_device_load irt_load_of(const irt_runtime *runtime, unsigned device);

#ifdef __cplusplus
}
#endif

#endif
