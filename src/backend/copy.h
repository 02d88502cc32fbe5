/* Shapes of copies, apart from any driver. */
#ifndef IRT_BACKEND_COPY_H
#define IRT_BACKEND_COPY_H

#include <iris/backend.h>

/* The same copy in the fewest dimensions: `rows` is 1 only if `slices` is. With one slice, the
 * slice pitches are those of `rows` rows. */
irt_copy copy_simplified(const irt_copy *copy);

/* For shapes that a driver refuses: calls `copy_row` with each row as a copy of its own. */
irt_status copy_row_by_row(void *stream, const irt_copy *copy,
                           irt_status (*copy_row)(void *stream, const irt_copy *row));

#endif
