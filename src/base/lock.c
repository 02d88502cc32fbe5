#include "base/lock.h"

#include <sched.h>
#include <time.h>

enum { SPINS = 128, YIELDS = 256 };

/* The holder may have lost its core, or be inside a slow driver call, so patience has stages. */
static void back_off(unsigned attempt) {
  if (attempt < SPINS)
    cpu_relax();
  else if (attempt < SPINS + YIELDS)
    sched_yield();
  else
    nanosleep(&(struct timespec){.tv_nsec = 20000}, NULL);
}

void lock_contended(struct lock *lock) {
  for (unsigned attempt = 0; PEEK(lock->held) || !lock_try(lock); attempt++) back_off(attempt);
}

void lock_take_patiently(struct lock *lock) {
  enum { PAUSES = 24 };
  for (unsigned attempt = 0; PEEK(lock->held) || !lock_try(lock); attempt++)
    for (unsigned i = 0; i < (attempt < SPINS ? PAUSES : 1); i++) back_off(attempt);
}
