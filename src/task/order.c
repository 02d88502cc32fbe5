#include "task/order.h"

#include <stdlib.h>

/* Past either, a join stands for the many, so that no task's cost grows with its history. */
enum { MAX_READERS = 64, MAX_CELLS_READ = 64 };

/* Beyond this many buffers, a task's list of them is allocated and sorted by the library. */
enum { FEW_BUFFERS = 16 };

struct cell {
  struct ticket writer;
  ARRAY_OF(struct ticket) readers;
};

/* ---- Cells ---- */

static irt_status cell_copy(void *to_cell, const void *from_cell) {
  struct cell *to = to_cell;
  const struct cell *from = from_cell;
  to->writer = from->writer;
  TRY(ARRAY_RESERVE(to->readers, from->readers.count));
  for (unsigned i = 0; i < from->readers.count; i++)
    ARRAY_APPEND(to->readers) = from->readers.items[i];
  return IRT_OK;
}

static bool cells_alike(const void *a_cell, const void *b_cell) {
  const struct cell *a = a_cell;
  const struct cell *b = b_cell;
  if (!ticket_alike(a->writer, b->writer) || a->readers.count != b->readers.count) return false;
  for (unsigned i = 0; i < a->readers.count; i++)
    if (!ticket_alike(a->readers.items[i], b->readers.items[i])) return false;
  return true;
}

static void cell_destroy(void *cell) { free(((struct cell *)cell)->readers.items); }

const struct cell_type order_cell_type = {sizeof(struct cell), cell_copy, cells_alike,
                                          cell_destroy};

static void drop_finished_readers(struct cell *cell) {
  unsigned kept = 0;
  for (unsigned i = 0; i < cell->readers.count; i++)
    if (ticket_pending(cell->readers.items[i]))
      cell->readers.items[kept++] = cell->readers.items[i];
  cell->readers.count = kept;
}

static irt_status follow_readers(struct job *job, const struct cell *cell) {
  for (unsigned i = 0; i < cell->readers.count; i++)
    TRY(job_follow(job, cell->readers.items[i], false));
  return IRT_OK;
}

/* ---- Joins ---- */

static irt_status new_join(struct ordering *ordering, struct job **join) {
  *join = job_new(ordering->pool, JOB_EMPTY);
  if (!*join) return out_of_memory();
  (*join)->is.item = ordering->head->is.item;
  (*join)->next = ordering->joins;
  ordering->joins = *join;
  return IRT_OK;
}

static irt_status make_room_for_reader(struct ordering *ordering, struct cell *cell) {
  if (cell->readers.count < cell->readers.capacity) return IRT_OK;
  if (!ordering->traced || cell->readers.count >= MAX_READERS) drop_finished_readers(cell);
  if (cell->readers.count < (ordering->traced ? MAX_READERS : MAX_READERS / 2))
    return ARRAY_RESERVE(cell->readers, cell->readers.count + 1);
  struct job *join;
  TRY(new_join(ordering, &join));
  TRY(follow_readers(join, cell));
  cell->readers.count = 0;
  ARRAY_APPEND(cell->readers) = job_ticket(join);
  return IRT_OK;
}

static bool has_many_cells(struct regions *map, const struct box *box) {
  if (map->cells <= MAX_CELLS_READ) return false;
  struct region_cursor cursor;
  struct cell *cell;
  unsigned count = 0;
  EACH_CELL (cell, cursor, map, box)
    if (++count > MAX_CELLS_READ) return true;
  return false;
}

/* Makes one cell of `box`, at the price that what follows any part of it follows all. */
static irt_status collapse(struct ordering *ordering, struct regions *map, const struct box *box) {
  struct region_cursor cursor;
  struct cell *cell;
  struct job *writers;
  struct job *readers;
  TRY(new_join(ordering, &writers));
  TRY(new_join(ordering, &readers));
  TRY(regions_cut(map, box));
  EACH_CELL (cell, cursor, map, box) {
    TRY(job_follow(writers, cell->writer, false));
    TRY(follow_readers(readers, cell));
    TRY(ARRAY_RESERVE(cell->readers, 1));
  }
  EACH_CELL (cell, cursor, map, box) {
    cell->writer = job_ticket(writers);
    cell->readers.count = 0;
    ARRAY_APPEND(cell->readers) = job_ticket(readers);
  }
  regions_merge(map, box);
  return IRT_OK;
}

/* ---- The passes over a task's accesses ---- */

#define EACH_TASK_ACCESS(access, ordering)                                                         \
  for (struct job *job = (ordering)->head; job; job = job->next)                                   \
    EACH_ACCESS (access, job)

static struct regions *map_of(const struct operand *access) { return &access->view->buffer->order; }

static irt_status refuse_freed(void) { return irt_fail(IRT_INVALID, "the DMEM has been freed"); }

