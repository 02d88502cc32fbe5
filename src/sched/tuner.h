/* Finds the fastest work-group size for one kernel on one piece of hardware, range by range, from
 * the launches that the program makes anyway. */
#ifndef IRT_TUNER_H
#define IRT_TUNER_H

#include "base/blob.h"
#include "task/job.h"

struct tuner;

/* NULL if memory is short. `stored` is what tuner_store made in an earlier run, or empty. Free the
 * result with free. */
struct tuner *tuner_new(const blob *stored);

/* Appends the sizes that are settled, unless none is new. */
void tuner_store(struct tuner *tuner, blob *stored);

/* Sets the job's group. If that is a trial, the job is timed, and tuner_learn must hear of its end.
 */
void tuner_choose(struct tuner *tuner, struct job *job);
void tuner_learn(struct tuner *tuner, const struct job *job);

/* For a group that the device refused: sets another. False if there is none. */
bool tuner_choose_again(struct tuner *tuner, struct job *job);

#endif
