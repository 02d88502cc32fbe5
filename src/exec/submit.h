/* Bringing jobs into the order of all others. */
#ifndef IRT_SUBMIT_H
#define IRT_SUBMIT_H

#include "exec/engine.h"

/* Submits a job that stands for no task, with one access. The caller gets a reference to it. */
irt_status submit_access(irt_runtime *runtime, enum job_kind kind, irt_dmem *view, irt_mode mode,
                         struct ticket *submitted);

/* For a task that closes a reduction: it never waits, and closes no other. */
irt_status submit_combination(irt_runtime *runtime, const irt_task_desc *desc);

static inline irt_runtime *runtime_of(const struct buffer *buffer) {
  return CONTAINER_OF(buffer->store, irt_runtime, store);
}

/* Frees a buffer's data in order with tasks; see irt_dmem_free. */
irt_status free_buffer(struct buffer *buffer);

#endif
