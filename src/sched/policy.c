#include "sched/policy.h"

#include "sched/builtin.h"

#include <stdlib.h>
#include <string.h>

/* ---- The registry ---- */

static irt_policy *policy_new(const char *name) {
  size_t size = strlen(name) + 1;
  irt_policy *policy = calloc(1, sizeof *policy + size);
  if (!policy) return NULL;
  memcpy(policy->name, name, size);
  pthread_mutex_init(&policy->mutex, NULL);
  return policy;
}

static void discard(const irt_policy_table *table, void *state) {
  if (table && table->destroy) table->destroy(state);
}

static void policy_destroy(irt_policy *policy) {
  discard(policy->table, policy->state);
  pthread_mutex_destroy(&policy->mutex);
  free(policy);
}

static void enrol(struct policies *policies, irt_policy *policy) {
  policy->next = policies->first;
  policies->first = policy;
}

static irt_policy *find_locked(const struct policies *policies, const char *name) {
  irt_policy *policy = policies->first;
  while (policy && strcmp(policy->name, name) != 0) policy = policy->next;
  return policy;
}

irt_status policies_init(struct policies *policies) {
  pthread_mutex_init(&policies->mutex, NULL);
  for (const struct builtin *builtin = builtin_policies; builtin->name; builtin++) {
    irt_policy *policy = policy_new(builtin->name);
    if (!policy) return out_of_memory();
    policy->builtin = builtin->select;
    enrol(policies, policy);
  }
  policies->usual = find_locked(policies, "auto");
  policies->for_data = policy_new("");
  if (!policies->for_data) return out_of_memory();
  policies->for_data->builtin = select_holder;
  return IRT_OK;
}

void policies_destroy(struct policies *policies) {
  for (irt_policy *policy = policies->first, *next; policy; policy = next) {
    next = policy->next;
    policy_destroy(policy);
  }
  if (policies->for_data) policy_destroy(policies->for_data);
  pthread_mutex_destroy(&policies->mutex);
}

irt_policy *policies_find(struct policies *policies, const char *name) {
  pthread_mutex_lock(&policies->mutex);
  irt_policy *policy = find_locked(policies, name);
  pthread_mutex_unlock(&policies->mutex);
  return policy;
}

/* ---- Defining and replacing ---- */

static irt_status take_over(irt_policy *policy, const irt_policy_table *table, void *state) {
  pthread_mutex_lock(&policy->mutex);
  irt_status status = table->start ? table->start(state, policy->table, policy->state) : IRT_OK;
  if (status == IRT_OK) {
    discard(policy->table, policy->state);
    policy->table = table;
    policy->state = state;
    POKE(policy->wants_times, table->done != NULL);
    POKE(policy->builtin, NULL);
  }
  pthread_mutex_unlock(&policy->mutex);
  return status;
}

static irt_status define_locked(struct policies *policies, const char *name,
                                const irt_policy_table *table, void *state) {
  if (!table->select) return irt_fail(IRT_INVALID, "policy '%s' has no select function", name);
  irt_policy *policy = find_locked(policies, name);
  if (policy) return take_over(policy, table, state);
  policy = policy_new(name);
  if (!policy) return out_of_memory();
  irt_status status = take_over(policy, table, state);
  if (status == IRT_OK)
    enrol(policies, policy);
  else
    policy_destroy(policy);
  return status;
}

irt_status policies_define(struct policies *policies, const char *name,
                           const irt_policy_table *table, void *state) {
  if (table->version != IRT_POLICY_VERSION)
    return irt_fail(IRT_INVALID, "policy '%s' is for version %u of policy.h, and this is %d", name,
                    table->version, IRT_POLICY_VERSION);
  pthread_mutex_lock(&policies->mutex);
  irt_status status = define_locked(policies, name, table, state);
  pthread_mutex_unlock(&policies->mutex);
  if (status != IRT_OK) discard(table, state);
  return status;
}

/* ---- Calling ---- */

static irt_status blame(const irt_policy *policy, irt_status status) {
  if (status == IRT_OK) return IRT_OK;
  return irt_fail(IRT_POLICY_FAILED, "policy '%s': %s", policy->name, irt_last_error());
}

static irt_status check_choice(const struct machine *machine, irt_device_set offered,
                               irt_device_set chosen) {
  if (!chosen) return irt_fail(IRT_POLICY_FAILED, "it chose no device");
  irt_device_set strays = chosen & ~offered;
  if (!strays) return IRT_OK;
  unsigned index = take_lowest(&strays);
  return irt_fail(IRT_POLICY_FAILED, "it chose %s, which was not offered",
                  index < machine->count ? machine->devices[index].name : "an unknown device");
}

irt_status policy_select(irt_policy *policy, struct machine *machine, const struct job *job,
                         irt_device_set offered, irt_device_set *chosen) {
  builtin_select *builtin = PEEK(policy->builtin);
  if (builtin) {
    *chosen = offered & (offered - 1) ? builtin(machine, policy, job, offered) : offered;
    return IRT_OK;
  }
  *chosen = 0;
  pthread_mutex_lock(&policy->mutex);
  irt_status status =
      policy->table->select(policy->state, (const irt_candidate *)job, offered, chosen);
  pthread_mutex_unlock(&policy->mutex);
  return blame(policy, status == IRT_OK ? check_choice(machine, offered, *chosen) : status);
}

irt_status policy_done(irt_policy *policy, const struct job *job) {
  irt_status status = IRT_OK;
  pthread_mutex_lock(&policy->mutex);
  if (policy->table->done)
    status = policy->table->done(policy->state, (const irt_candidate *)job, job->is.device->index,
                                 job->is.seconds);
  pthread_mutex_unlock(&policy->mutex);
  return blame(policy, status);
}
