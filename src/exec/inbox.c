/* Host functions that must run on the thread that submitted them. */
#include "exec/flow.h"
#include "exec/wait.h"

#include <stdlib.h>

static bool is_mine(const struct inbox *inbox) {
  return pthread_equal(inbox->owner, pthread_self());
}

irt_status inbox_of_this_thread(irt_runtime *runtime, struct inbox **inbox) {
  lock_take(&runtime->lock);
  struct inbox *mine = runtime->inboxes;
  while (mine && !is_mine(mine)) mine = mine->next;
  if (!mine && (mine = malloc(sizeof *mine))) {
    *mine = (struct inbox){.owner = pthread_self(), .next = runtime->inboxes};
    runtime->inboxes = mine;
  }
  lock_drop(&runtime->lock);
  *inbox = mine;
  return mine ? IRT_OK : out_of_memory();
}

void inbox_post(struct job *job) {
  irt_runtime *runtime = job->runtime;
  lock_take(&runtime->lock);
  heap_push(&job->call.inbox->jobs, &job->is.item);
  atomic_fetch_add(&runtime->posted, 1);
  lock_drop(&runtime->lock);
  bell_ring(&runtime->bell);
}

bool inbox_run_one(irt_runtime *runtime) {
  if (!atomic_load(&runtime->posted)) return false;
  struct job *job = NULL;
  lock_take(&runtime->lock);
  for (struct inbox *inbox = runtime->inboxes; inbox && !job; inbox = inbox->next)
    if (runtime->closing || is_mine(inbox)) job = job_of_item(heap_pop(&inbox->jobs));
  if (job) atomic_fetch_sub(&runtime->posted, 1);
  lock_drop(&runtime->lock);
  if (job) flow_perform(job, NULL);
  return job != NULL;
}
