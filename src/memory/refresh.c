#include "memory/refresh.h"

#include "memory/doubts.h"
#include "memory/fetch.h"

/* A walk over more than this is worth sparing the next reader. */
enum { MANY_FRAGMENTS = 16 };

irt_status follow_holder(struct planner *planner, const struct holder *holder, bool needs_data) {
  return ticket_pending(holder->ready) ? planner->follow(planner, holder->ready, needs_data)
                                       : IRT_OK;
}

static irt_status fetch_missing(struct replica *target, const struct box *box,
                                struct planner *planner) {
  struct regions *state = &target->buffer->state;
  struct region_cursor cursor;
  struct fragment *fragment;
  TRY(regions_cut(state, box));
  EACH_CELL (fragment, cursor, state, box) {
    if (fragment_holder(fragment, target)) continue;
    TRY(fetch(fragment, &cursor, target, planner));
    TRY(follow_holder(planner, fragment_holder(fragment, target), true));
  }
  regions_merge(state, box);
  return IRT_OK;
}

/* What a walk over a box found in a replica. */
struct survey {
  size_t fragments;
  bool missing, arriving;
};

static irt_status survey_box(struct replica *target, const struct box *box, struct planner *planner,
                             struct survey *survey) {
  struct region_cursor cursor;
  struct fragment *fragment;
  EACH_CELL (fragment, cursor, &target->buffer->state, box) {
    if (fragment->poison) return refuse_read(planner, fragment->poison);
    struct holder *holder = fragment_holder(fragment, target);
    survey->fragments++;
    survey->missing |= !holder;
    if (!holder || !ticket_pending(holder->ready)) continue;
    survey->arriving = true;
    TRY(planner->follow(planner, holder->ready, true));
  }
  if (survey->missing) return fetch_missing(target, box, planner);
  if (survey->fragments > MANY_FRAGMENTS) regions_merge(&target->buffer->state, box);
  return IRT_OK;
}

/* For a replica all of which has just been made current. */
static void begin_doubts(struct replica *target) {
  struct region_cursor cursor;
  struct fragment *fragment;
  struct box part;
  doubts_abandon(target);
  target->lists_doubts = true;
  EACH_CELL (fragment, cursor, &target->buffer->state, &target->box) {
    if (!ticket_pending(fragment_holder(fragment, target)->ready)) continue;
    cursor_part(&cursor, &part);
    doubts_add(target, &part);
  }
}

/* What is still on its way in stays in doubt. */
static irt_status settle_doubts(struct replica *target, struct planner *planner) {
  for (unsigned i = target->doubts.count; i-- > 0 && target->lists_doubts;) {
    struct survey survey = {0};
    struct box box = target->doubts.items[i];
    box_clip(&box, &target->box);
    TRY(survey_box(target, &box, planner, &survey));
    if (!survey.missing && !survey.arriving && target->lists_doubts)
      target->doubts.items[i] = target->doubts.items[--target->doubts.count];
  }
  return IRT_OK;
}

irt_status make_current(struct replica *target, const struct box *box, struct planner *planner) {
  struct buffer *buffer = target->buffer;
  if (buffer->ruined) return refuse_read(planner, buffer->ruined);
  bool whole = box_equal(box, &target->box);
  if (whole && target->lists_doubts && !buffer->poisoned) {
    TRY(settle_doubts(target, planner));
    if (target->lists_doubts && !target->doubts.count) target->settled = true;
    if (target->lists_doubts) return IRT_OK;
  }
  struct survey survey = {0};
  TRY(survey_box(target, box, planner, &survey));
  if (whole && survey.fragments > MANY_FRAGMENTS) begin_doubts(target);
  if (whole && !survey.missing && !survey.arriving)
    atomic_store_explicit(&target->settled, true, memory_order_release);
  return IRT_OK;
}