static irt_status simplify(struct ordering *ordering, const struct operand *access) {
  if (access->view->buffer->freed) return refuse_freed();
  const struct box *box = &access->view->box;
  if (access->mode != IRT_READ || ordering->traced || !has_many_cells(map_of(access), box) ||
      ordering->risks_deadlock(ordering->pool->runtime, access->view->buffer))
    return IRT_OK;
  return collapse(ordering, map_of(access), box);
}

/* One that only overwrites follows the last writer by way of the readers, if there are any. */
static irt_status note_lineage(struct job *job, const struct cell *cell, irt_mode mode) {
  if (mode != IRT_WRITE || !cell->readers.count) TRY(job_note_lineage(job, cell->writer));
  for (unsigned i = 0; mode & IRT_WRITE && i < cell->readers.count; i++)
    TRY(job_note_lineage(job, cell->readers.items[i]));
  return IRT_OK;
}

static inline irt_status gather_cell(struct ordering *ordering, struct cell *cell, irt_mode mode) {
  if (ordering->traced) TRY(note_lineage(ordering->head, cell, mode));
  TRY(job_follow(ordering->head, cell->writer, false));
  return mode & IRT_WRITE ? follow_readers(ordering->head, cell)
                          : make_room_for_reader(ordering, cell);
}

static irt_status gather(struct ordering *ordering, const struct operand *access) {
  struct region_cursor cursor;
  struct cell *cell;
  EACH_CELL (cell, cursor, map_of(access), &access->view->box)
    TRY(gather_cell(ordering, cell, access->mode));
  return IRT_OK;
}

static bool last_read_by(const struct cell *cell, struct ticket task) {
  return cell->readers.count && ticket_same(cell->readers.items[cell->readers.count - 1], task);
}

static inline void record_in_cell(struct ticket task, struct cell *cell, irt_mode mode) {
  if (mode & IRT_WRITE) {
    cell->writer = task;
    cell->readers.count = 0;
  } else if (!ticket_same(cell->writer, task) && !last_read_by(cell, task)) {
    ARRAY_APPEND(cell->readers) = task;
  }
}

static void record(struct ticket task, const struct operand *access) {
  struct region_cursor cursor;
  struct cell *cell;
  EACH_CELL (cell, cursor, map_of(access), &access->view->box)
    record_in_cell(task, cell, access->mode);
}

/* All that can fail comes before the first record. Merging undoes cuts, so it comes last. */
static irt_status order_by_regions(struct ordering *ordering) {
  EACH_TASK_ACCESS (access, ordering) TRY(simplify(ordering, access));
  EACH_TASK_ACCESS (access, ordering)
    if (!access->view->whole) TRY(regions_cut(map_of(access), &access->view->box));
  EACH_TASK_ACCESS (access, ordering) TRY(gather(ordering, access));
  EACH_TASK_ACCESS (access, ordering) record(job_ticket(ordering->tail), access);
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
  EACH_ACCESS (access, job) TRY(gather_cell(ordering, cells[access->first], access->mode));
  EACH_ACCESS (access, job) record_in_cell(job_ticket(job), cells[access->first], access->mode);
  return IRT_OK;
}

/* ---- Locking ---- */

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

static irt_status order_among(struct ordering *ordering, struct buffer **buffers) {
  size_t count = 0;
  EACH_TASK_ACCESS (access, ordering) buffers[count++] = access->view->buffer;
  sort_buffers(buffers, count);
  for (size_t i = 0; i < count; i++)
    if (i == 0 || buffers[i] != buffers[i - 1]) lock_take(&buffers[i]->order_lock);
  irt_status status = order_locked(ordering);
  for (size_t i = 0; i < count; i++)
    if (i == 0 || buffers[i] != buffers[i - 1]) lock_drop(&buffers[i]->order_lock);
  return status;
}

irt_status order_task(struct ordering *ordering) {
  size_t most = 0;
  for (struct job *job = ordering->head; job; job = job->next) most += job->operands.count;
  struct buffer *few[FEW_BUFFERS];
  if (most <= FEW_BUFFERS) return order_among(ordering, few);
  struct buffer **many = (struct buffer **)malloc(most * sizeof(struct buffer *));
  irt_status status = many ? order_among(ordering, many) : out_of_memory();
  free((void *)many);
  return status;
}

/* ---- Single elements ---- */

irt_status order_try_element(struct buffer *buffer, const struct box *element, irt_mode mode,
                             void *value, struct box *around, bool *copied) {
  struct region_cursor cursor;
  lock_take(&buffer->order_lock);
  struct cell *cell = regions_first(&buffer->order, element, &cursor);
  if (mode & IRT_WRITE) drop_finished_readers(cell);
  bool freed = buffer->freed;
  bool clear = !ticket_pending(cell->writer) && (mode == IRT_READ || !cell->readers.count);
  *copied = !freed && clear && coherence_try_element(buffer, element, mode, value);
  if (!*copied) cursor_cell_box(&cursor, around);
  lock_drop(&buffer->order_lock);
  return freed ? refuse_freed() : IRT_OK;
}
