/* Makes sure that no task fails unnoticed. */
#ifndef IRT_FAILURES_H
#define IRT_FAILURES_H

#include "base/cause.h"
#include "base/lock.h"

enum { MAX_UNSEEN = 16 };

/* `lock` is a leaf. */
struct failures {
  struct lock lock;
  struct cause *first; /* since the last synchronize */
  struct cause *unseen[MAX_UNSEEN];
  unsigned unseen_count;
  bool overflowed;
};

/* What the user `asked_for` is raised like any failure, but is no news at exit. */
void failures_add(struct failures *failures, struct cause *cause, bool asked_for);
void failures_acknowledge(struct failures *failures, uint64_t id);

/* Raises the first failure since the last call, if any. */
irt_status failures_raise(struct failures *failures);

/* Prints what nobody saw, and forgets everything. */
void failures_flush(struct failures *failures);

#endif
