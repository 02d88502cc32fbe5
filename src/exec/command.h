/* Checking a command, and making a job of it. */
#ifndef IRT_COMMAND_H
#define IRT_COMMAND_H

#include "exec/engine.h"

/* Fills a new, empty job. After a failure it may hold references still. */
irt_status command_compile(struct job *job, const irt_command *command);

/* Appends an operand, for which there is room. */
irt_status command_add_view(struct job *job, irt_dmem *view, irt_mode mode);

/* Narrows `devices` to those that can run the job, or says why there is none. */
irt_status command_narrow(const struct job *job, irt_device_set *devices);

#endif
