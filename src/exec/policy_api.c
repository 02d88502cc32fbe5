/* <iris/policy.h>, over the parts of a runtime that placement uses. */
#include "exec/policy_api.h"

#include "exec/engine.h"
#include "sched/builtin.h"
#include "sched/predict.h"

irt_policy *irt_policy_find(irt_runtime *runtime, const char *name) {
  return is_inherited(runtime) ? NULL : policies_find(&runtime->policies, name);
}

void irt_set_default_policy(irt_runtime *runtime, irt_policy *policy) {
  atomic_store(&runtime->policies.usual, policy ? policy : irt_policy_find(runtime, "auto"));
}

irt_status irt_policy_define(irt_runtime *runtime, const char *name, const irt_policy_table *table,
                             void *state) {
  TRY(refuse_inherited(runtime));
  return policies_define(&runtime->policies, name, table, state);
}

irt_status irt_policy_block_cycle(irt_runtime *runtime, unsigned rows, unsigned columns,
                                  irt_policy **policy) {
  if (rows < 1 || columns < 1 || rows > IRT_MAX_DEVICES || columns > IRT_MAX_DEVICES)
    return irt_fail(IRT_INVALID, "a grid has 1 to %d rows and columns", IRT_MAX_DEVICES);
  TRY(refuse_inherited(runtime));
  return policies_block_cycle(&runtime->policies, rows, columns, policy);
}

irt_status policy_visit(irt_policy *policy, policy_visitor *visit, void *user) {
  pthread_mutex_lock(&policy->mutex);
  irt_status status = visit(policy->table, policy->state, user);
  pthread_mutex_unlock(&policy->mutex);
  return status;
}

irt_task_facts irt_candidate_facts(const irt_candidate *task) {
  const struct job *job = job_of_candidate(task);
  const struct job *head = job->is.head;
  const irt_kernel *kernel = job->is.kernel;
  return (irt_task_facts){.runtime = job->runtime,
                          .number = job_number(job),
                          .name = head->is.name,
                          .kernel = kernel ? kernel->desc->name : NULL,
                          .range = kernel ? &job->range : NULL,
                          .priority = job->is.item.priority,
                          .arg_count = job->operands.count,
                          .meta = head->is.meta_size ? head->text.items : NULL,
                          .meta_size = head->is.meta_size};
}

static void describe_view(const irt_dmem *view, irt_arg_facts *facts) {
  facts->bytes = view->bytes;
  facts->id = view->buffer->id;
  facts->rank = view->box.rank;
  for (unsigned axis = 0; axis < facts->rank; axis++) {
    facts->first[axis] = view->box.axis[axis].start;
    facts->shape[axis] = box_extent(&view->box, axis);
    facts->tile[axis] = view->tile[axis];
  }
}

void irt_candidate_arg(const irt_candidate *task, size_t index, irt_arg_facts *facts) {
  const struct job *job = job_of_candidate(task);
  struct operand *operand = &job->operands.items[index];
  const irt_param *param = job->is.kernel ? &job->is.kernel->desc->params[index] : NULL;
  irt_param_kind plain = operand->view ? IRT_PARAM_BUFFER : IRT_PARAM_UNSIGNED;
  *facts = (irt_arg_facts){.name = param ? param->name : NULL, .kind = param ? param->kind : plain};
  if (operand->view) {
    unsigned char mode = job->operands.items[operand->first].mode;
    facts->mode = mode ? mode : IRT_READ; /* an empty view is not touched */
    describe_view(operand->view, facts);
  } else {
    facts->bytes = operand->size;
    facts->value = facts->kind == IRT_PARAM_SCRATCH ? NULL : job_scalar(job, operand);
  }
}

irt_device_set irt_predecessor_devices(const irt_candidate *task) {
  return predecessor_devices(job_of_candidate(task));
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

unsigned policy_queued_on(const irt_runtime *runtime, unsigned device) {
  return device_queued(&runtime->machine.devices[device]);
}

irt_device_load irt_load_of(const irt_runtime *runtime, unsigned index) {
  if (index >= runtime->machine.count) return (irt_device_load){0};
  const struct device *device = &runtime->machine.devices[index];
  size_t used = device_is_host(device) ? 0 : node_used(device->node);
  return (irt_device_load){.queued = device_queued(device),
                           .seconds = device_seconds_until_free(device),
                           .free_memory = device->info.memory - used};
}
