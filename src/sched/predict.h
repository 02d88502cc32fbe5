/* How long a job will take on a device: from its model, or else from what the hardware is. */
#ifndef IRT_PREDICT_H
#define IRT_PREDICT_H

#include "sched/machine.h"

struct prediction {
  float seconds;
  unsigned samples; /* of this size, on this device, at this width; 0 for a guess */
  bool measured;    /* at this size on this device, if perhaps at another width */
  unsigned cores;   /* 1, or all of the host's */
};

struct prediction predict(const struct machine *machine, const struct job *job,
                          const struct device *device);

/* Feeds a kernel's measured time to its model. */
void predict_learn(const struct job *job);

/* Bytes of the job's inputs that `device` lacks. */
size_t predict_missing_bytes(const struct job *job, const struct device *device);

double predict_transfer_seconds(size_t bytes);

#endif
