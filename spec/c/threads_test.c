/* Several threads submit at once, to the host and to the CUDA double. */
#include "support.h"

#include <pthread.h>

enum { THREADS = 4, COUNT = 1024, PARTS = 8, PART = COUNT / PARTS };

static irt_kernel *add;
static irt_reduction sum;
static irt_dmem *total, *parts[PARTS];
static unsigned rounds;
static bool mixes_modes;

static void add_on_host(uint32_t *x, const uint32_t *ones, uint32_t count) {
  for (uint32_t i = 0; i < count; i++) x[i] += ones[i];
}

static void combine(uint32_t *into, const uint32_t *from, const size_t *offset,
                    const size_t *size) {
  add_on_host(into + *offset, from + *offset, (uint32_t)*size);
}

static const char ADD_ON_CUDA[] =
    "extern \"C\" __global__ void add(unsigned *x, const unsigned *ones, unsigned count) {\n"
    "  for (unsigned i = 0; i < count; i++) x[i] += ones[i];\n"
    "}";

static void create_kernel(void) {
  static const irt_param params[] = {
      {.name = "x"}, {.name = "ones"}, {.name = "count", .kind = IRT_PARAM_UNSIGNED, .size = 4}};
  const irt_kernel_version versions[] = {
      {.backend = "openmp", .form = IRT_FORM_FUNCTION, .function = (void (*)(void))add_on_host},
      {.backend = "cuda", .code = ADD_ON_CUDA}};
  require(
      irt_kernel_create(runtime, &(irt_kernel_desc){"add", params, 3, versions, 2, false}, &add));
  irt_kernel_version combiner = {.backend = "openmp",
                                 .form = IRT_FORM_FUNCTION,
                                 .function = (void (*)(void))combine,
                                 .takes_range = true};
  require(irt_kernel_create(runtime, &(irt_kernel_desc){"combine", params, 2, &combiner, 1, false},
                            &sum.combine));
}

static irt_task submit_add(irt_dmem *x, irt_mode mode, irt_dmem *ones, uint32_t count) {
  irt_arg updated = {.dmem = x, .mode = mode, .value = &sum};
  return submit((irt_command){ARGS(updated, R(ones), U32(count)), .kernel = add,
                              .range = {.dims = 1, .size = {1}}});
}

/* Each round adds 1 to every element of `total` twice: as a whole, and part by part. */
static void *submit_rounds(void *unused) {
  irt_dmem *ones = new_array(COUNT);
  irt_dmem *own = new_array(1);
  irt_task_release(submit((irt_command){IRT_COMMAND_FILL, ARGS(W(ones), U32(1))}));
  for (unsigned round = 1; round <= rounds; round++) {
    static const irt_mode modes[] = {IRT_READ_WRITE, IRT_READ_WRITE, IRT_COMMUTE, IRT_REDUCE};
    irt_mode mode = modes[round / 10 % (mixes_modes ? 4 : 1)];
    irt_task_release(submit_add(total, mode, ones, COUNT));
    for (int i = 0; i < PARTS; i++) irt_task_release(submit_add(parts[i], mode, ones, PART));
    irt_task task = submit_add(own, mode, ones, 1);
    if (round % 16 == 0) CHECK_OK(irt_task_wait(task));
    if (round % 50 == 0) CHECK(element(own, 0) == round && element(total, 5) >= 2 * round);
    irt_task_release(task);
  }
  irt_dmem_release(ones);
  irt_dmem_release(own);
  return unused;
}

static void submit_from_threads(const char *policy, unsigned round_count) {
  pthread_t threads[THREADS];
  rounds = round_count;
  irt_set_default_policy(runtime, irt_policy_find(runtime, policy));
  create_kernel();
  total = new_array(COUNT);
  for (size_t i = 0; i < PARTS; i++) parts[i] = new_part(total, i * PART, PART);
  for (int i = 0; i < THREADS; i++) pthread_create(&threads[i], NULL, submit_rounds, NULL);
  for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
  CHECK_OK(irt_synchronize(runtime));
  for (size_t i = 0; i < COUNT; i++)
    if (!CHECK(element(total, i) == 2 * THREADS * rounds)) break;
}

static void start_with_accelerators(size_t memory_limit) {
  const irt_arch archs[] = {{.name = "openmp"}, {.name = "cuda", .copies = 2}};
  irt_config config = {.archs = archs,
                       .arch_count = 2,
                       .memory_limit = memory_limit,
                       .cache_dir = getenv("IRIS_CACHE_DIR")};
  require(irt_create(&config, &runtime));
  CHECK(irt_device_count(runtime) > 1);
}

static void on_the_host(void) {
  start_host(3);
  submit_from_threads("auto", 2000);
  CHECK(irt_get_stats(runtime).tasks == (uint64_t)THREADS * (1 + rounds * (PARTS + 2)));
  irt_destroy(runtime);
}

static void across_devices(void) {
  static const char *const policies[] = {"roundrobin", "data", "auto"};
  for (int i = 0; i < 3; i++) {
    start_with_accelerators(0);
    submit_from_threads(policies[i], 150);
    irt_destroy(runtime);
  }
}

static void with_room_for_one_task(void) {
  start_with_accelerators(2 * sizeof(uint32_t) * COUNT);
  submit_from_threads("roundrobin", 100);
  CHECK(irt_get_stats(runtime).evictions > 0);
  irt_destroy(runtime);
}

static void with_commuting_and_reducing_updates(void) {
  mixes_modes = true;
  start_with_accelerators(0);
  submit_from_threads("roundrobin", 200);
  irt_destroy(runtime);
}

int main(void) {
  RUN(on_the_host);
  RUN(across_devices);
  RUN(with_room_for_one_task);
  RUN(with_commuting_and_reducing_updates);
  return check_summary();
}
