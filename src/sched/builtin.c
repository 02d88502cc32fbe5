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

static irt_device_set select_at_random(struct machine *machine, irt_policy *policy,
                                       const struct job *job, irt_device_set offered) {
  (void)machine, (void)policy;
  return nth_of(offered, scramble(scramble(job_number(job))) >> 32);
}

static double nothing(const struct job *job, const struct device *device) {
  (void)job, (void)device;
  return 0;
}

static irt_device_set select_shortest_queue(struct machine *machine, irt_policy *policy,
                                            const struct job *job, irt_device_set offered) {
  (void)policy;
  return cheapest(machine, job, offered, nothing);
}

static irt_device_set select_all(struct machine *machine, irt_policy *policy, const struct job *job,
                                 irt_device_set offered) {
  (void)machine, (void)policy, (void)job;
  return offered;
}

/* A head's edges are read only while it is being placed, when the job is that head or follows it.
 */
irt_device_set predecessor_devices(const struct job *job) {
  irt_device_set devices = 0;
  EACH_ACCESS (access, job) devices |= coherence_writers(access->view);
  const struct job *head = job->is.head;
  for (unsigned i = 0; !job->is.device && i < head->edges.count; i++) {
    const struct edge *edge = &head->edges.items[i];
    if (edge->carries_failure)
      devices |= device_as_set(atomic_load(&job_of_ticket(edge->earlier)->is.head->chosen));
  }
  return devices;
}

static irt_device_set select_by_predecessor(struct machine *machine, irt_policy *policy,
                                            const struct job *job, irt_device_set offered) {
  irt_device_set earlier = offered & predecessor_devices(job);
  return select_by_data(machine, policy, job, earlier ? earlier : offered);
}

/* An untried device comes first, but gets one trial at a time once any has a record. */
static irt_device_set select_by_profile(struct machine *machine, irt_policy *policy,
                                        const struct job *job, irt_device_set offered) {
  irt_device_set untried = 0;
  irt_device_set fastest = 0;
  float least = INFINITY;
  EACH_DEVICE (index, offered) {
    struct prediction record = predict(machine, job, &machine->devices[index]);
    if (!record.runs && !device_queued(&machine->devices[index])) untried |= BIT(index);
    if (!record.runs || record.seconds >= least) continue;
    least = record.seconds;
    fastest = BIT(index);
  }
  if (untried && job->is.kernel) return untried & -untried;
  return fastest ? fastest : select_shortest_queue(machine, policy, job, offered);
}

static const irt_dmem *first_output(const struct job *job) {
  const irt_dmem *input = NULL;
  EACH_ACCESS (access, job) {
    if (access->mode & IRT_WRITE) return access->view;
    if (!input) input = access->view;
  }
  return input;
}

static unsigned squarest_rows(unsigned count) {
  unsigned rows = 1;
  for (unsigned divisor = 2; divisor * divisor <= count; divisor++)
    if (count % divisor == 0) rows = divisor;
  return rows;
}

irt_device_set select_by_tile(struct machine *machine, irt_policy *policy, const struct job *job,
                              irt_device_set offered) {
  (void)machine;
  const irt_dmem *view = first_output(job);
  if (!view) return nth_of(offered, 0);
  unsigned count = (unsigned)__builtin_popcountll(offered);
  unsigned rows = policy->rows ? policy->rows : squarest_rows(count);
  unsigned columns = policy->rows ? policy->columns : count / rows;
  size_t row = view->tile[0];
  if (view->box.rank == 1) return nth_of(offered, row % ((size_t)rows * columns));
  return nth_of(offered, row % rows * columns + view->tile[1] % columns);
}

const struct builtin builtin_policies[] = {
    {"auto", select_earliest},
    {"default", select_earliest},
    {"roundrobin", select_in_turn},
    {"random", select_at_random},
    {"data", select_by_data},
    {"depend", select_by_predecessor},
    {"profile", select_by_profile},
    {"sdq", select_shortest_queue},
    {"any", select_shortest_queue},
    {"ftf", select_all},
    {"all", select_all},
    {"block_cycle", select_by_tile},
    {0},
};
