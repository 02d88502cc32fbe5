#include "memory/coherence.h"

#include "memory/doubts.h"
#include "memory/fetch.h"
#include "memory/refresh.h"

#include <string.h>

enum { MAX_FRAGMENTS_COUNTED = 256 };

irt_status coherence_init(struct buffer *buffer) {
  TRY(regions_init(&buffer->state, &buffer->whole, &fragment_type));
  if (!buffer->borrowed) return IRT_OK;
  TRY(ensure_home(buffer));
  struct region_cursor cursor;
  struct fragment *all = regions_first(&buffer->state, &buffer->whole, &cursor);
  TRY(ARRAY_RESERVE(all->holders, 1));
  all->written = true;
  fragment_add(all, buffer->home->volume, (struct holder){.replica = buffer->home});
  return IRT_OK;
}

void coherence_clear(struct buffer *buffer) {
  struct region_cursor cursor;
  struct fragment *fragment;
  lock_take(&buffer->state_lock);
  EACH_CELL (fragment, cursor, &buffer->state, &buffer->whole)
    fragment_keep_only(fragment, cursor_volume(&cursor), NULL);
  struct replica *home = buffer->home;
  buffer->home = NULL;
  lock_drop(&buffer->state_lock);
  replica_release(home);
}

/* ---- Choosing a replica ---- */

/* Only borrowed memory can start at a worse address than IRT_MAX_ALIGNMENT. */
static bool is_aligned(const irt_dmem *view, const struct box *holder, const void *borrowed,
                       size_t alignment) {
  if (!alignment) return true;
  size_t offset = box_offset_in(holder, &view->box) * view->buffer->element_size;
  return ((uintptr_t)borrowed + offset) % alignment == 0;
}

static struct replica *find_replica(const irt_dmem *view, const struct node *node,
                                    size_t alignment) {
  struct region_cursor cursor;
  struct fragment *fragment;
  EACH_CELL (fragment, cursor, &view->buffer->state, &view->box) {
    for (unsigned i = 0; i < fragment->holders.count; i++) {
      struct replica *replica = fragment->holders.items[i].replica;
      if (replica->node == node && replica_serves(replica, &view->box) &&
          is_aligned(view, &replica->box, replica->borrowed ? replica->data : NULL, alignment))
        return replica;
    }
  }
  return NULL;
}

static irt_status reserve_home(struct buffer *buffer, struct replica **replica) {
  irt_status status = IRT_OK;
  if (!buffer->home) {
    lock_take(&buffer->state_lock);
    status = ensure_home(buffer);
    lock_drop(&buffer->state_lock);
  }
  *replica = buffer->home;
  return status;
}

irt_status coherence_reserve(const irt_dmem *view, struct node *node, bool in_place,
                             size_t alignment, struct replica **replica) {
  struct buffer *buffer = view->buffer;
  if (node_is_host(node) && (view->dense || in_place) &&
      is_aligned(view, &buffer->whole, buffer->borrowed, alignment))
    return reserve_home(buffer, replica);
  /* A borrowed run of bytes must not take in the gaps between rows, which others may write. */
  if (node->in_host)
    return coherence_reserve(view, &buffer->store->host, in_place && !node_borrows(node), alignment,
                             replica);
  lock_take(&buffer->state_lock);
  *replica = find_replica(view, node, alignment);
  if (*replica) replica_retain(*replica);
  lock_drop(&buffer->state_lock);
  if (*replica) return IRT_OK;
  return replica_create(node, buffer, &view->box, buffer->element_size, replica);
}

static bool is_resting(const struct buffer *buffer) {
  return atomic_load_explicit(&buffer->rests, memory_order_acquire);
}

/* This needs no lock: only a job that the caller's is ordered with can change the view's part. */
struct replica *coherence_resting_home(const irt_dmem *view, irt_mode mode, size_t alignment,
                                       irt_device_set device) {
  const struct buffer *buffer = view->buffer;
  if (!view->dense || !is_resting(buffer)) return NULL;
  if (mode & IRT_WRITE && device != PEEK(buffer->resting_writer)) return NULL;
  if (alignment && !is_aligned(view, &buffer->whole, buffer->borrowed, alignment)) return NULL;
  return buffer->home;
}

