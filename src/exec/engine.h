/* The runtime object. */
#ifndef IRT_ENGINE_H
#define IRT_ENGINE_H

#include "base/bell.h"
#include "exec/companion.h"
#include "exec/courier.h"
#include "exec/failures.h"
#include "exec/host.h"
#include "sched/policy.h"

/* A submitter that finds this many tasks unfinished waits until a quarter have finished. */
enum { WINDOW = 4096, WINDOW_RESUME = WINDOW / 4 * 3 };

/* The same for the memory that tasks keep alive, unless the runtime says otherwise. */
enum { WINDOW_BYTES = 128 << 20 };

enum direction { H2D, D2H, D2D, DIRECTIONS };

struct driver {
  const irt_backend *backend;
  void *handle;
};

struct absence {
  char *backend, *reason;
};

/* The ready IRT_COMMAND_CALL_HERE jobs of one thread. */
struct inbox {
  pthread_t owner;
  struct heap jobs;
  struct inbox *next;
};

struct agenda;

/* Takes the place of all hardware, in a simulation. Such a runtime has one thread, and its clock
 * starts at VIRTUAL_ORIGIN, since a job whose `start` is 0 never ran. */
struct stand_in {
  irt_status (*add_devices)(struct stand_in *self, irt_runtime *runtime, const irt_config *config);
  /* Is handed each job at STAGE_START. It leaves a trace's lane in the job's `spot.position`. */
  void (*start)(struct stand_in *self, struct agenda *agenda, struct job *job);
};

enum { VIRTUAL_ORIGIN = 1 };

/* Lock order, outermost first: a domain's `build_mutex` or a policy's mutex; a domain's `lock`; a
 * buffer's locks; `lock` here, which guards the lists below it; leaves. */
struct irt_runtime {
  struct machine machine;
  struct job_pool jobs;
  struct host_pool host;

  alignas(CACHE_LINE) _Atomic uint64_t submitted; /* tasks */
  _Atomic uint64_t finished_seen;    /* spares submitters the line that workers write */
  _Atomic uint64_t finished_through; /* every task up to this number has finished */
  alignas(CACHE_LINE) _Atomic uint64_t finished;
  atomic_uint chores; /* unfinished jobs that stand for no task, leases aside */
  _Atomic size_t held_bytes, window_bytes;

  alignas(CACHE_LINE) struct bell bell; /* wakes the users' threads */
  atomic_uint synchronizing, throttled; /* how many of them sleep on the counts above */
  atomic_uint posted;                   /* jobs in inboxes */
  atomic_uint lease_count;
  bool check;
  bool observed;         /* by hooks or a recorder */
  atomic_bool witnessed; /* by the companion */
  bool shows_progress;
  bool closing;                        /* irt_destroy runs every inbox */
  _Atomic(struct cause *) abandonment; /* set by irt_abandon */
  atomic_bool has_abandoned;           /* it has cancelled a job */
  struct stand_in *stand_in;

  pthread_mutex_t reduction_mutex; /* held while submitting, so it comes before every lock */
  struct lock lock;
  struct link kernels, graphs;
  struct link leases;
  struct inbox *inboxes;
  _Atomic uint64_t searches; /* for deadlocks */

  struct store store;
  struct policies policies;
  struct failures failures;
  _Atomic uint64_t copies[DIRECTIONS], copied_bytes[DIRECTIONS], evictions;
  _Atomic uint64_t uncounted; /* how far `submitted` exceeds the users' tasks; it may wrap */
  irt_hooks hooks;
  irt_interrupt *interrupt;
  void *interrupt_user;
  struct recorder *recorder;
  _Atomic(struct companion *) companion;
  _Atomic(struct courier *) courier;

  irt_backend_config backend_config;
  char *model_dir;
  ARRAY_OF(irt_backend) plugins;
  ARRAY_OF(struct driver) drivers;
  ARRAY_OF(struct absence) absences;
  struct domain *domains[IRT_MAX_DEVICES]; /* by hardware */
  unsigned domain_count;
};

/* In a forked child, calls on the parent's runtime fail, and those that let go do nothing. */
static inline bool is_inherited(const irt_runtime *runtime) {
  return store_is_inherited(&runtime->store);
}

static inline irt_status refuse_inherited(const irt_runtime *runtime) {
  return is_inherited(runtime) ? store_refuse_inherited(&runtime->store) : IRT_OK;
}

static inline uint64_t unfinished_tasks(const irt_runtime *runtime) {
  uint64_t finished = atomic_load(&runtime->finished); /* first, so that it cannot be the larger */
  return atomic_load(&runtime->submitted) - finished;
}

static inline bool window_has_reopened(const irt_runtime *runtime) {
  return unfinished_tasks(runtime) <= WINDOW_RESUME &&
         atomic_load(&runtime->held_bytes) <= PEEK(runtime->window_bytes) / 4 * 3;
}

static inline void tell_witness(irt_runtime *runtime, const irt_task_desc *desc, uint64_t number) {
  if (!PEEK(runtime->witnessed)) return;
  struct companion *companion = runtime->companion;
  companion->submitted(companion, desc, number);
}

/* irt_create, with a `stand_in` unless that is NULL. */
irt_status runtime_create(const irt_config *config, struct stand_in *stand_in,
                          irt_runtime **created);

/* Loads the drivers and fills the machine. */
irt_status discover(irt_runtime *runtime, const irt_config *config);

/* Adds the driver's index-th piece of hardware to the machine, `copies` times. */
irt_status discover_hardware(irt_runtime *runtime, struct driver driver, unsigned index,
                             unsigned copies, const irt_config *config);

/* Frees a kernel, whatever references it has. */
void kernel_destroy(irt_kernel *kernel);

#endif
