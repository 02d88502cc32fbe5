/* How long a job or a transfer will take: from models, or else from what the hardware is. */
#ifndef IRT_PREDICT_H
#define IRT_PREDICT_H

#include "sched/machine.h"
#include "sched/model.h"

struct prediction {
  float seconds;
  unsigned samples; /* of this size, on this device, at this width */
  unsigned runs;    /* the same at any width; 0 for a guess */
  unsigned cores;   /* 1, or all of the host's */
};

struct prediction predict(const struct machine *machine, const struct job *job,
                          const struct device *device);

/* For a kernel that is placed on the host, by what is known now. */
float predict_on_one_core(const struct job *job);

/* Under this, a kernel on the host is cheaper than a launch, or a graph's step of its own. */
static const float TINY_SECONDS = 1.5e-6F;

static inline bool prediction_is_surely_under(struct prediction prediction, float seconds) {
  return prediction.samples >= MODEL_WINDOW && prediction.cores == 1 &&
         prediction.seconds < seconds;
}

/* On the host: handing the kernel to another thread would cost more than running it. */
static inline bool prediction_is_brief(struct prediction prediction) {
  return prediction_is_surely_under(prediction, 0.5e-6F);
}

/* On the host: the kernel is far shorter than the turns that threads take on a shared core. */
static const float SMALL_SECONDS = 200e-6F;

static inline bool prediction_is_small(struct prediction prediction) {
  return prediction.runs && prediction.cores == 1 && prediction.seconds < SMALL_SECONDS;
}

/* A user would not notice an interrupt being put off for it. */
static inline bool prediction_is_short(struct prediction prediction) {
  return prediction.runs && prediction.seconds < 10e-3F;
}

/* Bytes of the job's inputs that `device` lacks. */
size_t predict_missing_bytes(const struct job *job, const struct device *device);

double predict_transfer(const struct machine *machine, const struct device *from,
                        const struct device *to, size_t bytes);

/* Whether a transfer's time would teach anything. */
bool predict_wants_transfer_timed(const struct machine *machine, const struct job *transfer);

/* Feeds the measured time of a kernel or a transfer to its model. */
void predict_learn(const struct machine *machine, const struct job *job);

#endif
