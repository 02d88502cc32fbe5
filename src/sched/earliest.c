/* The `auto` policy: the device where a task would finish first. docs/policies.md has the rules. */
#include "sched/builtin.h"
#include "sched/habit.h"
#include "sched/predict.h"

#include <math.h>

/* A device that is this much slower adds too little to be worth a mistaken prediction. */
static const double SLOWEST_HELPER = 20;
/* Its time is stretched by this, so that it is not the one that everything ends up waiting for. */
static const double HELPER_MARGIN = 1.25;
/* An accelerator that is less than this much slower than the fastest is its peer: it does more for
 * a chain of tasks than half of the fastest would. */
static const double PEER_FACTOR = 2;
/* A device is tried if it is guessed to take at most this multiple of the best time. */
static const double TRIAL_FACTOR = 4;
/* Other trials take at most about a tenth of a kernel's time. */
static const double TRIAL_BUDGET = 10;
static const double CHEAP_TRIAL_SECONDS = 1e-3;
static const double BUILD_SECONDS = 0.1;
/* What it costs to drain an accelerator's queue, and fill it again later. */
static const double STALL_SECONDS = 100e-6;

/* Opening an accelerator takes far longer than this, but is paid for once. */
static const double FIRST_USE_SECONDS = 200e-6;

struct option {
  const struct device *device;
  struct prediction run;
  double wait;  /* until the device and the predecessors are through */
  double moves; /* that this task would wait for */
  double rent;  /* their share, if later tasks are expected to use the data where it goes */
  double later; /* moves that the choice is expected to cause afterwards */
  const struct option *nearest; /* of a peer: the one that needs the least moved, perhaps itself */
};

/* ---- Weighing one device ---- */

/* Predecessors that are enqueued on an accelerator hold the job up wherever it runs. */
static double seconds_until_ready(const struct job *head) {
  double latest = 0;
  for (unsigned i = 0; i < head->edges.count; i++) {
    const struct spot *spot = &head->edges.items[i].spot;
    if (spot->device) latest = fmax(latest, device_seconds_until(spot->device, spot->due));
  }
  return latest;
}

/* The device that wrote the view last, or else the host. */
static const struct device *holder_of(const struct machine *machine, const irt_dmem *view) {
  irt_device_set writers = coherence_writers(view);
  return writers ? &machine->devices[take_lowest(&writers)] : machine->host;
}

static void weigh_input(const struct machine *machine, const irt_dmem *view,
                        struct option *option) {
  size_t missing = coherence_missing_bytes(view, option->device->node);
  if (!missing) return;
  const struct device *holder = holder_of(machine, view);
  double move = predict_transfer(machine, holder, option->device, missing);
  double stall = !device_is_host(holder) && device_queued(holder) ? STALL_SECONDS : 0;
  option->moves += move + stall;
  option->rent += (move + stall) / habit_expected_uses(view);
}

static void weigh_output(const struct machine *machine, const irt_dmem *view, bool is_fastest,
                         struct option *option) {
  const struct device *device = option->device;
  if (!device_is_host(device) && habit_pull_rate(view) > 0)
    option->later +=
        habit_pull_rate(view) * predict_transfer(machine, device, machine->host, view->bytes);
  const struct device *holder = is_fastest ? device : holder_of(machine, view);
  if (holder->node != device->node && !device_is_host(holder))
    option->later += predict_transfer(machine, device, holder, view->bytes);
}

static void weigh(const struct machine *machine, const struct job *job, bool is_fastest,
                  struct option *option) {
  if (!device_is_host(option->device) && !PEEK(option->device->placed))
    option->later = FIRST_USE_SECONDS;
  EACH_ACCESS (access, job) {
    if (access->on_host) continue;
    if (access->mode & IRT_READ) weigh_input(machine, access->view, option);
    if (access->mode & IRT_WRITE) weigh_output(machine, access->view, is_fastest, option);
  }
}

/* ---- Peers ---- */

static bool is_peer(const struct option *option, const struct option *fastest) {
  return !device_is_host(option->device) && !device_is_host(fastest->device) &&
         option->run.seconds < PEER_FACTOR * fastest->run.seconds;
}

static void find_nearest_peer(struct option *options, unsigned count,
                              const struct option *fastest) {
  const struct option *nearest = fastest;
  for (const struct option *option = options; option < options + count; option++)
    if (is_peer(option, fastest) && option->moves < nearest->moves) nearest = option;
  for (struct option *option = options; option < options + count; option++)
    if (is_peer(option, fastest)) option->nearest = nearest;
}

/* Moves that any peer would need count alike for all. Later tasks pay for the others only on a
 * device with nothing else to do, since they would have to share a busy one. The nearest has
 * no margin against it, or its chain would leave for a faster device that is only between tasks. */
