/* Runs program.h with its Nth call of some kind failing, for N = 1, 2, ... until there is none.
 * Each run has a process of its own, since a lost context stays lost.
 *
 * FAULT_STRIDE is the step from one N to the next; `make test-faults` sets it to 1. By default only
 * CUDA's calls are all tried, and the rest are sampled. */
#include "program.h"

#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
enum { SLOWDOWN = 23 };
#define USUAL_TARGETS "cuda"
#else
enum { SLOWDOWN = 1 };
#define USUAL_TARGETS "cuda:opencl"
#endif

enum { HANG_SECONDS = 60, SAW_ERRORS = 100 };

static const struct target {
  const char *backend, *allocation;
  enum layer layer; /* none for a double */
  long stride;
} targets[] = {{"cuda", "cuMemAlloc_v2", NO_LAYER, 1},
               {"hip", "hipMalloc", NO_LAYER, 7},
               {"levelzero", "allocate", NO_LAYER, 97},
               {"opencl", "clCreateBuffer", OPENCL_LAYER, 97}},
  *target;

struct outcome {
  bool is_right, met_fault, saw_errors;
};

static void tell_double(struct plan plan) {
  char text[64];
  snprintf(text, sizeof text, "%s%s%ld", plan.call ? plan.call : "", plan.call ? ":" : "",
           plan.nth);
  setenv("GPU_DOUBLE_FAIL", text, true);
  setenv("GPU_DOUBLE_KEEP_FAILING", plan.keeps_failing ? "1" : "0", true);
  setenv("GPU_DOUBLE_FAIL_BY_LOSS", plan.loses_device ? "1" : "0", true);
}

static void run_as_child(struct plan plan, int log) {
  dup2(log, STDOUT_FILENO);
  dup2(log, STDERR_FILENO);
  setvbuf(stdout, NULL, _IONBF, 0);
  alarm(HANG_SECONDS);
  setenv("GPU_DOUBLE_TIDY", "1", true);
  if (plan.layer == NO_LAYER) tell_double(plan);
  plan_begin(plan);
  test_failed = false;
  bool saw_errors = run_program(target->backend) > 0;
  if (test_failed) exit(EXIT_FAILURE);
  exit(saw_errors ? SAW_ERRORS : EXIT_SUCCESS);
}

static void show(char *text) {
  for (const char *line = strtok(text, "\n"); line; line = strtok(NULL, "\n"))
    printf("#   %s\n", line);
}

static struct outcome run_once(struct plan plan) {
  char text[8192] = "";
  int log = memfd_create("log", MFD_CLOEXEC), status = -1;
  fflush(stdout);
  pid_t child = fork();
  if (child == 0) run_as_child(plan, log);
  CHECK(child > 0 && waitpid(child, &status, 0) == child &&
        pread(log, text, sizeof text - 1, 0) >= 0);
  close(log);
  struct outcome outcome = {.met_fault = strstr(text, PLAN_FULFILLED),
                            .saw_errors = WIFEXITED(status) && WEXITSTATUS(status) == SAW_ERRORS};
  outcome.is_right = status == 0 || (outcome.saw_errors && outcome.met_fault);
  if (outcome.is_right) return outcome;
  printf("# N = %ld ended with the wait status %#x:\n", plan.nth, status);
  show(text);
  return outcome;
}

/* Returns how many runs saw an error. */
static long sweep(long usual_stride, struct plan plan) {
  const char *setting = getenv("FAULT_STRIDE");
  long stride = setting ? strtol(setting, NULL, 10) : usual_stride * target->stride * SLOWDOWN;
  long runs = 0, with_errors = 0;
  if (!CHECK(stride > 0)) return 0;
  for (plan.nth = 1;; plan.nth += stride, runs++) {
    struct outcome outcome = run_once(plan);
    CHECK(outcome.is_right);
    if (!outcome.met_fault) break;
    with_errors += outcome.saw_errors;
  }
  printf("# %s: %ld runs met a fault, and %ld reported an error\n", target->backend, runs,
         with_errors);
  CHECK(runs > 0);
  return with_errors;
}

/* It also fills the cache, so that the later runs need not compile. */
static void no_fault(void) { CHECK(run_once((struct plan){0}).is_right); }

static void one_driver_call(void) { sweep(1, (struct plan){.layer = target->layer}); }

static void a_loss_at_any_call(void) { CHECK(sweep(3, (struct plan){.loses_device = true}) > 0); }

/* The host job that waited for the copy is bound again. Only ASan sees a leak, so it skips none. */
static void a_loss_at_any_download(void) {
  struct plan plan = {.call = "cuMemcpyDtoHAsync_v2", .loses_device = true};
  struct outcome outcome = {.met_fault = true};
  for (plan.nth = 1; outcome.met_fault; plan.nth++) CHECK((outcome = run_once(plan)).is_right);
  CHECK(plan.nth > 2);
}

/* The engine tries again. */
static void one_device_allocation(void) {
  CHECK(sweep(1, (struct plan){.layer = target->layer, .call = target->allocation}) == 0);
}

static void device_allocations_from_one_on(void) {
  CHECK(sweep(1, (struct plan){.layer = target->layer,
                               .call = target->allocation,
                               .keeps_failing = true}) > 0);
}

static void one_host_allocation(void) { CHECK(sweep(3, (struct plan){.layer = HOST_LAYER}) > 0); }

static void host_allocations_from_one_on(void) {
  CHECK(sweep(7, (struct plan){.layer = HOST_LAYER, .keeps_failing = true}) > 0);
}

int main(void) {
  const char *archs = getenv("IRIS_ARCHS");
  if (!archs || !*archs) archs = USUAL_TARGETS;
  for (target = targets; target < targets + sizeof targets / sizeof *targets; target++) {
    if (!strstr(archs, target->backend)) continue;
    RUN(no_fault);
    RUN(one_driver_call);
    if (target->layer == NO_LAYER) RUN(a_loss_at_any_call);
    if (target == targets) RUN(a_loss_at_any_download);
    RUN(one_device_allocation);
    RUN(device_allocations_from_one_on);
    RUN(one_host_allocation);
    RUN(host_allocations_from_one_on);
  }
  return check_summary();
}
