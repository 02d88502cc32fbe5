/* One region of a buffer's `order`. Needs the buffer's order lock. Private to task/. */
#ifndef IRT_CELL_H
#define IRT_CELL_H

#include "task/order.h"

/* The sharers all follow the writer, and none follows another. They are readers, or else updates
 * that commute. */
struct cell {
  struct ticket writer;
  ARRAY_OF(struct ticket) sharers;
  bool commuting;
};

static inline bool access_shares(const struct operand *access) {
  return access->mode == IRT_READ || access->commutes;
}

/* Makes the task's head follow what the access must, and room for cell_record, which cannot fail.
 */
irt_status cell_gather(struct ordering *ordering, struct cell *cell, const struct operand *access);
void cell_record(struct cell *cell, struct ticket task, const struct operand *access);

void cell_drop_finished(struct cell *cell);
uint64_t cell_next_use(const struct cell *cell);

bool cells_are_many(struct regions *map, const struct box *box);

/* Makes one cell of `box`, at the price that what follows any part of it follows all. */
irt_status cells_collapse(struct ordering *ordering, struct regions *map, const struct box *box);

#endif
