/* The task patterns on lua-iris, through its public C interface, with default settings. */
#include "../bench.h"
#include "../patterns.h"

#include <iris/runtime.h>

static irt_runtime *runtime;
static irt_dmem *cells[CELLS];
static irt_kernel *increment_kernel, *blend_kernel;

static void check(irt_status status) {
  if (status != IRT_OK) bench_require(false, irt_last_error());
}

static irt_kernel *host_kernel(const char *name, void (*function)(void), size_t buffers) {
  static const irt_param params[] = {
      {.name = "out"}, {.name = "left"}, {.name = "middle"}, {.name = "right"}};
  irt_kernel_version version = {
      .backend = "openmp", .form = IRT_FORM_FUNCTION, .function = function};
  irt_kernel_desc desc = {.name = name,
                          .params = params,
                          .param_count = buffers,
                          .versions = &version,
                          .version_count = 1};
  irt_kernel *kernel;
  check(irt_kernel_create(runtime, &desc, &kernel));
  return kernel;
}

void runtime_run(void (*program)(void)) {
  irt_arch host = {.name = "openmp"};
  check(irt_create(&(irt_config){.archs = &host, .arch_count = 1}, &runtime));
  irt_dmem_desc one_number = {.element_size = sizeof(uint32_t), .rank = 1, .shape = {1}};
  for (int cell = 0; cell < CELLS; cell++)
    check(irt_dmem_create(runtime, &one_number, &cells[cell]));
  increment_kernel = host_kernel("increment", (void (*)(void))increment, 1);
  blend_kernel = host_kernel("blend", (void (*)(void))blend, 4);
  program();
  irt_destroy(runtime);
}

void runtime_set(int cell, uint32_t value) { check(irt_dmem_set(cells[cell], 0, &value)); }

uint32_t runtime_get(int cell) {
  uint32_t value;
  check(irt_dmem_get(cells[cell], 0, &value));
  return value;
}

static void submit(irt_kernel *kernel, const irt_arg *args, size_t count, irt_task *task) {
  irt_command command = {
      .kind = IRT_COMMAND_KERNEL, .kernel = kernel, .args = args, .arg_count = count};
  check(irt_submit(runtime, &(irt_task_desc){.commands = &command, .command_count = 1}, task));
}

static void submit_increment(int cell, irt_task *task) {
  submit(increment_kernel, &(irt_arg){.dmem = cells[cell], .mode = IRT_READ_WRITE}, 1, task);
}

void runtime_submit_increment(int cell) { submit_increment(cell, NULL); }

void runtime_increment_and_wait(int cell) {
  irt_task task;
  submit_increment(cell, &task);
  check(irt_task_wait(task));
  irt_task_release(task);
}

void runtime_submit_blend(int out, int left, int middle, int right) {
  irt_arg args[] = {{.dmem = cells[out], .mode = IRT_WRITE},
                    {.dmem = cells[left], .mode = IRT_READ},
                    {.dmem = cells[middle], .mode = IRT_READ},
                    {.dmem = cells[right], .mode = IRT_READ}};
  submit(blend_kernel, args, 4, NULL);
}

void runtime_wait_for_all(void) { check(irt_synchronize(runtime)); }
