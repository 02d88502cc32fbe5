/* How the users' threads wait. A waiter runs its inbox, helps the host and polls accelerators, and
 * sleeps only when none of that has anything for it. */
#ifndef IRT_WAIT_H
#define IRT_WAIT_H

#include "exec/engine.h"

/* Each fails with IRT_DEADLOCK if a lease that this thread holds is in the way. The caller holds a
 * reference to the job. */
irt_status wait_until_finished(struct ticket job);
irt_status wait_until_started(struct ticket job);
irt_status wait_for_all(irt_runtime *runtime);

/* Holds a submitter back while the window is full, unless it holds a lease. */
void wait_for_room_in_window(irt_runtime *runtime);

/* ---- exec/inbox.c ---- */

irt_status inbox_of_this_thread(irt_runtime *runtime, struct inbox **inbox);
void inbox_post(struct job *job);

/* Runs one of this thread's jobs, if it has any. */
bool inbox_run_one(irt_runtime *runtime);

/* ---- exec/deadlock.c ---- */

bool holds_a_lease(irt_runtime *runtime);

/* Fails if `job`, or with NULL any task or chore, waits for a lease that this thread holds. */
irt_status refuse_deadlock(irt_runtime *runtime, const struct job *job);

#endif
