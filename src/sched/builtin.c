#include "sched/builtin.h"

#include "sched/predict.h"

#include <math.h>

typedef double device_cost(const struct job *job, const struct device *device);

/* Of equally cheap devices, the one with the shortest queue. */
static irt_device_set cheapest(const struct machine *machine, const struct job *job,
                               irt_device_set offered, device_cost *cost_of) {
  const struct device *best = NULL;
  double least = INFINITY;
  EACH_DEVICE (index, offered) {
    const struct device *device = &machine->devices[index];
    double cost = cost_of(job, device);
    if (best && (cost > least || (cost == least && device_queued(device) >= device_queued(best))))
      continue;
    least = cost;
    best = device;
  }
  return best ? BIT(best->index) : 0;
}

static irt_device_set nth_of(irt_device_set devices, uint64_t n) {
  for (n %= (unsigned)__builtin_popcountll(devices); n > 0; n--) take_lowest(&devices);
  return BIT(take_lowest(&devices));
}

static irt_device_set select_in_turn(struct machine *machine, irt_policy *policy,
                                     const struct job *job, irt_device_set offered) {
  (void)machine, (void)job;
  return nth_of(offered, TALLY(policy->turn, 1));
}

static double inputs_missing(const struct job *job, const struct device *device) {
  return (double)predict_missing_bytes(job, device);
}

static irt_device_set select_by_data(struct machine *machine, irt_policy *policy,
                                     const struct job *job, irt_device_set offered) {
  (void)policy;
  return cheapest(machine, job, offered, inputs_missing);
}

/* The half byte gives the host the ties, so that no context is opened for nothing. */
static double anything_missing(const struct job *job, const struct device *device) {
  double bytes = device_is_host(device) ? 0 : 0.5;
  EACH_ACCESS (access, job)
    if (!access->on_host) bytes += (double)coherence_missing_bytes(access->view, device->node);
  return bytes;
}

irt_device_set select_holder(struct machine *machine, irt_policy *policy, const struct job *job,
                             irt_device_set offered) {
  (void)policy;
  return cheapest(machine, job, offered, anything_missing);
}

const struct builtin builtin_policies[] = {
    {"auto", select_earliest},
    {"default", select_earliest},
    {"roundrobin", select_in_turn},
    {"data", select_by_data},
    {0},
};
