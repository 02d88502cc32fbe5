/* A small program that uploads, compiles, launches, evicts, reduces, replays a graph and reads
 * back, beside a model of it. Any call may fail, if it says why; what is read must equal the model.
 */
#ifndef SPEC_FAULTS_PROGRAM_H
#define SPEC_FAULTS_PROGRAM_H

#include "../../c/support.h"
#include "plan.h"

#include <iris/graph.h>

/* A large array is large enough to be pinned, and a device has room for three. */
enum { WIDTH = 64, ROWS = 512, ROOM = 3 * ROWS * WIDTH * 4 + 4096, MOST_TASKS = 64, RUNS = 4 };
enum { INPUT, A, B, C, WRAPPED, FIRST_SMALL, P = FIRST_SMALL, Q, TOTAL, FRESH, ARRAYS };
enum { ANYWHERE, ON_HOST = 1, ON_FIRST = 2, ON_SECOND = 4 };

static struct array {
  irt_dmem *dmem;
  size_t count;
  bool is_spoiled; /* by a task that failed */
  uint32_t expected[ROWS * WIDTH];
} arrays[ARRAYS];

static struct submitted {
  irt_task task;
  unsigned writes; /* a bit for each array */
} submitted[MOST_TASKS];

static unsigned submitted_count, errors;
static irt_kernel *adder;
static uint32_t wrapped[ROWS * WIDTH];

/* ---- Outcomes ---- */

static bool names_a_cause(void) {
  const char *reason = NULL;
  if (error_mentions("no device that"))
    return irt_absent_backend(runtime, 0, &reason) || irt_device_count(runtime) < 3;
  return error_mentions("could not") || error_mentions("memory") || error_mentions("was lost") ||
         error_mentions("cannot start a thread") || error_mentions("CL_OUT_OF_RESOURCES");
}

static bool succeeded(irt_status status) {
  if (status == IRT_OK) return true;
  errors++;
  CHECK(names_a_cause());
  return false;
}

static void spoil(unsigned writes) {
  for (unsigned i = 0; i < ARRAYS; i++) arrays[i].is_spoiled |= writes >> i & 1;
}

static void wait_for_tasks(void) {
  while (submitted_count) {
    struct submitted *last = &submitted[--submitted_count];
    if (!succeeded(irt_task_wait(last->task))) spoil(last->writes);
    irt_task_release(last->task);
  }
}

static irt_status read_back(const struct array *array) {
  irt_lease *lease;
  void *data;
  irt_status status = irt_acquire(array->dmem, IRT_READ, &lease, &data);
  if (!succeeded(status)) return status;
  CHECK(memcmp(data, array->expected, array->count * sizeof(uint32_t)) == 0);
  irt_lease_end(lease);
  return IRT_OK;
}

/* ---- Setting up ---- */

static void add_on_host(uint32_t *x, const uint32_t *y) {
  for (unsigned i = 0; i < WIDTH; i++) x[i] += y[i];
}

static bool create_kernel(void) {
  static const char simt[] = "extern \"C\" __global__ void add(unsigned *x, const unsigned *y) {\n"
                             "  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;\n"
                             "  x[i] += y[i];\n"
                             "}";
  static const char portable[] = "kernel void add(global uint *x, global const uint *y) {\n"
                                 "  x[get_global_id(0)] += y[get_global_id(0)];\n"
                                 "}";
  static const irt_param params[] = {{.name = "x"}, {.name = "y"}};
  const irt_kernel_version versions[] = {
      {.backend = "openmp", .form = IRT_FORM_FUNCTION, .function = (void (*)(void))add_on_host},
      {.backend = "cuda", .code = simt},
      {.backend = "hip", .code = simt},
      {.backend = "levelzero", .code = portable},
      {.backend = "opencl", .code = portable}};
  return succeeded(
      irt_kernel_create(runtime, &(irt_kernel_desc){"add", params, 2, versions, 5, false}, &adder));
}

static bool create_array(unsigned index) {
  struct array *array = &arrays[index];
  uint32_t initial = index + 1;
  size_t rows = index < FIRST_SMALL ? ROWS : 1;
  array->count = rows * WIDTH;
  for (size_t i = 0; i < array->count; i++) array->expected[i] = initial;
  irt_dmem_desc desc = {.element_size = 4, .rank = 2, .shape = {rows, WIDTH}, .initial = &initial};
  if (index == WRAPPED) desc.borrowed = memcpy(wrapped, array->expected, sizeof wrapped);
  return succeeded(irt_dmem_create(runtime, &desc, &array->dmem));
}

static bool set_up(const char *backend) {
  const irt_arch archs[] = {{.name = "openmp"}, {.name = backend}};
  irt_config config = {.archs = archs,
                       .arch_count = 2,
                       .threads = 2,
                       .memory_limit = ROOM,
                       .cache_dir = getenv("IRIS_CACHE_DIR")};
  if (!succeeded(irt_create(&config, &runtime)) || !create_kernel()) return false;
  for (unsigned i = 0; i < ARRAYS; i++)
    if (!create_array(i)) return false;
  return true;
}

/* ---- Steps, each of which reaches the model unless it is refused ---- */

static void write_on_host(unsigned index) {
  struct array *array = &arrays[index];
  irt_lease *lease;
  void *data;
  if (!succeeded(irt_acquire(array->dmem, IRT_READ_WRITE, &lease, &data))) return;
  for (uint32_t i = 0; i < array->count; i++)
    ((uint32_t *)data)[i] += i * i, array->expected[i] += i * i;
  irt_lease_end(lease);
}

static bool accepted(irt_status status, unsigned writes) {
  if (!succeeded(status)) return false;
  submitted[submitted_count++].writes = writes;
  return true;
}