/* ---- The transition ---- */

/* Dependencies order the writer after other tasks, but not after an eviction's write-back. */
static irt_status take_over(struct fragment *fragment, size_t volume, struct replica *target,
                            const struct box *written, struct planner *planner) {
  for (unsigned i = 0; i < fragment->holders.count; i++) {
    TRY(follow_holder(planner, &fragment->holders.items[i], false));
    doubts_add(fragment->holders.items[i].replica, written);
  }
  if (!fragment_holder(fragment, target)) {
    TRY(ARRAY_RESERVE(fragment->holders, 1));
    fragment_add(fragment, volume, (struct holder){.replica = target});
  }
  if (fragment->holders.count > 1) fragment_keep_only(fragment, volume, target);
  if (fragment->poison) fragment_set_poison(fragment, volume, target->buffer, NULL);
  fragment->holders.items[0].ready = planner->job;
  fragment->written = true;
  fragment->writer = planner->device;
  return IRT_OK;
}

/* For a buffer of one fragment, which `target` has just taken over. */
static void let_rest(const struct replica *target, const struct planner *planner) {
  struct buffer *buffer = target->buffer;
  if (!planner->ends_first || target != buffer->home || buffer->ruined) return;
  POKE(buffer->resting_writer, planner->device);
  atomic_store_explicit(&buffer->rests, true, memory_order_release);
}

static irt_status make_sole_holder(struct replica *target, const struct box *box,
                                   struct planner *planner) {
  struct regions *state = &target->buffer->state;
  struct region_cursor cursor;
  struct fragment *fragment;
  POKE(target->settled, false);
  POKE(target->buffer->rests, false);
  fragment = regions_only_cell(state, box);
  if (fragment) {
    TRY(take_over(fragment, box_volume(box), target, box, planner));
  } else {
    TRY(regions_cut(state, box));
    EACH_CELL (fragment, cursor, state, box)
      TRY(take_over(fragment, cursor_volume(&cursor), target, box, planner));
    regions_merge(state, box);
  }
  if (state->cells == 1) let_rest(target, planner);
  return IRT_OK;
}

/* This needs no lock: only a job that the reader is ordered with can change the reader's box. */
static bool is_ready_to_read(const struct replica *replica) {
  return replica->settled && !replica->buffer->poisoned && !replica->buffer->ruined;
}

/* Overwriting all of a box needs none of its old holders. But a holder in host memory outlives the
 * job's device, and a write-back from it would wait for the job. */
static bool puts_write_off(struct planner *planner, const struct replica *target, irt_mode mode) {
  if (!planner->is_tentative || (mode == IRT_WRITE && !node_is_host(target->node))) return false;
  planner->owes_write = true;
  return true;
}

static irt_status change_state(struct replica *target, const struct box *box, irt_mode mode,
                               bool fetches, struct planner *planner) {
  irt_status status = IRT_OK;
  lock_take(&target->buffer->state_lock);
  if (fetches) status = make_current(target, box, planner);
  if (mode & IRT_WRITE && status == IRT_OK && !puts_write_off(planner, target, mode))
    status = make_sole_holder(target, box, planner);
  lock_drop(&target->buffer->state_lock);
  return status;
}

irt_status coherence_access(struct replica *target, const struct box *box, irt_mode mode,
                            struct planner *planner) {
  bool fetches = mode & IRT_READ && !is_ready_to_read(target);
  return mode == IRT_READ && !fetches ? IRT_OK : change_state(target, box, mode, fetches, planner);
}

/* ---- Writing back ---- */

static irt_status salvage_fragment(struct fragment *fragment, const struct region_cursor *cursor,
                                   struct replica *home, struct planner *planner) {
  irt_status status = IRT_OK;
  if (fragment->poison)
    refuse_read(planner, fragment->poison);
  else if (!fragment_holder(fragment, home))
    status = fetch(fragment, cursor, home, planner);
  for (unsigned i = 0; i < fragment->holders.count; i++)
    TRY(follow_holder(planner, &fragment->holders.items[i], true));
  return status == IRT_DEVICE_LOST ? IRT_OK : status;
}

