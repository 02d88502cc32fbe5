#include "memory/evict.h"

static bool try_hold(struct replica *replica, struct buffer **buffer) {
  if (PEEK(replica->refs) != 1 || atomic_exchange(&replica->recent, false)) return false;
  if (!ref_take_if_alive(&replica->buffer->refs)) return false;
  *buffer = replica->buffer;
  return ref_take_if_alive(&replica->refs);
}

/* Moves the clock's hand by one replica. The caller releases whichever references it gets. */
static struct replica *advance_hand(struct node *node, struct buffer **buffer) {
  struct replica *victim = NULL;
  lock_take(&node->lock);
  if (!list_empty(&node->replicas)) {
    struct replica *oldest = CONTAINER_OF(node->replicas.next, struct replica, link);
    list_remove(&oldest->link);
    list_append(&node->replicas, &oldest->link);
    if (try_hold(oldest, buffer)) victim = oldest;
  }
  lock_drop(&node->lock);
  return victim;
}

/* What is being written back should be the first to go next time. */
static void put_first(struct replica *replica) {
  struct node *node = replica->node;
  lock_take(&node->lock);
  list_remove(&replica->link);
  list_append(node->replicas.next, &replica->link);
  lock_drop(&node->lock);
}

irt_status evict(struct node *node, size_t bytes, struct planner *planner, unsigned *dropped) {
  lock_take(&node->lock);
  size_t steps = 2 * node->replica_count; /* the first round may only take away second chances */
  lock_drop(&node->lock);
  irt_status status = IRT_OK;
  *dropped = 0;
  for (size_t covered = 0; steps > 0 && covered < bytes && status == IRT_OK; steps--) {
    struct buffer *buffer = NULL;
    struct replica *victim = advance_hand(node, &buffer);
    if (victim) {
      bool forgotten = false;
      status = coherence_evict(victim, planner, &forgotten);
      *dropped += forgotten;
      covered += victim->block->bytes;
      if (!forgotten && covered >= bytes) put_first(victim);
      replica_release(victim);
    }
    if (buffer) buffer_release(buffer);
  }
  return status;
}