static bool run_command(irt_device_set devices, unsigned to, irt_command command) {
  irt_task_desc desc = {.commands = &command, .command_count = 1, .devices = devices};
  return accepted(irt_submit(runtime, &desc, &submitted[submitted_count].task), 1U << to);
}

#define ADDITION(to, from)                                                                         \
  ((irt_command){ARGS(to, R(arrays[from].dmem)), .kernel = adder,                                  \
                 .range = {.dims = 1, .size = {WIDTH}}})

static void model_addition(unsigned to, unsigned from) {
  add_on_host(arrays[to].expected, arrays[from].expected);
}

static void add(irt_device_set devices, unsigned to, unsigned from) {
  if (run_command(devices, to, ADDITION(RW(arrays[to].dmem), from))) model_addition(to, from);
}

static void add_to_column(irt_device_set devices, unsigned to, unsigned from) {
  irt_dmem *column;
  if (!succeeded(irt_dmem_view(arrays[to].dmem, (size_t[]){0, 0}, (size_t[]){WIDTH, 1}, &column)))
    return;
  if (run_command(devices, to, ADDITION(RW(column), from)))
    for (size_t i = 0; i < WIDTH; i++) arrays[to].expected[i * WIDTH] += arrays[from].expected[i];
  irt_dmem_release(column);
}

static void reduce(irt_device_set devices, unsigned from) {
  irt_arg total = {
      .dmem = arrays[TOTAL].dmem, .mode = IRT_REDUCE, .value = &(irt_reduction){.combine = adder}};
  if (run_command(devices, TOTAL, ADDITION(total, from))) model_addition(TOTAL, from);
}

static void copy(irt_device_set devices, unsigned to, unsigned from) {
  if (run_command(devices, to,
                  (irt_command){IRT_COMMAND_COPY, ARGS(W(arrays[to].dmem), R(arrays[from].dmem))}))
    memcpy(arrays[to].expected, arrays[from].expected, sizeof arrays[to].expected);
}

static void fill(irt_device_set devices, unsigned to, uint32_t value) {
  if (run_command(devices, to,
                  (irt_command){IRT_COMMAND_FILL, ARGS(W(arrays[to].dmem), U32(value))}))
    for (size_t i = 0; i < arrays[to].count; i++) arrays[to].expected[i] = value;
}

static const unsigned GRAPH[][2] = {{P, Q}, {Q, P}, {P, Q}};

static bool record(irt_graph *graph) {
  for (size_t i = 0; i < sizeof GRAPH / sizeof *GRAPH; i++) {
    irt_task_desc desc = {&ADDITION(RW(arrays[GRAPH[i][0]].dmem), GRAPH[i][1]), 1,
                          .devices = ON_FIRST};
    if (!succeeded(irt_graph_add(graph, &desc, NULL, 0))) return false;
  }
  return true;
}

/* A run that is refused half way poisons its outputs. */
static void run_graph(irt_graph *graph) {
  unsigned writes = 1U << P | 1U << Q;
  if (accepted(irt_graph_run(graph, NULL, &submitted[submitted_count].task), writes))
    for (size_t i = 0; i < sizeof GRAPH / sizeof *GRAPH; i++)
      model_addition(GRAPH[i][0], GRAPH[i][1]);
  else
    spoil(writes);
  wait_for_tasks();
}

/* From the second run on, its kernels are one job. */
static void replay(void) {
  irt_graph *graph;
  if (!succeeded(irt_graph_create(runtime, &graph))) return;
  if (record(graph))
    for (int run = 0; run < RUNS; run++) run_graph(graph);
  irt_graph_release(graph);
}

/* ---- The whole ---- */

static void compute(void) {
  write_on_host(INPUT);
  add(ON_FIRST, A, INPUT);
  add(ON_FIRST, B, A);
  add(ON_FIRST, C, B);
  add(ON_FIRST, WRAPPED, C);
  add(ON_SECOND, C, WRAPPED);
  add(ON_HOST, B, C);
  add_to_column(ON_FIRST, B, INPUT);
  copy(ON_SECOND, A, B);
  add_to_column(ON_HOST, C, A);
  fill(ON_FIRST, Q, 77);
  reduce(ON_FIRST, INPUT);
  reduce(ON_SECOND, INPUT);
  reduce(ANYWHERE, INPUT);
  write_on_host(A);
  replay();
  wait_for_tasks();
  for (unsigned i = 0; i < ARRAYS; i++) read_back(&arrays[i]);
  /* The tasks that combine a reduction have no handles. */
  if (!succeeded(irt_synchronize(runtime))) spoil(1U << TOTAL);
}

/* Once the fault has passed, only what a failed task wrote or a lost device held is missing. */
static void check_aftermath(void) {
  for (unsigned i = 0; i < ARRAYS; i++) {
    irt_status status = read_back(&arrays[i]);
    CHECK(status == IRT_OK || arrays[i].is_spoiled || (status == IRT_DEVICE_LOST && i != INPUT));
  }
  add(ON_HOST, FRESH, INPUT);
  CHECK_OK(read_back(&arrays[FRESH]));
  wait_for_tasks();
  if (succeeded(irt_dmem_free(arrays[WRAPPED].dmem)))
    CHECK(memcmp(wrapped, arrays[WRAPPED].expected, sizeof wrapped) == 0);
}

/* Returns how many calls failed. */
static unsigned run_program(const char *backend) {
  bool is_set_up = set_up(backend);
  if (is_set_up) compute();
  if (is_set_up && !errors && irt_device_count(runtime) > 1)
    CHECK(irt_get_stats(runtime).evictions > 0);
  plan_end();
  if (is_set_up) check_aftermath();
  irt_destroy(runtime);
  CHECK(opencl_live_objects() == 0);
  return errors;
}

#endif
