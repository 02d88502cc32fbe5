/* Reductions. A task that reduces into a view is given one of a few private arrays in its place,
 * which it updates as a commuting access. The view's next other use submits the tasks that combine
 * those arrays into it. */
#ifndef IRT_REDUCTION_H
#define IRT_REDUCTION_H

#include "exec/engine.h"

/* Whether a task, its jobs linked by `next`, reduces or touches a buffer that is being reduced. */
static inline bool reductions_concern(const struct job *head) {
  for (const struct job *job = head; job; job = job->next)
    EACH_ACCESS (access, job)
      if (access->reduction || access->view->buffer->reductions) return true;
  return false;
}

/* Closes the reductions in the task's way, and swaps the views that it reduces into. The caller
 * holds the reduction mutex until the task is ordered. */
irt_status reductions_apply(struct job *head);

/* Closes those that overlap `box`. */
irt_status reductions_close(struct buffer *buffer, const struct box *box);

/* Lets go of a buffer's reductions without combining them. */
void reductions_drop(struct buffer *buffer);

/* For a runtime that is about to free every buffer and kernel. */
void reductions_forget_all(irt_runtime *runtime);

#endif
