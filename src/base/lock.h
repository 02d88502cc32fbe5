/* A one-byte lock for short critical sections. Zero is unlocked. */
#ifndef IRT_LOCK_H
#define IRT_LOCK_H

#include <stdatomic.h>
#include <stdbool.h>

struct lock {
  atomic_bool held;
};

void lock_contended(struct lock *lock);

/* Looks at the lock seldom, so that others get it sooner. */
void lock_take_patiently(struct lock *lock);

static inline void cpu_relax(void) {
#if defined(__x86_64__) || defined(__i386__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  __asm__ volatile("yield");
#endif
}

static inline bool lock_try(struct lock *lock) {
  return !atomic_exchange_explicit(&lock->held, true, memory_order_acquire);
}

static inline void lock_take(struct lock *lock) {
  if (!lock_try(lock)) lock_contended(lock);
}

static inline void lock_drop(struct lock *lock) {
  atomic_store_explicit(&lock->held, false, memory_order_release);
}

/* For values that steer a choice and guard no other memory. */
#define PEEK(atomic) atomic_load_explicit(&(atomic), memory_order_relaxed)
#define POKE(atomic, value) atomic_store_explicit(&(atomic), (value), memory_order_relaxed)
#define TALLY(atomic, amount) atomic_fetch_add_explicit(&(atomic), (amount), memory_order_relaxed)

static inline void ref_take(atomic_uint *refs) { TALLY(*refs, 1); }

/* True for the last reference. */
static inline bool ref_drop(atomic_uint *refs) {
  return atomic_fetch_sub_explicit(refs, 1, memory_order_acq_rel) == 1;
}

/* For an object found in a list, which may be on its way out. */
static inline bool ref_take_if_alive(atomic_uint *refs) {
  unsigned seen = PEEK(*refs);
  while (seen && !atomic_compare_exchange_weak(refs, &seen, seen + 1)) cpu_relax();
  return seen != 0;
}

#endif
