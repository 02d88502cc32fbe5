/* Why something failed. One cause is shared by all the tasks and data that the failure reaches. */
#ifndef IRT_CAUSE_H
#define IRT_CAUSE_H

#include "base/base.h"

#include <stdatomic.h>

struct cause {
  atomic_uint refs;
  irt_status status;
  const char *message;
  uint64_t id;
  uint64_t cancelled_task; /* its number, if that is the cause */
  atomic_bool seen;        /* the user has been told */
};

/* Made of irt_last_error. Never NULL: without memory, the cause is the lack of it. */
struct cause *cause_capture(irt_status status);

/* Both accept NULL. */
struct cause *cause_retain(struct cause *cause);
void cause_release(struct cause *cause);

/* Hands the cause to the user, as the result of the current call. */
irt_status cause_raise(struct cause *cause);

#endif
