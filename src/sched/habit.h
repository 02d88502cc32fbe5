/* What `auto` remembers of each view, to tell a move that will pay for itself from one that will
 * only be undone. Threads that race here spoil a guess, and nothing else. */
#ifndef IRT_HABIT_H
#define IRT_HABIT_H

#include "sched/machine.h"

/* The share of uses after which the host has asked for the data. */
static inline double habit_pull_rate(const irt_dmem *view) { return PEEK(view->habit.pull_rate); }

/* At least 1: how many tasks would find the view where it is moved to now. */
double habit_expected_uses(const irt_dmem *view);

/* Before a choice, sees what others have done with the view. After it, notes the choice. */
void habit_look(const struct machine *machine, irt_dmem *view);
void habit_note(irt_dmem *view, irt_mode mode, const struct device *device);

#endif
