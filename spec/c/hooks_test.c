/* Hooks before and after tasks and commands. */
#include "support.h"

#include <pthread.h>

static pthread_mutex_t log_mutex = PTHREAD_MUTEX_INITIALIZER;
static char log_text[256];
static irt_event last_command;

static void note(const char *moment, const irt_event *event) {
  pthread_mutex_lock(&log_mutex);
  size_t used = strlen(log_text);
  snprintf(log_text + used, sizeof log_text - used, "%s%d.%zu%s ", moment, (int)event->task,
           event->command, event->message ? "!" : "");
  pthread_mutex_unlock(&log_mutex);
}

static void before_task(void *user, const irt_event *event) {
  CHECK(user == log_text && strcmp(event->name, "job") == 0);
  CHECK(irt_synchronize(runtime) == IRT_INVALID);
  note("[", event);
}

static void before_command(void *user, const irt_event *event) {
  (void)user;
  note("(", event);
}

static void after_command(void *user, const irt_event *event) {
  (void)user;
  last_command = *event;
  note(")", event);
}

static void after_task(void *user, const irt_event *event) {
  (void)user;
  note("]", event);
}

static const irt_hooks hooks = {before_task, before_command, after_command, after_task, log_text};

static irt_status run_logged(const irt_command *commands, size_t count, irt_device_set devices) {
  irt_task task;
  log_text[0] = '\0';
  require(irt_submit(runtime, &(irt_task_desc){commands, count, .name = "job", .devices = devices},
                     &task));
  return irt_task_wait(task);
}

static void hooks_surround_tasks_and_commands(void) {
  start_host(2);
  CHECK_OK(irt_set_hooks(runtime, &hooks));
  irt_dmem *x = new_array(1);
  irt_command commands[] = {CALL(increment, ARGS(RW(x))), CALL(refuse, .user = NULL),
                            CALL(increment, ARGS(RW(x)))};
  CHECK_OK(run_logged(commands, 1, 0));
  CHECK(strcmp(log_text, "[1.0 (1.0 )1.0 ]1.0 ") == 0);
  CHECK(last_command.kind == IRT_COMMAND_CALL && last_command.device == 0);
  CHECK(run_logged(commands, 3, 0) == IRT_HOST_FAILED);
  CHECK(strcmp(log_text, "[2.0 (2.0 )2.0 (2.1 )2.1! )2.2! ]2.2! ") == 0);
  CHECK_OK(run_logged(NULL, 0, 0));
  CHECK(strcmp(log_text, "[3.0 ]3.0 ") == 0);
  irt_destroy(runtime);
}

static void an_accelerator_reports_its_own_times(void) {
  irt_config config = {.archs = &(irt_arch){.name = "cuda"}, .arch_count = 1};
  require(irt_create(&config, &runtime));
  CHECK_OK(irt_set_hooks(runtime, &hooks));
  CHECK_OK(run_logged(&(irt_command){IRT_COMMAND_FILL, ARGS(W(new_array(1 << 20)), U32(7))}, 1, 1));
  CHECK(strcmp(log_text, "[1.0 (1.0 )1.0 ]1.0 ") == 0);
  CHECK(last_command.kind == IRT_COMMAND_FILL && last_command.seconds > 0);
  irt_destroy(runtime);
}

static void hooks_see_only_later_tasks(void) {
  start_host(1);
  irt_dmem *x = new_array(1);
  log_text[0] = '\0';
  for (int i = 0; i < 100; i++) submit(CALL(increment, ARGS(RW(x))));
  CHECK_OK(irt_set_hooks(runtime, &hooks));
  CHECK(element(x, 0) == 100 && log_text[0] == '\0');
  irt_destroy(runtime);
}

int main(void) {
  RUN(hooks_surround_tasks_and_commands);
  RUN(an_accelerator_reports_its_own_times);
  RUN(hooks_see_only_later_tasks);
  return check_summary();
}
