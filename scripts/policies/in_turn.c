/* A policy in C, which gives tasks to the offered devices in turn.
 *
 *   cc -shared -fPIC -Isrc/include scripts/policies/in_turn.c -o in_turn.so
 *   IRIS_POLICY=./in_turn.so lua program.lua
 */
#include <iris/policy.h>

#include <stdlib.h>
#include <string.h>

static const char STATE_TYPE[] = "in_turn 1";

struct turns {
  unsigned next; /* the device to try first */
};

static irt_status choose(void *state, const irt_candidate *task, irt_device_set offered,
                         irt_device_set *chosen) {
  struct turns *turns = state;
  (void)task;
  do {
    *chosen = offered & (irt_device_set)1 << turns->next;
    turns->next = (turns->next + 1) % IRT_MAX_DEVICES;
  } while (!*chosen);
  return IRT_OK;
}

/* After a rebuild it goes on where it was. */
static irt_status start(void *state, const irt_policy_table *old, void *old_state) {
  if (old && old->state_type && strcmp(old->state_type, STATE_TYPE) == 0)
    memcpy(state, old_state, sizeof(struct turns));
  return IRT_OK;
}

irt_status irt_policy_entry(irt_runtime *runtime, const irt_policy_table **table, void **state) {
  static const irt_policy_table in_turn = {.version = IRT_POLICY_VERSION,
                                           .select = choose,
                                           .start = start,
                                           .destroy = free,
                                           .state_type = STATE_TYPE};
  (void)runtime;
  *table = &in_turn;
  *state = calloc(1, sizeof(struct turns));
  return *state ? IRT_OK : irt_fail(IRT_NO_MEMORY, "in_turn has no memory for its state");
}
