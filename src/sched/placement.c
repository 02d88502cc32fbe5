#include "sched/placement.h"

#include "sched/model.h"
#include "sched/policy.h"
#include "sched/predict.h"

/* A kernel is timed until its model is settled. After that short ones are only sampled, since two
 * clock readings or events would be much of their cost. */
enum { HOST_SAMPLING = 64, ACCELERATOR_SAMPLING = 1024 };
static const float ALWAYS_TIMED_ON_HOST = 5e-6F;
static const float ALWAYS_TEACHES = 200e-6F;

/* ---- Loads ---- */

static uint64_t load_of(const struct job *job) { return (uint64_t)job->is.weight << 32 | 1; }

static uint64_t nanoseconds_of(const struct job *job) {
  float share = (float)job->is.weight / (float)job->is.device->cores;
  return (uint64_t)(int64_t)(job->is.predicted * share * 1e9F);
}

static bool is_idle(const struct device *device) {
  return atomic_load(&device->load) >> 32 < device->cores;
}

static bool worth_learning_from(const struct job *job, struct prediction prediction) {
  bool on_host = device_is_host(job->is.device);
  if (prediction.samples < MODEL_WINDOW || PEEK(job_model(job)->in_doubt)) return true;
  if (prediction.seconds > ALWAYS_TEACHES) return true;
  return (scramble(job_number(job)) >> 32 &
          ((on_host ? HOST_SAMPLING : ACCELERATOR_SAMPLING) - 1)) == 0;
}

/* A model that all workers wrote to after each job would hold them up. So on the host, a job of
 * middling length teaches only if it is sampled or its time is a surprise. */
static void choose_timing(struct job *job, struct prediction prediction) {
  job->is.teaches = worth_learning_from(job, prediction);
  job->is.timed |= job->is.teaches ||
                   (device_is_host(job->is.device) && prediction.seconds > ALWAYS_TIMED_ON_HOST);
}

/* For a device that works in host memory, the host copies and fills. */
static void put_on(struct job *job, struct device *device) {
  bool on_host = device_is_host(device) || (device->node->in_host && job->is.kind != JOB_KERNEL);
  job->is.device = device;
  job->is.domain = on_host ? NULL : device->domain;
}

/* Nothing would ask for the load, which all the workers would have to take turns to count. */
static bool has_no_choice(const struct machine *machine, const struct job *job) {
  return machine->count == 1 && !machine->oracle && PEEK(job->is.head->is.policy->builtin);
}

static void load_onto(struct machine *machine, struct job *job, struct device *device) {
  bool is_stretch = job->is.kind == JOB_STRETCH; /* on the host, all its kernels are tiny */
  struct prediction prediction = is_stretch
                                     ? (struct prediction){.seconds = job->is.predicted, .cores = 1}
                                     : predict(machine, job, device);
  put_on(job, device);
  job->is.predicted = prediction.seconds;
  if (job->is.kind == JOB_KERNEL && !machine->oracle) choose_timing(job, prediction);
  job->is.brief = device_is_host(device) && (is_stretch || prediction_is_brief(prediction));
  if (job->is.brief) return; /* it never stands in a queue */
  job->is.small = prediction_is_small(prediction);
  job->is.may_be_long = job->is.kind == JOB_KERNEL && !prediction_is_short(prediction);
  job->is.weight = prediction.cores;
  if (job->is.small && has_no_choice(machine, job)) return;
  job->is.spot.device = device;
  job->is.spot.due = TALLY(device->placed, nanoseconds_of(job)) + nanoseconds_of(job);
  TALLY(device->load, load_of(job));
}

/* A task's later jobs go where the one before was sent. */
static void assign(struct machine *machine, struct job *job, struct device *device) {
  atomic_store_explicit(&job->is.head->chosen, device, memory_order_release);
  job->is.timed = job->is.head->is.reports;
  if (job_needs_device(job))
    load_onto(machine, job, device);
  else
    put_on(job, machine->host);
}

