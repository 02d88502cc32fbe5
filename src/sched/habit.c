#include "sched/habit.h"

#include <math.h>

/* A stay of so few uses was a waste, and one of so many wipes the record. */
enum { SHORT_STAY = 2, LONG_STAY = 64, MOST_BOUNCES = 12 };

/* Pulls cannot be seen while the view is on the host, so there they are slowly forgotten. */
static const float PULL_WEIGHT = 0.25F;
static const float PULL_FADING = 0.998F;

/* Whoever has rented this long should buy. Each unfinished task holds a reference, so those tell of
 * uses to come. Every move that was undone at once halves the trust in both. */
double habit_expected_uses(const irt_dmem *view) {
  unsigned uses = (unsigned)max_size(PEEK(view->habit.stay), PEEK(view->refs) - 1);
  return fmax(1, uses >> PEEK(view->habit.bounces));
}

static void end_stay(struct habit *habit) {
  unsigned stay = PEEK(habit->stay);
  unsigned bounces = PEEK(habit->bounces);
  if (stay <= SHORT_STAY && bounces < MOST_BOUNCES) POKE(habit->bounces, bounces + 1);
  if (stay >= LONG_STAY) POKE(habit->bounces, bounces / 2);
  POKE(habit->stay, 0);
}

void habit_look(const struct machine *machine, irt_dmem *view) {
  struct habit *habit = &view->habit;
  unsigned place = PEEK(habit->place);
  const struct device *device = place ? &machine->devices[place - 1] : NULL;
  if (!device || device_queued(device)) return; /* the data may not have got there yet */
  if (coherence_missing_bytes(view, device->node)) {
    end_stay(habit);
  } else if (!device_is_host(device) && PEEK(habit->written)) {
    float pulled = coherence_missing_bytes(view, machine->host->node) ? 0 : 1;
    float rate = PEEK(habit->pull_rate);
    POKE(habit->pull_rate, rate + (pulled - rate) * PULL_WEIGHT);
  }
}

void habit_note(irt_dmem *view, irt_mode mode, const struct device *device) {
  struct habit *habit = &view->habit;
  unsigned place = PEEK(habit->place);
  if (place && place != device->index + 1) end_stay(habit);
  POKE(habit->place, device->index + 1);
  POKE(habit->stay, PEEK(habit->stay) + 1);
  POKE(habit->written, (mode & IRT_WRITE) != 0);
  float rate = PEEK(habit->pull_rate) * PULL_FADING;
  POKE(habit->pull_rate, rate < 0.01F ? 0 : rate);
}
