/* The default policy and its models. Nothing is timed: a policy of the test's own gives the models
 * their samples, asks `auto`, and then fails the task so that it never runs. */
#include "support.h"

#include "base/file.h"
#include "exec/engine.h"
#include "sched/builtin.h"
#include "sched/model.h"

#include <glob.h>
#include <math.h>
#include <unistd.h>

enum { HOST, GPU, SMALL = 64, MEDIUM = 1 << 16, LARGE = 1 << 24 };

static irt_kernel *kernel;
static file_path cache;

static struct {
  int taught_device; /* -1 to teach nothing */
  float sample, gpu_queue;
  unsigned chosen;
  double predicted[2];
} probe;

static irt_status ask(void *state, const irt_candidate *task, irt_device_set offered,
                      irt_device_set *chosen) {
  (void)state;
  const struct job *job = job_of_candidate(task);
  struct machine *machine = &job->runtime->machine;
  if (probe.taught_device >= 0)
    model_record(kernel->variants[probe.taught_device].model, &job->is.workload, NARROW,
                 probe.sample);
  machine->devices[GPU].placed = (uint64_t)(probe.gpu_queue * 1e9);
  *chosen = select_earliest(machine, NULL, job, offered & (BIT(HOST) | BIT(GPU)));
  probe.chosen = take_lowest(chosen);
  for (unsigned i = HOST; i <= GPU; i++) probe.predicted[i] = irt_predicted_seconds(task, i);
  return irt_fail(IRT_POLICY_FAILED, "only asking");
}

static void start(const char *cache_dir) {
  static const irt_policy_table asker = {.version = IRT_POLICY_VERSION, .select = ask};
  static const irt_arch archs[] = {{.name = "openmp"}, {.name = "cuda"}};
  static const irt_kernel_version versions[] = {{.backend = "openmp", .code = "never built"},
                                                {.backend = "cuda", .code = "never built"}};
  irt_config config = {.archs = archs, .arch_count = 2, .threads = 1, .cache_dir = cache_dir};
  require(irt_create(&config, &runtime));
  require(irt_policy_define(runtime, "auto", &asker, NULL));
  require(irt_kernel_create(
      runtime, &(irt_kernel_desc){"k", &(irt_param){0}, 1, versions, 2, false}, &kernel));
  probe.gpu_queue = 0;
}

static unsigned consult(irt_dmem *x, size_t items, int taught_device, float sample) {
  probe.taught_device = taught_device;
  probe.sample = sample;
  irt_task task =
      submit((irt_command){ARGS(R(x)), .kernel = kernel, .range = {.dims = 1, .size = {items}}});
  CHECK(irt_task_wait(task) == IRT_POLICY_FAILED);
  irt_task_release(task);
  return probe.chosen;
}

static unsigned choice_for(size_t items) { return consult(new_array(items), items, -1, 0); }

static void teach(int device, size_t items, float seconds) {
  consult(new_array(items), items, device, seconds);
}

static bool is_near(double value, double expected) { return fabs(value / expected - 1) < 0.01; }

static void an_unknown_kernel_goes_by_its_size(void) {
  start(NULL);
  CHECK(choice_for(SMALL) == HOST);
  CHECK(choice_for(LARGE) == GPU);
  irt_destroy(runtime);
}

static void measurements_overrule_guesses(void) {
  start(NULL);
  teach(GPU, LARGE, 0.5F);
  teach(HOST, LARGE, 0.01F);
  CHECK(choice_for(LARGE) == HOST);
  irt_destroy(runtime);
}

static void a_queue_spills_only_to_a_device_that_is_worth_it(void) {
  start(NULL);
  for (int run = 0; run < 2; run++) {
    teach(GPU, LARGE, 0.01F);
    teach(GPU, MEDIUM, 0.001F);
    teach(HOST, MEDIUM, 0.005F);
  }
  CHECK(choice_for(MEDIUM) == GPU);
  probe.gpu_queue = 1000;
  CHECK(choice_for(MEDIUM) == HOST);
  CHECK(choice_for(LARGE) == GPU); /* the host is not measured at this size */
  teach(HOST, LARGE, 1);
  CHECK(choice_for(LARGE) == GPU); /* and now it is, a hundred times slower */
  irt_destroy(runtime);
}

