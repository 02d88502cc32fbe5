#include "sched/predict.h"

#include "sched/model.h"

/* Rough figures for what has not been measured. Speeds are in units of one core. */
static const float SECONDS_PER_SIZE = 1e-9F;
static const float LAUNCH_SECONDS = 4e-6F;
static const float LANE_SPEED = 1.0F / 20;
static const float ACCELERATOR_LANES = 16384;
static const double LINK_SECONDS = 10e-6;
static const double LINK_BYTES_PER_SECOND = 20e9;

/* Waking a team costs about this much, so a shorter kernel stays on one core. */
static const float TEAM_SECONDS = 30e-6F;
/* A kernel that takes less than this on all cores is tried on one. */
static const float NARROW_TRIAL_SECONDS = 200e-6F;

static const struct variant *variant_on(const struct job *job, const struct device *device) {
  return &job->is.kernel->variants[device->hardware];
}

static bool may_use_team(const struct job *job, const struct device *device) {
  const struct variant *variant = variant_on(job, device);
  if (device->cores == 1 || (variant_built(variant) && !variant->traits.threaded)) return false;
  return variant->version->form != IRT_FORM_TRANSLATED || job->is.workload.items > 1;
}

static float overhead_on(const struct device *device) {
  return device_is_host(device) ? 0 : LAUNCH_SECONDS;
}

/* An accelerator is fast only if there are items for its lanes. */
static float speed_of(const struct machine *machine, const struct job *job,
                      const struct device *device) {
  float items = job->is.workload.items;
  float lanes = device->is_cpu ? (float)machine->host->cores : ACCELERATOR_LANES;
  if (items > 0 && items < lanes) lanes = items;
  return device->is_cpu ? lanes : lanes * LANE_SPEED;
}

/* ---- From a device's own model ---- */

static struct prediction timed_as(const struct model_entry *entry, enum width width,
                                  unsigned cores) {
  const struct timing *timing = &entry->timings[width];
  return (struct prediction){PEEK(timing->seconds), PEEK(timing->samples), true, cores};
}

static struct prediction better_width(const struct model_entry *entry, unsigned cores) {
  struct prediction narrow = timed_as(entry, NARROW, 1);
  struct prediction wide = timed_as(entry, WIDE, cores);
  if (!narrow.samples)
    return wide.seconds < NARROW_TRIAL_SECONDS ? (struct prediction){wide.seconds, 0, true, 1}
                                               : wide;
  if (narrow.seconds < TEAM_SECONDS) return narrow;
  if (!wide.samples) return (struct prediction){narrow.seconds / (float)cores, 0, true, cores};
  /* A team's first runs pay for starting it. */
  return wide.samples >= MODEL_WINDOW && narrow.seconds < wide.seconds ? narrow : wide;
}

static struct prediction from_entry(const struct model_entry *entry, const struct job *job,
                                    const struct device *device) {
  struct prediction known =
      may_use_team(job, device) ? better_width(entry, device->cores) : timed_as(entry, NARROW, 1);
  float size = workload_size(&job->is.workload);
  if (size == PEEK(entry->size)) return known;
  float scale = size / PEEK(entry->size);
  float fixed = known.seconds < overhead_on(device) ? known.seconds : overhead_on(device);
  known.seconds = fixed + (known.seconds - fixed) * scale;
  return known;
}

/* ---- Guesses ---- */

/* The job's time on one core, going by a device that has run this size. */
static float core_seconds(const struct machine *machine, const struct job *job) {
  const struct workload *workload = &job->is.workload;
  float assumed = workload_size(workload) * SECONDS_PER_SIZE;
  if (job->is.kind != JOB_KERNEL) return assumed;
  EACH_DEVICE (index, job->is.kernel->devices) {
    const struct device *other = &machine->devices[index];
    const struct model_entry *entry = model_find(variant_on(job, other)->model, workload);
    if (!entry) continue;
    float busy = from_entry(entry, job, other).seconds - overhead_on(other);
    return busy > overhead_on(other) ? busy * speed_of(machine, job, other) : assumed;
  }
  return assumed;
}

static struct prediction guess(const struct machine *machine, const struct job *job,
                               const struct device *device) {
  bool team = job->is.kind == JOB_KERNEL && may_use_team(job, device);
  float speed = device_is_host(device) && !team ? 1 : speed_of(machine, job, device);
  return (struct prediction){overhead_on(device) + core_seconds(machine, job) / speed, 0, false,
                             team ? device->cores : 1};
}

struct prediction predict(const struct machine *machine, const struct job *job,
                          const struct device *device) {
  if (job->is.kind != JOB_KERNEL) return guess(machine, job, device);
  const struct model_entry *entry = model_find(variant_on(job, device)->model, &job->is.workload);
  return entry ? from_entry(entry, job, device) : guess(machine, job, device);
}

void predict_learn(const struct job *job) {
  const struct device *device = job->is.device;
  enum width width = job->is.cores > 1 ? WIDE : NARROW;
  float share = width == WIDE ? (float)job->is.cores / (float)device->cores : 1;
  model_record(variant_on(job, device)->model, &job->is.workload, width, job->is.seconds * share);
}

/* ---- Transfers ---- */

size_t predict_missing_bytes(const struct job *job, const struct device *device) {
  size_t bytes = 0;
  EACH_ACCESS (access, job)
    if (access->mode & IRT_READ && !access->on_host)
      bytes += coherence_missing_bytes(access->view, device->node);
  return bytes;
}

double predict_transfer_seconds(size_t bytes) {
  return bytes ? LINK_SECONDS + (double)bytes / LINK_BYTES_PER_SECOND : 0;
}
