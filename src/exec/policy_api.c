/* <iris/policy.h>, over the parts of a runtime that placement uses. */
#include "exec/engine.h"
#include "sched/predict.h"

irt_policy *irt_policy_find(irt_runtime *runtime, const char *name) {
  return policies_find(&runtime->policies, name);
}

void irt_set_default_policy(irt_runtime *runtime, irt_policy *policy) {
  atomic_store(&runtime->policies.usual, policy ? policy : irt_policy_find(runtime, "auto"));
}

irt_status irt_policy_define(irt_runtime *runtime, const char *name, const irt_policy_table *table,
                             void *state) {
  return policies_define(&runtime->policies, name, table, state);
}

irt_task_facts irt_candidate_facts(const irt_candidate *task) {
  const struct job *job = job_of_candidate(task);
  const irt_kernel *kernel = job->is.kernel;
  return (irt_task_facts){.runtime = job->runtime,
                          .number = job_number(job),
                          .name = job->is.head->is.name,
                          .kernel = kernel ? kernel->desc->name : NULL,
                          .range = kernel ? &job->range : NULL,
                          .priority = job->is.item.priority,
                          .arg_count = job->operands.count};
}

size_t irt_missing_bytes(const irt_candidate *task, unsigned device) {
  const struct job *job = job_of_candidate(task);
  const struct machine *machine = &job->runtime->machine;
  return device < machine->count ? predict_missing_bytes(job, &machine->devices[device]) : 0;
}

double irt_predicted_seconds(const irt_candidate *task, unsigned device) {
  const struct job *job = job_of_candidate(task);
  const struct machine *machine = &job->runtime->machine;
  irt_device_set able = job->is.kernel ? job->is.kernel->devices : machine->all;
  if (device >= machine->count || !(able & BIT(device))) return __builtin_inf();
  return predict(machine, job, &machine->devices[device]).seconds;
}

irt_device_load irt_load_of(const irt_runtime *runtime, unsigned index) {
  if (index >= runtime->machine.count) return (irt_device_load){0};
  const struct device *device = &runtime->machine.devices[index];
  size_t used = device_is_host(device) ? 0 : node_used(device->node);
  return (irt_device_load){.queued = device_queued(device),
                           .seconds = device_seconds_until_free(device),
                           .free_memory = device->info.memory - used};
}