irt_status coherence_salvage(struct buffer *buffer, struct planner *planner) {
  struct region_cursor cursor;
  struct fragment *fragment;
  irt_status status = IRT_OK;
  lock_take(&buffer->state_lock);
  EACH_CELL (fragment, cursor, &buffer->state, &buffer->whole)
    if (status == IRT_OK) status = salvage_fragment(fragment, &cursor, buffer->home, planner);
  lock_drop(&buffer->state_lock);
  return status;
}

static bool safe_without(const struct fragment *fragment, const struct replica *victim) {
  for (unsigned i = 0; i < fragment->holders.count; i++) {
    const struct holder *other = &fragment->holders.items[i];
    if (other->replica != victim && !ticket_pending(other->ready) &&
        !node_lost(other->replica->node))
      return true;
  }
  return fragment->poison || !fragment->written;
}

bool coherence_is_clean(struct replica *replica) {
  struct region_cursor cursor;
  struct fragment *fragment;
  unsigned counted = 0;
  bool clean = true;
  lock_take(&replica->buffer->state_lock);
  EACH_CELL (fragment, cursor, &replica->buffer->state, &replica->box) {
    clean = !fragment_holder(fragment, replica) || safe_without(fragment, replica);
    if (!clean || ++counted == MAX_FRAGMENTS_COUNTED) break;
  }
  lock_drop(&replica->buffer->state_lock);
  return clean;
}

static irt_status write_back(struct replica *victim, struct planner *planner, bool *clean) {
  struct buffer *buffer = victim->buffer;
  struct region_cursor cursor;
  struct fragment *fragment;
  TRY(regions_cut(&buffer->state, &victim->box));
  *clean = true;
  EACH_CELL (fragment, cursor, &buffer->state, &victim->box) {
    if (!fragment_holder(fragment, victim) || safe_without(fragment, victim)) continue;
    *clean = false;
    TRY(ensure_home(buffer));
    if (!fragment_holder(fragment, buffer->home))
      TRY(fetch(fragment, &cursor, buffer->home, planner));
  }
  return IRT_OK;
}

static void forget(struct replica *victim) {
  struct region_cursor cursor;
  struct fragment *fragment;
  EACH_CELL (fragment, cursor, &victim->buffer->state, &victim->box) {
    struct holder *holder = fragment_holder(fragment, victim);
    if (holder) fragment_remove(fragment, cursor_volume(&cursor), holder);
  }
}

irt_status coherence_evict(struct replica *victim, struct planner *planner, bool *forgotten) {
  enum { BUFFER_AND_CALLER = 2 };
  irt_status status = IRT_OK;
  bool clean = false;
  lock_take(&victim->buffer->state_lock);
  if (victim->current && atomic_load(&victim->refs) == BUFFER_AND_CALLER)
    status = write_back(victim, planner, &clean);
  *forgotten = clean && status == IRT_OK;
  if (*forgotten) forget(victim);
  lock_drop(&victim->buffer->state_lock);
  return status;
}

/* ---- Failure ---- */

static void cut_or_ruin(struct buffer *buffer, const struct box *box, struct cause *cause) {
  POKE(buffer->rests, false);
  if (regions_cut(&buffer->state, box) != IRT_OK && !buffer->ruined)
    buffer->ruined = cause_retain(cause);
}

void coherence_poison(struct buffer *buffer, const struct box *box, struct cause *cause) {
  struct region_cursor cursor;
  struct fragment *fragment;
  lock_take(&buffer->state_lock);
  cut_or_ruin(buffer, box, cause);
  if (!buffer->ruined)
    EACH_CELL (fragment, cursor, &buffer->state, box)
      fragment_set_poison(fragment, cursor_volume(&cursor), buffer, cause);
  lock_drop(&buffer->state_lock);
}

