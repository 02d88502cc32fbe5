/* The devices as placement sees them: their memories, speeds and loads. No driver is known here. */
#ifndef IRT_MACHINE_H
#define IRT_MACHINE_H

#include "task/job.h"

enum { LINK_IN, LINK_OUT, LINKS };

/* A device's work is counted in predicted nanoseconds, on two odometers. A job's `due` is what
 * `placed` read once the job was on it, so the distance from `finished` is the time to its end. */
struct device {
  alignas(CACHE_LINE) _Atomic uint64_t placed;
  _Atomic uint64_t finished;
  _Atomic uint64_t load; /* unfinished jobs in the low half, and their cores in the high half */

  alignas(CACHE_LINE) unsigned index; /* IRT_MAX_DEVICES for a host that is not among the devices */
  unsigned hardware; /* which of a kernel's variants it runs; logical copies share it */
  unsigned cores;    /* 1 on an accelerator, which takes jobs as a whole */
  bool is_cpu;
  struct node *node;
  struct model *links; /* to and from host memory; NULL for the host */
  struct domain *domain;
  irt_device_info info;
  char name[32];
};

/* Tasks whose policy chose several devices, none of them idle. */
struct offer {
  irt_device_set devices;
  struct heap jobs;
};

/* Knows the times that a real machine has to learn. */
struct oracle {
  double (*run_seconds)(const struct oracle *self, const struct job *job,
                        const struct device *device);
  double (*transfer_seconds)(const struct oracle *self, const struct node *from,
                             const struct node *to, size_t bytes);
};

struct machine {
  struct device devices[IRT_MAX_DEVICES + 1];
  unsigned count;
  struct device *host;
  irt_device_set all;
  irt_device_set primary; /* without the second views of some hardware */
  _Atomic irt_device_set lost;
  size_t least_memory;         /* of any accelerator */
  const struct oracle *oracle; /* only in a simulation, whose kernels have no models */

  struct lock offer_lock; /* a leaf */
  ARRAY_OF(struct offer) offers;
  atomic_uint offered_jobs;
};

#define EACH_DEVICE(index, set)                                                                    \
  for (uint64_t index##_rest = (set), index; /* NOLINT(bugprone-macro-parentheses) */              \
       index##_rest && ((index) = take_lowest(&index##_rest), true);)

static inline bool device_is_host(const struct device *device) {
  return node_is_host(device->node);
}

/* Empty for NULL and for a hidden host. */
static inline irt_device_set device_as_set(const struct device *device) {
  return device && device->index < IRT_MAX_DEVICES ? BIT(device->index) : 0;
}

/* A lost device gets work, and fails it, only if there is no other. */
static inline irt_device_set alive_among(const struct machine *machine, irt_device_set devices) {
  irt_device_set alive = devices & ~PEEK(machine->lost);
  return alive ? alive : devices;
}

/* Of a kernel that has been placed. */
static inline struct variant *job_variant(const struct job *job) {
  return &job->is.kernel->variants[job->is.device->hardware];
}

static inline struct model *job_model(const struct job *job) { return job_variant(job)->model; }

static inline unsigned device_queued(const struct device *device) {
  return (uint32_t)PEEK(device->load);
}

static inline double device_seconds_until(const struct device *device, uint64_t due) {
  int64_t ahead = (int64_t)(due - PEEK(device->finished));
  return ahead > 0 ? (double)ahead * 1e-9 : 0;
}

static inline double device_seconds_until_free(const struct device *device) {
  return device_seconds_until(device, PEEK(device->placed));
}

#endif
