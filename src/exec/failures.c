#include "exec/failures.h"

#include <stdio.h>

/* Also drops what has been seen meanwhile. */
static bool is_listed(struct failures *failures, const struct cause *cause) {
  bool listed = false;
  unsigned kept = 0;
  for (unsigned i = 0; i < failures->unseen_count; i++) {
    struct cause *other = failures->unseen[i];
    listed |= other == cause;
    if (PEEK(other->seen))
      cause_release(other);
    else
      failures->unseen[kept++] = other;
  }
  failures->unseen_count = kept;
  return listed;
}

void failures_add(struct failures *failures, struct cause *cause, bool asked_for) {
  lock_take(&failures->lock);
  if (!failures->first) failures->first = cause_retain(cause);
  if (!asked_for && !is_listed(failures, cause) && !PEEK(cause->seen)) {
    if (failures->unseen_count < MAX_UNSEEN)
      failures->unseen[failures->unseen_count++] = cause_retain(cause);
    else
      failures->overflowed = true;
  }
  lock_drop(&failures->lock);
}

void failures_acknowledge(struct failures *failures, uint64_t id) {
  lock_take(&failures->lock);
  for (unsigned i = 0; i < failures->unseen_count; i++)
    if (failures->unseen[i]->id == id) POKE(failures->unseen[i]->seen, true);
  lock_drop(&failures->lock);
}

irt_status failures_raise(struct failures *failures) {
  lock_take(&failures->lock);
  struct cause *first = failures->first;
  failures->first = NULL;
  lock_drop(&failures->lock);
  irt_status status = first ? cause_raise(first) : IRT_OK;
  cause_release(first);
  return status;
}

void failures_flush(struct failures *failures) {
  bool printed = false;
  lock_take(&failures->lock);
  for (unsigned i = 0; i < failures->unseen_count; i++) {
    struct cause *cause = failures->unseen[i];
    if (!PEEK(cause->seen)) {
      fprintf(stderr, "iris: a task failed: %s\n", cause->message);
      printed = true;
    }
    cause_release(cause);
  }
  if (printed && failures->overflowed) fputs("iris: more tasks failed than these\n", stderr);
  cause_release(failures->first);
  failures->first = NULL;
  failures->unseen_count = 0;
  failures->overflowed = false;
  lock_drop(&failures->lock);
}
