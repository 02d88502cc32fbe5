#include "task/order.h"

#include "task/cell.h"

#include <stdlib.h>

/* Beyond this many buffers, a task's list of them is allocated and sorted by the library. */
enum { FEW_BUFFERS = 32 };

/* ---- The passes over a task's accesses ---- */

#define EACH_TASK_ACCESS(access, ordering)                                                         \
  for (struct job *job = (ordering)->head; job; job = job->next)                                   \
    EACH_ACCESS (access, job)

static struct regions *map_of(const struct operand *access) { return &access->view->buffer->order; }

static irt_status refuse_freed(void) { return irt_fail(IRT_INVALID, "the DMEM has been freed"); }

static irt_status simplify(struct ordering *ordering, const struct operand *access) {
  if (access->view->buffer->freed) return refuse_freed();
  const struct box *box = &access->view->box;
  if (access->mode != IRT_READ || ordering->traced || !cells_are_many(map_of(access), box) ||
      ordering->risks_deadlock(ordering->pool->runtime, access->view->buffer))
    return IRT_OK;
  return cells_collapse(ordering, map_of(access), box);
}

static irt_status gather(struct ordering *ordering, const struct operand *access) {
  struct region_cursor cursor;
  struct cell *cell;
  EACH_CELL (cell, cursor, map_of(access), &access->view->box)
    TRY(cell_gather(ordering, cell, access));
  return IRT_OK;
}

static void record(struct ticket task, const struct operand *access) {
  struct region_cursor cursor;
  struct cell *cell;
  EACH_CELL (cell, cursor, map_of(access), &access->view->box) cell_record(cell, task, access);
}

/* All that can fail comes before the first record. Merging undoes cuts, so it comes last. */
static irt_status order_by_regions(struct ordering *ordering) {
  EACH_TASK_ACCESS (access, ordering) TRY(simplify(ordering, access));
  EACH_TASK_ACCESS (access, ordering)
    if (!access->view->whole) TRY(regions_cut(map_of(access), &access->view->box));
  EACH_TASK_ACCESS (access, ordering) TRY(gather(ordering, access));
  EACH_TASK_ACCESS (access, ordering) record(ordering->ticket, access);
  EACH_TASK_ACCESS (access, ordering) {
    if (access->mode & IRT_WRITE) regions_merge(map_of(access), &access->view->box);
    if (job->is.kind == JOB_FREE) access->view->buffer->freed = true;
  }
  return IRT_OK;
}

/* The usual task is one job on whole buffers that were never cut. */
static irt_status order_locked(struct ordering *ordering) {
  struct job *job = ordering->head;
  if (job != ordering->tail || job->is.kind == JOB_FREE) return order_by_regions(ordering);
  struct cell *cells[IRT_MAX_ARGS];
  EACH_ACCESS (access, job) {
    cells[access->first] = regions_only_cell(map_of(access), &access->view->box);
    if (!cells[access->first] || access->view->buffer->freed) return order_by_regions(ordering);
  }
  EACH_ACCESS (access, job) TRY(cell_gather(ordering, cells[access->first], access));
  EACH_ACCESS (access, job) cell_record(cells[access->first], ordering->ticket, access);
  return IRT_OK;
}

/* ---- Commuting updates ---- */

static struct regions *turns_of(const struct operand *access) {
  return &access->view->buffer->turns;
}

static irt_status follow_last_turn(struct job *job, const struct operand *access) {
  struct region_cursor cursor;
  struct cell *cell;
  EACH_CELL (cell, cursor, turns_of(access), &access->view->box)
    TRY(job_follow(job, cell->writer, false));
  return IRT_OK;
}

static irt_status cut_turns(const struct operand *access) {
  struct regions *turns = turns_of(access);
  irt_status status =
      turns->root ? IRT_OK : regions_init(turns, &access->view->buffer->whole, &order_cell_type);
  if (status == IRT_OK) return regions_cut(turns, &access->view->box);
  regions_destroy(turns);
  turns->root = NULL;
  return status;
}

