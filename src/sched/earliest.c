/* The `auto` policy. */
#include "sched/builtin.h"
#include "sched/predict.h"

#include <math.h>

/* Predecessors that are enqueued on an accelerator hold the job up wherever it runs. */
static double seconds_until_ready(const struct job *job) {
  const struct job *head = job->is.head;
  double latest = 0;
  for (unsigned i = 0; i < head->edges.count; i++) {
    const struct spot *spot = &head->edges.items[i].spot;
    if (spot->device) latest = fmax(latest, device_seconds_until(spot->device, spot->due));
  }
  return latest;
}

irt_device_set select_earliest(struct machine *machine, irt_policy *policy, const struct job *job,
                               irt_device_set offered) {
  (void)policy;
  if (offered & machine->primary) offered &= machine->primary;
  if (!(offered & (offered - 1))) return offered;
  double ready = seconds_until_ready(job);
  double earliest = INFINITY;
  irt_device_set best = offered & -offered;
  EACH_DEVICE (index, offered) {
    const struct device *device = &machine->devices[index];
    double finish = fmax(ready, device_seconds_until_free(device)) +
                    predict_transfer_seconds(predict_missing_bytes(job, device)) +
                    predict(machine, job, device).seconds;
    if (finish >= earliest) continue;
    earliest = finish;
    best = BIT(index);
  }
  return best;
}