/* ---- Several devices: the first to fall idle ---- */

static irt_status offer_for(struct machine *machine, irt_device_set devices, struct offer **found) {
  *found = NULL;
  for (unsigned i = 0; i < machine->offers.count; i++) {
    struct offer *offer = &machine->offers.items[i];
    if (offer->devices == devices || (!offer->jobs.top && !*found)) *found = offer;
  }
  if (!*found) {
    TRY(ARRAY_RESERVE(machine->offers, 1));
    *found = &ARRAY_APPEND(machine->offers);
    (*found)->jobs = (struct heap){0};
  }
  (*found)->devices = devices;
  return IRT_OK;
}

static struct device *first_idle(struct machine *machine, irt_device_set devices) {
  EACH_DEVICE (index, alive_among(machine, devices))
    if (is_idle(&machine->devices[index])) return &machine->devices[index];
  return NULL;
}

/* The count rises before the loads are read, and placement_end does the reverse, so one of the two
 * sees the other. */
static irt_status offer_to(struct machine *machine, struct job *job, irt_device_set devices,
                           bool *placed) {
  lock_take(&machine->offer_lock);
  atomic_fetch_add(&machine->offered_jobs, 1);
  struct device *idle = first_idle(machine, devices);
  struct offer *offer = NULL;
  irt_status status = idle ? IRT_OK : offer_for(machine, devices, &offer);
  if (idle) assign(machine, job, idle);
  *placed = idle || status != IRT_OK;
  if (*placed)
    atomic_fetch_sub(&machine->offered_jobs, 1);
  else
    heap_push(&offer->jobs, &job->is.item);
  lock_drop(&machine->offer_lock);
  return status;
}

static struct job *take_offered(struct machine *machine, const struct device *device) {
  struct heap *best = NULL;
  for (unsigned i = 0; i < machine->offers.count; i++) {
    struct offer *offer = &machine->offers.items[i];
    if (!(alive_among(machine, offer->devices) & BIT(device->index)) || !offer->jobs.top) continue;
    if (!best || heap_precedes(offer->jobs.top, best->top)) best = &offer->jobs;
  }
  return best ? job_of_item(heap_pop(best)) : NULL;
}

static void feed(struct machine *machine, struct device *device, struct heap *ready) {
  lock_take(&machine->offer_lock);
  for (struct job *job; is_idle(device) && (job = take_offered(machine, device));) {
    atomic_fetch_sub(&machine->offered_jobs, 1);
    assign(machine, job, device);
    heap_push(ready, &job->is.item);
  }
  lock_drop(&machine->offer_lock);
}

/* ---- The two ends ---- */

irt_status placement_place(struct machine *machine, struct job *job, bool *placed) {
  *placed = true;
  struct job *head = job->is.head;
  if (!job->is.lead) {
    struct device *settled = PEEK(head->chosen);
    assign(machine, job, settled ? settled : machine->host);
    return IRT_OK;
  }
  irt_device_set chosen;
  TRY(policy_select(head->is.policy, machine, job->is.lead, alive_among(machine, head->is.offered),
                    &chosen));
  if (job == head) job->is.reports = PEEK(job->is.policy->wants_times);
  if (chosen & (chosen - 1)) return offer_to(machine, job, chosen, placed);
  assign(machine, job, &machine->devices[take_lowest(&chosen)]);
  return IRT_OK;
}

void placement_end(struct machine *machine, struct job *job, struct heap *ready) {
  struct device *device = job->is.device;
  if (!job->is.spot.device) return;
  TALLY(device->finished, nanoseconds_of(job));
  atomic_fetch_sub(&device->load, load_of(job));
  if (atomic_load(&machine->offered_jobs)) feed(machine, device, ready);
}

void placement_undo(struct machine *machine, struct job *job, struct heap *ready) {
  placement_end(machine, job, ready);
  job->is.weight = 0;
  job->is.device = NULL;
  job->is.domain = NULL;
  job->is.spot = (struct spot){0};
}
