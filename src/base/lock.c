#include "base/lock.h"

#include <sched.h>
#include <time.h>

enum { SPINS = 128, YIELDS = 256, PATIENT_PAUSES = 24 };

/* The holder may have lost its core, or be inside a slow driver call, so patience has stages. */
static void back_off(unsigned attempt) {
  if (attempt < SPINS)
    cpu_relax();
  else if (attempt < SPINS + YIELDS)
    sched_yield();
  else
    nanosleep(&(struct timespec){.tv_nsec = 20000}, NULL);
}

static void spin_for(struct lock *lock, unsigned pauses) {
  for (unsigned attempt = 0; PEEK(lock->held) || !lock_try(lock); attempt++)
    for (unsigned i = 0; i < (attempt < SPINS ? pauses : 1); i++) back_off(attempt);
}

void lock_contended(struct lock *lock) { spin_for(lock, 1); }

void lock_take_patiently(struct lock *lock) { spin_for(lock, PATIENT_PAUSES); }
