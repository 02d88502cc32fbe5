/* Making and ending a runtime, and what users ask about it. */
#include "base/thread.h"
#include "exec/graph/graph.h"
#include "exec/models.h"
#include "exec/observe.h"
#include "exec/reduction.h"
#include "exec/submit.h"
#include "exec/wait.h"
#include "task/order.h"
#include "trace/recorder.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MAX_THREADS = 4096 };

/* ---- Making ---- */

static irt_status copy_setting(const char *setting, const char **copy) {
  *copy = setting ? strdup(setting) : NULL;
  return setting && !*copy ? out_of_memory() : IRT_OK;
}

static irt_status set_up(irt_runtime *runtime, const irt_config *config) {
  runtime->check = config->check;
  runtime->shows_progress = config->progress && isatty(STDERR_FILENO);
  runtime->jobs.runtime = runtime;
  runtime->window_bytes = WINDOW_BYTES;
  list_init(&runtime->kernels);
  list_init(&runtime->graphs);
  list_init(&runtime->leases);
  store_init(&runtime->store, host_memory_bytes(), &order_cell_type);
  runtime->store.drop_reductions = reductions_drop;
  pthread_mutex_init(&runtime->reduction_mutex, NULL);
  policies_init(&runtime->policies);
  if (config->threads > MAX_THREADS)
    return irt_fail(IRT_INVALID, "the host has at most %d threads", MAX_THREADS);
  TRY(workers_init(&runtime->host, config->threads ? config->threads : usable_cores(),
                   &runtime->bell));
  TRY(copy_setting(config->cache_dir, &runtime->backend_config.cache_dir));
  TRY(copy_setting(config->compiler, &runtime->backend_config.compiler));
  if (config->cache_dir && asprintf(&runtime->model_dir, "%s/models", config->cache_dir) < 0) {
    runtime->model_dir = NULL;
    return out_of_memory();
  }
  TRY(discover(runtime, config));
  TRY(observe_open(runtime, config));
  return policies_add_builtins(&runtime->policies, &runtime->machine);
}

irt_status runtime_create(const irt_config *config, struct stand_in *stand_in,
                          irt_runtime **created) {
  TRY(fork_start_counting());
  irt_runtime *runtime = aligned_alloc(alignof(irt_runtime), sizeof *runtime);
  if (!runtime) return out_of_memory();
  memset(runtime, 0, sizeof *runtime);
  runtime->stand_in = stand_in;
  irt_status status = set_up(runtime, config);
  if (status == IRT_OK)
    *created = runtime;
  else
    irt_destroy(runtime);
  return status;
}

irt_status irt_create(const irt_config *config, irt_runtime **created) {
  return runtime_create(config ? config : &(irt_config){0}, NULL, created);
}

/* ---- Ending ---- */

void companion_return_borrowed(irt_runtime *runtime) {
  for (struct buffer *buffer; (buffer = store_any_borrower(&runtime->store));) {
    irt_status status = free_buffer(buffer);
    if (status != IRT_OK) {
      irt_fail(status, "borrowed memory was not wholly written back: %s", irt_last_error());
      struct cause *cause = cause_capture(status);
      failures_add(&runtime->failures, cause, false);
      cause_release(cause);
    }
    buffer_vacate(buffer);
    buffer_release(buffer);
  }
}

static void finish_work(irt_runtime *runtime) {
  runtime->closing = true;
  runtime->interrupt = NULL;
  while (!list_empty(&runtime->leases))
    irt_lease_end((irt_lease *)CONTAINER_OF(runtime->leases.next, struct job, lease.link));
  wait_for_all(runtime);
  companion_return_borrowed(runtime);
  wait_for_all(runtime);
}

