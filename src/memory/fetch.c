#include "memory/fetch.h"

#include <string.h>

/* Sliding windows would otherwise make every fragment's list grow with the window. */
enum { MAX_HOLDERS_PER_NODE = 16 };

/* Nearest first. */
enum distance { SAME_NODE, PEER, ONE_HOP, THROUGH_HOST, UNREACHABLE };

irt_status ensure_home(struct buffer *buffer) {
  if (buffer->home) return IRT_OK;
  struct replica *home;
  TRY(replica_create_home(&buffer->store->host, buffer, &buffer->whole, buffer->element_size,
                          buffer->borrowed, &home));
  buffer->home = home;
  return IRT_OK;
}

irt_status refuse_read(struct planner *planner, struct cause *cause) {
  if (!planner->poison) planner->poison = cause_retain(cause);
  return cause->status;
}

static enum distance distance(struct node *to, struct node *from) {
  if (node_lost(from)) return UNREACHABLE;
  if (to == from) return SAME_NODE;
  if (node_is_host(to) || node_is_host(from)) return ONE_HOP;
  return node_reaches(to, from) ? PEER : THROUGH_HOST;
}

/* Of equally near holders, the oldest is the likeliest to have the data already. On the same node
 * that matters little, and the newest is the likeliest to have the neighbouring fragments too. */
static enum distance nearest(const struct fragment *fragment, struct node *to,
                             struct holder *source) {
  enum distance best = UNREACHABLE;
  *source = fragment->holders.items[0];
  for (unsigned i = 0; i < fragment->holders.count; i++) {
    enum distance here = distance(to, fragment->holders.items[i].replica->node);
    if (here >= best && here != SAME_NODE) continue;
    best = here;
    *source = fragment->holders.items[i];
  }
  return best;
}

static void thin_out(struct fragment *fragment, size_t volume, const struct node *node) {
  struct holder *oldest = NULL;
  unsigned count = 0;
  for (unsigned i = 0; i < fragment->holders.count; i++) {
    struct holder *holder = &fragment->holders.items[i];
    if (holder->replica->node != node || !holder->replica->block || ticket_pending(holder->ready))
      continue;
    if (!count++) oldest = holder;
  }
  if (count >= MAX_HOLDERS_PER_NODE) fragment_remove(fragment, volume, oldest);
}

static irt_status add_copy(struct fragment *fragment, const struct region_cursor *cursor,
                           struct replica *target, struct holder source, struct planner *planner) {
  struct transfer transfer = {.to = target, .from = source.replica};
  struct holder holder = {.replica = target};
  cursor_part(cursor, &transfer.box);
  TRY(ARRAY_RESERVE(fragment->holders, 1));
  TRY(planner->transfer(planner, &transfer, source.ready, &holder.ready));
  size_t volume = box_volume(&transfer.box);
  fragment_add(fragment, volume, holder);
  thin_out(fragment, volume, target->node);
  return IRT_OK;
}

static irt_status fetch_through_host(struct fragment *fragment, const struct region_cursor *cursor,
                                     struct replica *target, struct planner *planner) {
  struct buffer *buffer = target->buffer;
  TRY(ensure_home(buffer));
  if (!fragment_holder(fragment, buffer->home)) TRY(fetch(fragment, cursor, buffer->home, planner));
  return add_copy(fragment, cursor, target, *fragment_holder(fragment, buffer->home), planner);
}

static bool starts_as_zeros(const struct buffer *buffer) {
  static const unsigned char zeros[IRT_MAX_ELEMENT];
  return memcmp(buffer->initial, zeros, sizeof zeros) == 0;
}

static irt_status fetch_initial(struct fragment *fragment, const struct region_cursor *cursor,
                                struct replica *target, struct planner *planner) {
  struct box part;
  cursor_part(cursor, &part);
  /* A home starts as zeros, and a fragment never returns to its initial state. */
  if (target == target->buffer->home && starts_as_zeros(target->buffer)) {
    TRY(ARRAY_RESERVE(fragment->holders, 1));
    fragment_add(fragment, box_volume(&part), (struct holder){.replica = target});
    return IRT_OK;
  }
  /* Back ends fill unbroken runs only. */
  if (!node_is_host(target->node) && !box_dense_in(&target->box, &part))
    return fetch_through_host(fragment, cursor, target, planner);
  return add_copy(fragment, cursor, target, (struct holder){0}, planner);
}

irt_status fetch(struct fragment *fragment, const struct region_cursor *cursor,
                 struct replica *target, struct planner *planner) {
  if (!fragment->written) return fetch_initial(fragment, cursor, target, planner);
  if (!fragment->holders.count) return irt_fail(IRT_INVALID, "the DMEM has been freed");
  struct holder source;
  switch (nearest(fragment, target->node, &source)) {
  case UNREACHABLE:
    return refuse_read(planner, node_lost(source.replica->node));
  case THROUGH_HOST:
    return fetch_through_host(fragment, cursor, target, planner);
  default:
    return add_copy(fragment, cursor, target, source, planner);
  }
}
