/* A text file that is written quickly, and is complete after every flush. */
#ifndef IRT_SHEET_H
#define IRT_SHEET_H

#include "base/base.h"

#include <string.h>

enum { SHEET_BYTES = 64 << 10 };

struct sheet {
  int file; /* -1 if there is none */
  char *path;
  const char *ending;
  bool begun, seekable;
  int error; /* the first errno */
  size_t used;
  char text[SHEET_BYTES];
};

/* What the file holds stays until something is written. A NULL `path` opens nothing. */
irt_status sheet_open(struct sheet *sheet, const char *path, const char *ending);

static inline bool sheet_is_open(const struct sheet *sheet) { return sheet->path != NULL; }
bool sheet_file_is_empty(const struct sheet *sheet);

void sheet_spill(struct sheet *sheet);
void sheet_flush(struct sheet *sheet);

/* Prints a failure to write, since there is nobody left to return it to. */
void sheet_close(struct sheet *sheet);

/* `size` is far below SHEET_BYTES. */
static inline void put_bytes(struct sheet *sheet, const void *bytes, size_t size) {
  if (sheet->used + size > SHEET_BYTES) sheet_spill(sheet);
  memcpy(sheet->text + sheet->used, bytes, size);
  sheet->used += size;
}

static inline void put(struct sheet *sheet, const char *text) {
  put_bytes(sheet, text, strlen(text));
}

/* Writes backwards from `end`, with a point before the last `decimals` digits. Returns the start.
 */
char *format_fixed(char *end, uint64_t number, unsigned decimals);
void put_fixed(struct sheet *sheet, uint64_t number, unsigned decimals);

static inline void put_number(struct sheet *sheet, uint64_t number) { put_fixed(sheet, number, 0); }

static inline uint64_t nanoseconds(double seconds) {
  return seconds > 0 ? (uint64_t)(int64_t)(seconds * 1e9) : 0;
}

#endif