/* A fragment that names the job lies within the job's box, so nothing needs cutting. */
void coherence_retract(struct buffer *buffer, const struct box *box, struct ticket job,
                       struct cause *cause) {
  struct region_cursor cursor;
  struct fragment *fragment;
  lock_take(&buffer->state_lock);
  EACH_CELL (fragment, cursor, &buffer->state, box) {
    for (unsigned i = fragment->holders.count; i-- > 0;) {
      if (!ticket_same(fragment->holders.items[i].ready, job)) continue;
      size_t volume = cursor_volume(&cursor);
      fragment_remove(fragment, volume, &fragment->holders.items[i]);
      if (!fragment->holders.count && fragment->written)
        fragment_set_poison(fragment, volume, buffer, cause);
    }
  }
  lock_drop(&buffer->state_lock);
}

/* ---- Questions ---- */

bool coherence_try_element(struct buffer *buffer, const struct box *element, irt_mode mode,
                           void *value) {
  struct region_cursor cursor;
  lock_take(&buffer->state_lock);
  struct fragment *fragment = regions_first(&buffer->state, element, &cursor);
  struct holder *home = fragment_holder(fragment, buffer->home);
  bool ready = home && !ticket_pending(home->ready) && !fragment->poison && !buffer->ruined &&
               (mode == IRT_READ || fragment->holders.count == 1);
  if (ready) {
    fragment->written |= mode != IRT_READ;
    char *place = (char *)buffer->home->data + replica_offset(buffer->home, element);
    memcpy(mode == IRT_READ ? value : place, mode == IRT_READ ? place : value,
           buffer->element_size);
  }
  lock_drop(&buffer->state_lock);
  return ready;
}

bool coherence_is_initial(struct buffer *buffer) {
  lock_take(&buffer->state_lock);
  const struct fragment *all = regions_only_cell(&buffer->state, &buffer->whole);
  bool is_initial = all && !all->written && !all->poison;
  lock_drop(&buffer->state_lock);
  return is_initial;
}

irt_device_set coherence_writers(const irt_dmem *view) {
  if (is_resting(view->buffer)) return PEEK(view->buffer->resting_writer);
  irt_device_set writers = 0;
  unsigned counted = 0;
  struct region_cursor cursor;
  struct fragment *fragment;
  lock_take(&view->buffer->state_lock);
  EACH_CELL (fragment, cursor, &view->buffer->state, &view->box) {
    writers |= fragment->writer;
    if (++counted == MAX_FRAGMENTS_COUNTED) break;
  }
  lock_drop(&view->buffer->state_lock);
  return writers;
}

static const struct replica *holder_on(const struct fragment *fragment, const struct node *node) {
  for (unsigned i = 0; i < fragment->holders.count; i++)
    if (fragment->holders.items[i].replica->node == node) return fragment->holders.items[i].replica;
  return NULL;
}

static double missing_share(const irt_dmem *view, const struct node *node) {
  size_t seen = 0;
  size_t missing = 0;
  unsigned counted = 0;
  struct region_cursor cursor;
  struct fragment *fragment;
  EACH_CELL (fragment, cursor, &view->buffer->state, &view->box) {
    const struct replica *here = holder_on(fragment, node);
    if (here && here->current == here->volume && box_contains(&here->box, &view->box)) return 0;
    size_t volume = cursor_volume(&cursor);
    seen += volume;
    if (!here && fragment->written) missing += volume;
    if (++counted == MAX_FRAGMENTS_COUNTED) break;
  }
  return missing == seen ? 1 : (double)missing / (double)seen;
}

size_t coherence_missing_bytes(const irt_dmem *view, const struct node *node) {
  const struct replica *home = node_is_host(node) ? view->buffer->home : NULL;
  if (home && (is_resting(view->buffer) || PEEK(home->settled))) return 0;
  if (node->in_host) return coherence_missing_bytes(view, &view->buffer->store->host);
  lock_take(&view->buffer->state_lock);
  double share = missing_share(view, node);
  lock_drop(&view->buffer->state_lock);
  return (size_t)(share * (double)view->bytes + 0.5); /* NOLINT(bugprone-incorrect-roundings) */
}
