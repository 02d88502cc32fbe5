#include "base/bell.h"

#include <limits.h>
#include <linux/futex.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

void bell_wait(struct bell *bell, unsigned heard, double seconds) {
  struct timespec limit = {.tv_sec = (time_t)seconds};
  limit.tv_nsec = (long)((seconds - (double)limit.tv_sec) * 1e9);
  atomic_fetch_add(&bell->sleepers, 1);
  syscall(SYS_futex, &bell->rings, FUTEX_WAIT_PRIVATE, heard, seconds > 0 ? &limit : NULL, NULL, 0);
  atomic_fetch_sub(&bell->sleepers, 1);
}

void bell_ring(struct bell *bell) {
  atomic_fetch_add(&bell->rings, 1);
  if (atomic_load(&bell->sleepers))
    syscall(SYS_futex, &bell->rings, FUTEX_WAKE_PRIVATE, INT_MAX, NULL, NULL, 0);
}
