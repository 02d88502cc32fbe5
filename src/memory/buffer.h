/* The data behind a DMEM, and the views of it that users hold. */
#ifndef IRT_BUFFER_H
#define IRT_BUFFER_H

#include "base/fork.h"
#include "base/warm.h"
#include "memory/regions.h"
#include "memory/replica.h"

#define NEVER_USED UINT64_MAX

/* All the buffers of one runtime. `lock` is a leaf. */
struct store {
  struct node host;
  const struct cell_type *order_cells;
  void (*drop_reductions)(struct buffer *buffer); /* of one that nobody can read any more */
  struct lock lock;
  struct link buffers;
  uint64_t created;
  void *borrowed; /* a tsearch tree of the buffers whose memory is borrowed, by address */
  unsigned fork_depth;
};

/* Views and transfers hold references. Two partitions describe the buffer at two times: `order` as
 * of the latest submission, and `state` as of the latest job that was bound to memory.
 *
 * The atomic fields are written under state_lock, and may be read without it.
 *
 * Lock order: order_lock (of several buffers, by address), state_lock, then a job's or a node's. */
struct buffer {
  struct lock order_lock;
  bool freed;
  struct regions order; /* task/order.c */
  struct store *store;
  _Atomic(struct reduction *) reductions; /* exec/reduction.c, under its own mutex */
  struct regions turns;                   /* task/order.c; empty until a commuting update comes */

  /* The whole array in host memory; NULL until something needs it. */
  _Atomic(struct replica *) home;
  /* See coherence_resting_home. Any change to `state` ends it. */
  atomic_bool rests;
  _Atomic irt_device_set resting_writer;

  struct lock state_lock;
  struct regions state;    /* memory/coherence.c */
  _Atomic size_t poisoned; /* elements */
  _Atomic(struct cause *)
      ruined; /* poisons everything for good, if a failure could not be recorded */
  struct link views;
  struct link borrowers; /* memory/borrow.c */

  atomic_uint refs;
  uint64_t id;
  _Atomic size_t tile_extents[IRT_MAX_RANK]; /* of the latest view that was not at the edge */
  struct link link;
  char *borrowed;
  struct distribution *distribution; /* cluster/: its data is in other buffers, and this is freed */
  size_t element_size, bytes;
  unsigned char initial[IRT_MAX_ELEMENT];
  struct box whole;
};

/* For sched/habit.h. */
struct habit {
  atomic_uint place; /* 1 + the index of the device that it was last sent to */
  atomic_uint stay, bounces;
  atomic_bool written;
  _Atomic float pull_rate;
};

/* The user's handle and each job that names it hold references. */
struct irt_dmem {
  atomic_uint refs;
  struct buffer *buffer;
  size_t bytes;
  bool whole;
  bool dense; /* the host uses it in place: it is one run of the home */
  struct link link;
  struct habit habit;
  struct box box;
  size_t tile[IRT_MAX_RANK]; /* for policies */
};

void store_init(struct store *store, size_t host_memory, const struct cell_type *order_cells);

/* Nothing of an inherited store may be locked or freed: that is for the parent to do. */
static inline bool store_is_inherited(const struct store *store) {
  return fork_depth && store->fork_depth != fork_depth;
}

irt_status store_refuse_inherited(const struct store *store);

/* Destroys what users did not release. No job may be left. */
void store_destroy(struct store *store);

/* A new reference to a buffer that still borrows memory, or NULL. */
struct buffer *store_any_borrower(struct store *store);

irt_status buffer_create(struct store *store, const irt_dmem_desc *desc, irt_dmem **whole);
irt_status buffer_view(struct buffer *buffer, const struct box *box, irt_dmem **view);
void buffer_release(struct buffer *buffer);

/* Lets go of all the memory, and of a claim on borrowed addresses. */
void buffer_vacate(struct buffer *buffer);

/* For a view that is about to be ordered. */
static inline void view_warm(const irt_dmem *view) {
  warm_to_write(view);
  warm_to_read(&view->box);
  warm_to_write(view->buffer);
  warm_to_read(&view->buffer->reductions);
  warm_to_read(&view->buffer->rests);
}

static inline irt_dmem *view_retain(irt_dmem *view) {
  ref_take(&view->refs);
  return view;
}

#endif
