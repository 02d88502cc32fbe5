#include "memory/fragment.h"

#include "memory/doubts.h"

#include <stdlib.h>
#include <string.h>

static irt_status fragment_copy(void *to_cell, const void *from_cell) {
  struct fragment *to = to_cell;
  const struct fragment *from = from_cell;
  TRY(ARRAY_RESERVE(to->holders, from->holders.count));
  for (unsigned i = 0; i < from->holders.count; i++)
    ARRAY_APPEND(to->holders) = from->holders.items[i];
  to->written = from->written;
  to->writer = from->writer;
  to->poison = cause_retain(from->poison);
  return IRT_OK;
}

static bool fragments_alike(const void *a_cell, const void *b_cell) {
  const struct fragment *a = a_cell;
  const struct fragment *b = b_cell;
  if (a->poison != b->poison || a->written != b->written || a->writer != b->writer ||
      a->holders.count != b->holders.count)
    return false;
  for (unsigned i = 0; i < a->holders.count; i++) {
    const struct holder *x = &a->holders.items[i];
    const struct holder *y = &b->holders.items[i];
    if (x->replica != y->replica || !ticket_alike(x->ready, y->ready)) return false;
  }
  return true;
}

/* Replicas count elements, not fragments, so cutting and merging leave them alone. */
static void fragment_destroy(void *cell) {
  struct fragment *fragment = cell;
  free(fragment->holders.items);
  cause_release(fragment->poison);
}

const struct cell_type fragment_type = {sizeof(struct fragment), fragment_copy, fragments_alike,
                                        fragment_destroy};

struct holder *fragment_holder(struct fragment *fragment, const struct replica *replica) {
  for (unsigned i = 0; i < fragment->holders.count; i++)
    if (fragment->holders.items[i].replica == replica) return &fragment->holders.items[i];
  return NULL;
}

void fragment_add(struct fragment *fragment, size_t volume, struct holder holder) {
  POKE(holder.replica->buffer->rests, false);
  if (!holder.replica->current) replica_retain(holder.replica);
  holder.replica->current += volume;
  ARRAY_APPEND(fragment->holders) = holder;
}

static void drop_holder(struct fragment *fragment, size_t volume, struct holder *holder) {
  struct replica *replica = holder->replica;
  struct holder *end = &fragment->holders.items[--fragment->holders.count];
  memmove(holder, holder + 1, (size_t)(end - holder) * sizeof *holder);
  POKE(replica->settled, false);
  POKE(replica->buffer->rests, false);
  replica->current -= volume;
  if (!replica->current) replica_release(replica);
}

void fragment_remove(struct fragment *fragment, size_t volume, struct holder *holder) {
  doubts_abandon(holder->replica);
  drop_holder(fragment, volume, holder);
}

void fragment_keep_only(struct fragment *fragment, size_t volume, const struct replica *kept) {
  for (unsigned i = fragment->holders.count; i-- > 0;)
    if (fragment->holders.items[i].replica != kept)
      drop_holder(fragment, volume, &fragment->holders.items[i]);
}

void fragment_set_poison(struct fragment *fragment, size_t volume, struct buffer *buffer,
                         struct cause *cause) {
  POKE(buffer->rests, false);
  if (fragment->poison) buffer->poisoned -= volume;
  if (cause) buffer->poisoned += volume;
  cause_retain(cause);
  cause_release(fragment->poison);
  fragment->poison = cause;
}