static double work_among_peers(const struct option *option, bool is_fastest) {
  if (is_fastest && !device_queued(option->device)) return option->run.seconds + option->rent;
  double own = option->run.seconds + (option->moves - option->nearest->moves);
  bool is_helper = !is_fastest && option != option->nearest;
  return option->nearest->rent + (is_helper ? own * HELPER_MARGIN : own);
}

/* ---- Choosing ---- */

static double work_of(const struct option *option, bool is_fastest) {
  if (option->nearest) return work_among_peers(option, is_fastest);
  return is_fastest ? option->run.seconds + option->rent
                    : (option->run.seconds + option->moves) * HELPER_MARGIN;
}

static double finish_of(const struct option *option, bool is_fastest) {
  return option->wait + work_of(option, is_fastest) + option->later;
}

/* A slower device may be chosen to spare moves. To spare a queue, it must have been measured. */
static bool is_eligible(const struct option *option, const struct option *fastest) {
  if (option->run.seconds + option->moves <= fastest->run.seconds + fastest->rent + fastest->later)
    return true;
  if (option->run.seconds <= fastest->run.seconds) return true;
  return option->run.runs && option->run.seconds <= SLOWEST_HELPER * fastest->run.seconds;
}

/* Guesses are crude, so one that loses narrowly is put to the test, a task at a time. So is one
 * that is cheap to test, or a first run, which is often slow for reasons of its own, once the
 * kernel has `spent` much longer elsewhere. */
static bool deserves_trial(const struct option *option, const struct option *best, double spent) {
  if (option == best || !best->run.runs || option->run.runs > 1 || device_queued(option->device))
    return false;
  double cost = option->run.seconds + option->moves;
  if (option->run.runs) return spent > TRIAL_BUDGET * cost;
  return cost < TRIAL_FACTOR * (best->run.seconds + best->rent + best->later) ||
         (cost < CHEAP_TRIAL_SECONDS && spent > TRIAL_BUDGET * (cost + BUILD_SECONDS));
}

static const struct option *try_another(irt_kernel *kernel, const struct option *options,
                                        unsigned count, const struct option *best) {
  float spent = PEEK(kernel->seconds_since_trial);
  for (const struct option *option = options; option < options + count; option++) {
    if (!deserves_trial(option, best, spent)) continue;
    POKE(kernel->seconds_since_trial, 0);
    return option;
  }
  if (best->run.runs) POKE(kernel->seconds_since_trial, spent + best->run.seconds);
  return best;
}

static const struct option *choose(const struct option *options, unsigned count,
                                   const struct option *fastest) {
  const struct option *best = fastest;
  double earliest = finish_of(fastest, true);
  for (const struct option *option = options; option < options + count; option++) {
    double finish = finish_of(option, option->run.seconds <= fastest->run.seconds);
    if (finish >= earliest || !is_eligible(option, fastest)) continue;
    earliest = finish;
    best = option;
  }
  return best;
}

static const struct device *earliest_of(const struct machine *machine, const struct job *job,
                                        irt_device_set offered) {
  struct option options[IRT_MAX_DEVICES];
  struct option *fastest = options;
  unsigned count = 0;
  double ready = seconds_until_ready(job->is.head);
  EACH_DEVICE (index, offered) {
    const struct device *device = &machine->devices[index];
    struct option *option = &options[count++];
    *option = (struct option){.device = device,
                              .run = predict(machine, job, device),
                              .wait = fmax(ready, device_seconds_until_free(device))};
    if (option->run.seconds < fastest->run.seconds) fastest = option;
  }
  for (struct option *option = options; option < options + count; option++)
    weigh(machine, job, option->run.seconds <= fastest->run.seconds, option);
  find_nearest_peer(options, count, fastest);
  const struct option *best = choose(options, count, fastest);
  return (job->is.kernel ? try_another(job->is.kernel, options, count, best) : best)->device;
}

/* No accelerator launches as quickly, and asking costs more than such a task. */
static bool is_tiny_at_home(const struct machine *machine, const struct job *job) {
  if (!prediction_is_surely_under(predict(machine, job, machine->host), TINY_SECONDS)) return false;
  return seconds_until_ready(job->is.head) == 0 && !predict_missing_bytes(job, machine->host);
}

irt_device_set select_earliest(struct machine *machine, irt_policy *policy, const struct job *job,
                               irt_device_set offered) {
  (void)policy;
  if (offered & machine->primary) offered &= machine->primary;
  if (!(offered & (offered - 1))) return offered;
  irt_device_set host = offered & device_as_set(machine->host);
  if (host && is_tiny_at_home(machine, job)) return host;
  EACH_ACCESS (access, job) habit_look(machine, access->view);
  const struct device *device = earliest_of(machine, job, offered);
  EACH_ACCESS (access, job) habit_note(access->view, access->mode, device);
  return BIT(device->index);
}
