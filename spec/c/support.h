/* What the engine's C tests share: a runtime, small arrays and host functions as tasks. */
#ifndef SPEC_C_SUPPORT_H
#define SPEC_C_SUPPORT_H

#include "check.h"

#include <semaphore.h>
#include <stdlib.h>
#include <string.h>

#define R(view) ((irt_arg){.dmem = (view), .mode = IRT_READ})
#define W(view) ((irt_arg){.dmem = (view), .mode = IRT_WRITE})
#define RW(view) ((irt_arg){.dmem = (view), .mode = IRT_READ_WRITE})
#define U32(number) ((irt_arg){.value = &(uint32_t){number}, .size = sizeof(uint32_t)})
#define ARGS(...)                                                                                  \
  .args = (irt_arg[]){__VA_ARGS__}, .arg_count = sizeof((irt_arg[]){__VA_ARGS__}) / sizeof(irt_arg)

static irt_runtime *runtime;

static inline void require(irt_status status) {
  if (status == IRT_OK) return;
  printf("Bail out! %s\n", irt_last_error());
  exit(1);
}

static inline void start_host(unsigned threads) {
  irt_config config = {.archs = &(irt_arch){.name = "openmp"}, .arch_count = 1, .threads = threads};
  require(irt_create(&config, &runtime));
}

static inline irt_dmem *new_array(size_t count) {
  irt_dmem *dmem;
  require(irt_dmem_create(runtime, &(irt_dmem_desc){.element_size = 4, .rank = 1, .shape = {count}},
                          &dmem));
  return dmem;
}

static inline irt_dmem *new_part(irt_dmem *whole, size_t first, size_t count) {
  irt_dmem *view;
  require(irt_dmem_view(whole, &first, &count, &view));
  return view;
}

static inline uint32_t element(irt_dmem *dmem, size_t index) {
  uint32_t value = 0;
  CHECK_OK(irt_dmem_get(dmem, index, &value));
  return value;
}

static inline irt_task submit_as(irt_task_desc desc, irt_command command) {
  irt_task task;
  desc.commands = &command;
  desc.command_count = 1;
  require(irt_submit(runtime, &desc, &task));
  return task;
}

static inline irt_task submit(irt_command command) {
  return submit_as((irt_task_desc){0}, command);
}

#define CALL(function_, ...) ((irt_command){IRT_COMMAND_CALL, .function = (function_), __VA_ARGS__})

static inline bool error_mentions(const char *words) { return strstr(irt_last_error(), words); }

/* ---- Host functions ---- */

/* Holds its task, and a worker, until `user`, a semaphore, is posted. */
static inline irt_status block(void *user, void *const *data) {
  (void)data;
  while (sem_wait(user) != 0) continue;
  return IRT_OK;
}

static inline irt_status increment(void *user, void *const *data) {
  (void)user;
  ++*(uint32_t *)data[0];
  return IRT_OK;
}

static inline irt_status refuse(void *user, void *const *data) {
  (void)user, (void)data;
  return irt_fail(IRT_HOST_FAILED, "out of coffee");
}

#endif
