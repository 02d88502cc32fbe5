/* Storage on one node for one box of a buffer, in row-major order. Which of its parts are current
 * is for coherence.h to say. */
#ifndef IRT_REPLICA_H
#define IRT_REPLICA_H

#include "base/array.h"
#include "memory/box.h"
#include "memory/node.h"

struct buffer;

/* Each job that uses a replica holds a reference, and the buffer holds one while any part of it is
 * current. So a replica goes as soon as it is stale and idle. */
struct replica {
  atomic_uint refs;
  struct node *node;
  struct buffer *buffer;
  void *data;
  struct block *block;    /* NULL for a buffer's home, which is never evicted */
  struct replica *lender; /* see borrow.h */
  bool borrowed;
  size_t element_size, volume;

  /* Under the buffer's state lock. */
  size_t current;      /* elements */
  atomic_bool settled; /* all is current, and nothing is still on its way in */
  bool lists_doubts;   /* see doubts.h */
  ARRAY_OF(struct box) doubts;

  _Atomic uint64_t last_use; /* the number of the latest task that was bound to it */
  struct link link;          /* in the node's list, or the buffer's borrowers, under its lock */

  struct lock pin_lock;
  size_t bytes_copied; /* while not pinned */
  bool pin_tried;
  struct node *pinned_by;

  struct box box;
};

/* One with no storage yet, or NULL. */
struct replica *replica_new(struct node *node, struct buffer *buffer, const struct box *box,
                            size_t element_size);

/* A NULL `borrowed` allocates. */
irt_status replica_create_home(struct node *host, struct buffer *buffer, const struct box *box,
                               size_t element_size, void *borrowed, struct replica **replica);
irt_status replica_create(struct node *node, struct buffer *buffer, const struct box *box,
                          size_t element_size, struct replica **replica);

static inline struct replica *replica_retain(struct replica *replica) {
  ref_take(&replica->refs);
  return replica;
}

/* Accepts NULL. */
void replica_release(struct replica *replica);

static inline size_t replica_bytes(const struct replica *replica) {
  return replica->volume * replica->element_size;
}

/* Bytes before the first element of `box`. */
static inline size_t replica_offset(const struct replica *replica, const struct box *box) {
  return box_offset_in(&replica->box, box) * replica->element_size;
}

/* Whether a kernel can be given `box` as a dense array inside this replica. */
bool replica_serves(const struct replica *replica, const struct box *box);

/* Prepares a host replica for a copy of `bytes` by `device`. True if it is pinned for that. */
bool replica_pin(struct replica *replica, struct node *device, size_t bytes);

#endif
