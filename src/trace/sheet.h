/* A text file that is written quickly, and is complete after every flush. */
#ifndef IRT_SHEET_H
#define IRT_SHEET_H

#include "base/array.h"

/* Enough for a line of either format, apart from what users named. */
enum { LINE_BYTES = 2048 };

struct sheet {
  int file;
  char *path; /* NULL unless it is open */
  const char *ending;
  bool begun, seekable, is_error_known;
  int error;           /* the first errno */
  ARRAY_OF(char) text; /* not yet written */
};

/* What the file holds stays until something is written. A NULL `path` opens nothing. */
irt_status sheet_open(struct sheet *sheet, const char *path, const char *ending);

static inline bool sheet_is_open(const struct sheet *sheet) { return sheet->path != NULL; }
bool sheet_file_is_empty(const struct sheet *sheet);

/* Whether two descriptors lead to one regular file. */
bool same_file(int a, int b);

/* Where up to `bytes` may be put, or NULL if memory is short. */
char *sheet_room(struct sheet *sheet, size_t bytes);

static inline void sheet_advance(struct sheet *sheet, const char *end) {
  sheet->text.count = (unsigned)(end - sheet->text.items);
}

void sheet_flush(struct sheet *sheet);

/* Prints a failure to write, since there is nobody left to return it to. */
void sheet_close(struct sheet *sheet);

#endif
