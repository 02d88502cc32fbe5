#include "task/cell.h"

#include <stdlib.h>

/* Past either, a join stands for the many, so that no task's cost grows with its history. */
enum { MAX_SHARERS = 64, MAX_CELLS_READ = 64 };

/* ---- Cells ---- */

static irt_status cell_copy(void *to_cell, const void *from_cell) {
  struct cell *to = to_cell;
  const struct cell *from = from_cell;
  to->writer = from->writer;
  to->commuting = from->commuting;
  TRY(ARRAY_RESERVE(to->sharers, from->sharers.count));
  for (unsigned i = 0; i < from->sharers.count; i++)
    ARRAY_APPEND(to->sharers) = from->sharers.items[i];
  return IRT_OK;
}

static bool cells_alike(const void *a_cell, const void *b_cell) {
  const struct cell *a = a_cell;
  const struct cell *b = b_cell;
  if (!ticket_alike(a->writer, b->writer) || a->commuting != b->commuting ||
      a->sharers.count != b->sharers.count)
    return false;
  for (unsigned i = 0; i < a->sharers.count; i++)
    if (!ticket_alike(a->sharers.items[i], b->sharers.items[i])) return false;
  return true;
}

static void cell_destroy(void *cell) { free(((struct cell *)cell)->sharers.items); }

const struct cell_type order_cell_type = {sizeof(struct cell), cell_copy, cells_alike,
                                          cell_destroy};

void cell_drop_finished(struct cell *cell) {
  unsigned kept = 0;
  for (unsigned i = 0; i < cell->sharers.count; i++)
    if (ticket_pending(cell->sharers.items[i]))
      cell->sharers.items[kept++] = cell->sharers.items[i];
  cell->sharers.count = kept;
}

/* An old ticket's slot has served other jobs since, so it is probably in another core's cache. */
static irt_status follow(const struct ordering *ordering, struct job *job, struct ticket earlier) {
  return earlier.generation > ordering->finished_through ? job_follow(job, earlier, false) : IRT_OK;
}

static irt_status follow_sharers(const struct ordering *ordering, struct job *job,
                                 const struct cell *cell) {
  for (unsigned i = 0; i < cell->sharers.count; i++)
    TRY(follow(ordering, job, cell->sharers.items[i]));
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

static irt_status make_room_for_sharer(struct ordering *ordering, struct cell *cell) {
  if (cell->sharers.count < cell->sharers.capacity) return IRT_OK;
  if (!ordering->traced || cell->sharers.count >= MAX_SHARERS) cell_drop_finished(cell);
  if (cell->sharers.count < (ordering->traced ? MAX_SHARERS : MAX_SHARERS / 2))
    return ARRAY_RESERVE(cell->sharers, cell->sharers.count + 1);
  struct job *join;
  TRY(new_join(ordering, &join));
  TRY(follow_sharers(ordering, join, cell));
  cell->sharers.count = 0;
  ARRAY_APPEND(cell->sharers) = job_ticket(join);
  return IRT_OK;
}

bool cells_are_many(struct regions *map, const struct box *box) {
  if (map->cells <= MAX_CELLS_READ) return false;
  struct region_cursor cursor;
  struct cell *cell;
  unsigned count = 0;
  EACH_CELL (cell, cursor, map, box)
    if (++count > MAX_CELLS_READ) return true;
  return false;
}

irt_status cells_collapse(struct ordering *ordering, struct regions *map, const struct box *box) {
  struct region_cursor cursor;
  struct cell *cell;
  struct job *writers;
  struct job *readers;
  TRY(new_join(ordering, &writers));
  TRY(new_join(ordering, &readers));
  TRY(regions_cut(map, box));
  EACH_CELL (cell, cursor, map, box) {
    TRY(follow(ordering, writers, cell->writer));
    TRY(follow_sharers(ordering, cell->commuting ? writers : readers, cell));
    TRY(ARRAY_RESERVE(cell->sharers, 1));
  }
  EACH_CELL (cell, cursor, map, box) {
    cell->writer = job_ticket(writers);
    cell->commuting = false;
    cell->sharers.count = 0;
    ARRAY_APPEND(cell->sharers) = job_ticket(readers);
  }
  regions_merge(map, box);
  return IRT_OK;
}

/* ---- One access ---- */

/* Readers and commuting writers take turns as groups. The one that ends becomes the writer. */
static irt_status change_group(struct ordering *ordering, struct cell *cell) {
  cell_drop_finished(cell);
  if (cell->sharers.count) {
    struct job *join;
    TRY(new_join(ordering, &join));
    TRY(follow(ordering, join, cell->writer));
    TRY(follow_sharers(ordering, join, cell));
    cell->writer = job_ticket(join);
    cell->sharers.count = 0;
  }
  cell->commuting = !cell->commuting;
  return IRT_OK;
}

static bool changes_group(const struct cell *cell, const struct operand *access) {
  return access_shares(access) && access->commutes != cell->commuting;
}

/* One that only overwrites follows the last writer by way of the sharers, if there are any. */
static irt_status note_lineage(struct job *job, const struct cell *cell,
                               const struct operand *access) {
  if (access->mode != IRT_WRITE || !cell->sharers.count) TRY(job_note_lineage(job, cell->writer));
  bool follows_sharers = !access_shares(access) || changes_group(cell, access);
  for (unsigned i = 0; follows_sharers && i < cell->sharers.count; i++)
    TRY(job_note_lineage(job, cell->sharers.items[i]));
  return IRT_OK;
}

irt_status cell_gather(struct ordering *ordering, struct cell *cell, const struct operand *access) {
  if (ordering->traced) TRY(note_lineage(ordering->head, cell, access));
  if (changes_group(cell, access)) TRY(change_group(ordering, cell));
  TRY(follow(ordering, ordering->head, cell->writer));
  return access_shares(access) ? make_room_for_sharer(ordering, cell)
                               : follow_sharers(ordering, ordering->head, cell);
}

static bool last_shared_by(const struct cell *cell, struct ticket task) {
  return cell->sharers.count && ticket_same(cell->sharers.items[cell->sharers.count - 1], task);
}

void cell_record(struct cell *cell, struct ticket task, const struct operand *access) {
  if (!access_shares(access)) {
    cell->writer = task;
    cell->sharers.count = 0;
    cell->commuting = false;
  } else if (!ticket_same(cell->writer, task) && !last_shared_by(cell, task)) {
    ARRAY_APPEND(cell->sharers) = task;
  }
}

/* ---- Looking ahead ---- */

/* A join's generation is no task's number, but it stands for many tasks, so "soon" will do. Of
 * several pending writers only the last is known, and the first may be due at any moment. */
uint64_t cell_next_use(const struct cell *cell) {
  if (ticket_pending(cell->writer)) return 0;
  for (unsigned i = 0; i < cell->sharers.count; i++) {
    struct ticket sharer = cell->sharers.items[i];
    if (ticket_pending(sharer)) return sharer.generation & NOT_A_TASK ? 0 : sharer.generation;
  }
  return NEVER_USED;
}