static irt_status take_turn_locked(struct ordering *ordering) {
  struct job *job = ordering->head;
  struct region_cursor cursor;
  struct cell *cell;
  EACH_ACCESS (access, job)
    if (access->commutes) TRY(cut_turns(access));
  EACH_ACCESS (access, job)
    if (access->commutes) TRY(follow_last_turn(job, access));
  EACH_ACCESS (access, job)
    if (access->commutes)
      EACH_CELL (cell, cursor, turns_of(access), &access->view->box) cell->writer = job_ticket(job);
  EACH_ACCESS (access, job)
    if (access->commutes) regions_merge(turns_of(access), &access->view->box);
  return IRT_OK;
}

/* ---- Locking ---- */

typedef irt_status locked_action(struct ordering *ordering);

static int compare_addresses(const void *a, const void *b) {
  uintptr_t left = *(const uintptr_t *)a;
  uintptr_t right = *(const uintptr_t *)b;
  return (left > right) - (left < right);
}

static void sort_buffers(struct buffer **buffers, size_t count) {
  if (count > FEW_BUFFERS) {
    qsort((void *)buffers, count, sizeof(struct buffer *), compare_addresses);
    return;
  }
  for (size_t i = 1; i < count; i++) {
    struct buffer *buffer = buffers[i];
    size_t j = i;
    for (; j > 0 && (uintptr_t)buffers[j - 1] > (uintptr_t)buffer; j--) buffers[j] = buffers[j - 1];
    buffers[j] = buffer;
  }
}

static irt_status act_among(struct ordering *ordering, locked_action *action,
                            struct buffer **buffers) {
  size_t count = 0;
  EACH_TASK_ACCESS (access, ordering) buffers[count++] = access->view->buffer;
  sort_buffers(buffers, count);
  for (size_t i = 0; i < count; i++)
    if (i == 0 || buffers[i] != buffers[i - 1]) lock_take(&buffers[i]->order_lock);
  irt_status status = action(ordering);
  for (size_t i = 0; i < count; i++)
    if (i == 0 || buffers[i] != buffers[i - 1]) lock_drop(&buffers[i]->order_lock);
  return status;
}

static inline irt_status with_buffers_locked(struct ordering *ordering, locked_action *action) {
  size_t most = 0;
  for (struct job *job = ordering->head; job; job = job->next) most += job->operands.count;
  struct buffer *few[FEW_BUFFERS];
  if (most <= FEW_BUFFERS) return act_among(ordering, action, few);
  struct buffer **many = (struct buffer **)malloc(most * sizeof(struct buffer *));
  irt_status status = many ? act_among(ordering, action, many) : out_of_memory();
  free((void *)many);
  return status;
}

irt_status order_task(struct ordering *ordering) {
  return with_buffers_locked(ordering, order_locked);
}

irt_status order_take_turn(struct job *job) {
  job->next = NULL;
  return with_buffers_locked(&(struct ordering){.head = job, .tail = job}, take_turn_locked);
}

/* ---- Questions ---- */

uint64_t order_next_use(struct buffer *buffer, const struct box *box) {
  enum { MOST_CELLS = 16 };
  struct region_cursor cursor;
  struct cell *cell;
  uint64_t next = NEVER_USED;
  unsigned seen = 0;
  lock_take(&buffer->order_lock);
  EACH_CELL (cell, cursor, &buffer->order, box) {
    next = min_size(next, cell_next_use(cell));
    if (++seen == MOST_CELLS) break;
  }
  lock_drop(&buffer->order_lock);
  return next;
}

irt_status order_try_element(struct buffer *buffer, const struct box *element, irt_mode mode,
                             void *value, struct box *around, bool *copied) {
  struct region_cursor cursor;
  lock_take(&buffer->order_lock);
  struct cell *cell = regions_first(&buffer->order, element, &cursor);
  bool minds_sharers = mode & IRT_WRITE || cell->commuting;
  if (minds_sharers) cell_drop_finished(cell);
  bool freed = buffer->freed;
  bool clear = !ticket_pending(cell->writer) && !(minds_sharers && cell->sharers.count);
  *copied = !freed && clear && coherence_try_element(buffer, element, mode, value);
  if (!*copied) cursor_cell_box(&cursor, around);
  lock_drop(&buffer->order_lock);
  return freed ? refuse_freed() : IRT_OK;
}
