/* Doing what a bound job says: here on the host, or by enqueuing it in a stream. */
#ifndef IRT_PERFORM_H
#define IRT_PERFORM_H

#include "exec/engine.h"

irt_status perform_on_host(struct job *job);
irt_status perform_in_stream(struct job *job, const irt_backend *backend, void *stream);

/* Fills `args` with one for each operand. */
void launch_args(const struct job *job, irt_launch_arg *args);

/* The replicas that a transfer or a copy moves data between. False for other jobs. */
bool copy_ends(const struct job *job, struct replica **to, struct replica **from);

size_t copied_bytes(const struct job *job);

/* Pins the host's side of an accelerator's copy, if it has one. True if it stays unpinned: a driver
 * may then block in the call, or read the host's bytes at once, so the copy's predecessors must
 * have finished. */
bool prepare_host_end(const struct job *job);

/* Round any call to the user's code. The first returns what the second takes. */
bool enter_host_function(void);
void leave_host_function(bool was_inside);

/* Fails if this thread is inside a host function. `action` completes "cannot ...". */
irt_status refuse_in_host_function(const char *action);

#endif