static void a_device_that_was_slow_on_a_small_task_gets_no_large_one(void) {
  start(NULL);
  teach(HOST, MEDIUM, 100e-6F);
  teach(GPU, MEDIUM, 10e-3F);
  CHECK(choice_for(LARGE) == HOST);
  teach(HOST, LARGE, 25e-3F);
  CHECK(choice_for(LARGE) == HOST);
  irt_destroy(runtime);
}

static void data_moves_once_its_use_has_paid_for_that(void) {
  start(NULL);
  teach(HOST, LARGE, 1e-3F);
  teach(GPU, LARGE, 0.1e-3F);
  irt_dmem *x = new_array(LARGE);
  irt_lease *lease;
  void *data;
  require(irt_acquire(x, IRT_WRITE, &lease, &data));
  irt_lease_end(lease);
  unsigned uses = 1; /* the move is taken to cost over 3 ms */
  while (consult(x, LARGE, -1, 0) == HOST && uses < 100) uses++;
  CHECK(uses > 2 && uses < 10);
  irt_destroy(runtime);
}

static void a_slow_first_run_gets_a_second_chance(void) {
  start(NULL);
  teach(HOST, MEDIUM, 0.1F);
  for (int i = 0; i < 3; i++) teach(GPU, MEDIUM, 0.01F);
  unsigned tasks = 1;
  while (choice_for(MEDIUM) == GPU && tasks < 1000) tasks++;
  CHECK(tasks > 50 && tasks < 200);
  teach(HOST, MEDIUM, 0.1F);
  for (tasks = 0; tasks < 1000; tasks++) CHECK(choice_for(MEDIUM) == GPU);
  irt_destroy(runtime);
}

static void outliers_pass_by_and_changes_do_not(void) {
  static const float samples[] = {50, 1, 1, 500, 1, 1, 3, 3, 3};
  start(NULL);
  for (size_t i = 0; i < COUNT_OF(samples); i++) {
    teach(HOST, LARGE, samples[i]);
    if (i >= 1 && i <= 6) CHECK(is_near(probe.predicted[HOST], 1));
  }
  CHECK(is_near(probe.predicted[HOST], 3));
  irt_destroy(runtime);
}

static size_t truncate_models(void) {
  file_path pattern;
  glob_t found = {0};
  path_format(pattern, "%s/models/*", cache);
  glob(pattern, 0, NULL, &found);
  size_t count = found.gl_pathc;
  for (size_t i = 0; i < count; i++) CHECK(truncate(found.gl_pathv[i], 100) == 0);
  globfree(&found);
  return count;
}

static void models_outlast_the_runtime_and_survive_damage(void) {
  require(temporary_directory_create(cache));
  for (int run = 0; run < 2; run++) {
    start(cache);
    choice_for(LARGE);
    CHECK(!is_near(probe.predicted[GPU], 7));
    teach(GPU, LARGE, 7);
    irt_destroy(runtime);
    start(cache);
    teach(GPU, LARGE, 900);
    CHECK(is_near(probe.predicted[GPU], 7));
    irt_destroy(runtime);
    CHECK(truncate_models() == 1);
  }
  file_path models;
  path_format(models, "%s/models", cache);
  temporary_directory_remove(models);
  temporary_directory_remove(cache);
}

int main(void) {
  RUN(an_unknown_kernel_goes_by_its_size);
  RUN(measurements_overrule_guesses);
  RUN(a_queue_spills_only_to_a_device_that_is_worth_it);
  RUN(a_device_that_was_slow_on_a_small_task_gets_no_large_one);
  RUN(data_moves_once_its_use_has_paid_for_that);
  RUN(a_slow_first_run_gets_a_second_chance);
  RUN(outliers_pass_by_and_changes_do_not);
  RUN(models_outlast_the_runtime_and_survive_damage);
  return check_summary();
}