static void close_devices(irt_runtime *runtime) {
  while (!list_empty(&runtime->graphs))
    graph_destroy(CONTAINER_OF(runtime->graphs.next, irt_graph, link));
  reductions_forget_all(runtime);
  while (!list_empty(&runtime->kernels))
    kernel_destroy(CONTAINER_OF(runtime->kernels.next, irt_kernel, link));
  store_destroy(&runtime->store);
  for (unsigned i = 0; i < runtime->domain_count; i++) domain_destroy(runtime->domains[i]);
  for (unsigned i = 0; i < runtime->drivers.count; i++)
    runtime->drivers.items[i].backend->unload(runtime->drivers.items[i].handle);
}

static void free_lists(irt_runtime *runtime) {
  for (unsigned i = 0; i < runtime->absences.count; i++) {
    free(runtime->absences.items[i].backend);
    free(runtime->absences.items[i].reason);
  }
  for (struct inbox *inbox = runtime->inboxes, *next; inbox; inbox = next) {
    next = inbox->next;
    free(inbox);
  }
  cause_release(runtime->abandonment);
  free(runtime->absences.items);
  free(runtime->drivers.items);
  free(runtime->plugins.items);
  free(runtime->model_dir);
  pthread_mutex_destroy(&runtime->reduction_mutex);
  free(runtime->machine.offers.items);
  free((void *)runtime->backend_config.cache_dir);
  free((void *)runtime->backend_config.compiler);
}

void irt_destroy(irt_runtime *runtime) {
  if (!runtime || is_inherited(runtime)) return;
  struct companion *companion = runtime->companion;
  if (companion) companion->ending(companion);
  finish_work(runtime);
  for (unsigned i = 0; i < runtime->domain_count; i++) domain_stop(runtime->domains[i]);
  struct courier *courier = runtime->courier;
  if (courier) courier->dismiss(courier);
  workers_destroy(&runtime->host);
  failures_flush(&runtime->failures);
  recorder_close(runtime->recorder);
  policies_destroy(&runtime->policies);
  close_devices(runtime);
  job_pool_destroy(&runtime->jobs);
  free_lists(runtime);
  free(runtime);
  if (companion) companion->ended(companion);
}

void irt_flush_reports(irt_runtime *runtime) {
  if (is_inherited(runtime)) return;
  failures_flush(&runtime->failures);
  if (runtime->recorder) recorder_flush(runtime->recorder);
  lock_take(&runtime->lock);
  LIST_EACH (link, &runtime->kernels)
    for (unsigned i = 0; i < runtime->domain_count; i++)
      exchange_kernel_model(CONTAINER_OF(link, irt_kernel, link), i, MODEL_SAVE);
  lock_drop(&runtime->lock);
  for (unsigned i = 0; i < runtime->domain_count; i++)
    exchange_link_models(runtime->domains[i], MODEL_SAVE);
}

/* ---- Questions ---- */

unsigned irt_device_count(const irt_runtime *runtime) { return runtime->machine.count; }

const irt_device_info *irt_device(const irt_runtime *runtime, unsigned index) {
  return index < runtime->machine.count ? &runtime->machine.devices[index].info : NULL;
}

const char *irt_absent_backend(const irt_runtime *runtime, unsigned index, const char **reason) {
  if (index >= runtime->absences.count) return NULL;
  if (reason) *reason = runtime->absences.items[index].reason;
  return runtime->absences.items[index].backend;
}

irt_stats irt_get_stats(const irt_runtime *runtime) {
  return (irt_stats){.tasks = PEEK(runtime->submitted) - PEEK(runtime->uncounted),
                     .h2d = PEEK(runtime->copies[H2D]),
                     .d2h = PEEK(runtime->copies[D2H]),
                     .d2d = PEEK(runtime->copies[D2D]),
                     .h2d_bytes = PEEK(runtime->copied_bytes[H2D]),
                     .d2h_bytes = PEEK(runtime->copied_bytes[D2H]),
                     .d2d_bytes = PEEK(runtime->copied_bytes[D2D]),
                     .evictions = PEEK(runtime->evictions)};
}
