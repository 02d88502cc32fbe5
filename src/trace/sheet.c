#include "trace/sheet.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { SPILL_BYTES = 64 << 10, MOST_ROOM = 1 << 30 };

irt_status sheet_open(struct sheet *sheet, const char *path, const char *ending) {
  if (!path) return IRT_OK;
  sheet->file = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
  if (sheet->file < 0)
    return irt_fail(IRT_SYSTEM_FAILED, "cannot write %s: %s", path, strerror(errno));
  struct stat status;
  sheet->seekable = fstat(sheet->file, &status) == 0 && S_ISREG(status.st_mode);
  sheet->ending = ending;
  sheet->path = strdup(path);
  if (sheet->path) return IRT_OK;
  close(sheet->file);
  return out_of_memory();
}

bool sheet_file_is_empty(const struct sheet *sheet) {
  struct stat status;
  return fstat(sheet->file, &status) != 0 || status.st_size == 0;
}

static void write_all(struct sheet *sheet, const char *text, size_t size) {
  while (size && !sheet->error) {
    ssize_t written = write(sheet->file, text, size);
    if (written < 0 && errno != EINTR) sheet->error = errno;
    if (written <= 0) continue;
    text += written;
    size -= (size_t)written;
  }
}

/* Some file systems are slow to close a file that was truncated, even an empty one. */
static void spill(struct sheet *sheet) {
  if (!sheet->begun && !sheet_file_is_empty(sheet) && ftruncate(sheet->file, 0) != 0)
    sheet->error = errno;
  sheet->begun = true;
  write_all(sheet, sheet->text.items, sheet->text.count);
  sheet->text.count = 0;
}

char *sheet_room(struct sheet *sheet, size_t bytes) {
  if (sheet->text.count >= SPILL_BYTES) spill(sheet);
  if (bytes <= MOST_ROOM && ARRAY_RESERVE(sheet->text, (unsigned)bytes) == IRT_OK)
    return sheet->text.items + sheet->text.count;
  sheet->error = ENOMEM;
  return NULL;
}

/* What comes next overwrites the ending, so a process that dies leaves a file that can be read. */
void sheet_flush(struct sheet *sheet) {
  if (!sheet->text.count) return;
  spill(sheet);
  if (!sheet->seekable) return;
  write_all(sheet, sheet->ending, strlen(sheet->ending));
  lseek(sheet->file, -(off_t)strlen(sheet->ending), SEEK_CUR);
}

void sheet_close(struct sheet *sheet) {
  if (!sheet_is_open(sheet)) return;
  if (sheet->text.count) spill(sheet);
  if (sheet->begun) write_all(sheet, sheet->ending, strlen(sheet->ending));
  if (close(sheet->file) != 0 && !sheet->error) sheet->error = errno;
  if (sheet->error)
    fprintf(stderr, "iris: %s is incomplete: %s\n", sheet->path, strerror(sheet->error));
  free(sheet->text.items);
  free(sheet->path);
  sheet->path = NULL;
}
