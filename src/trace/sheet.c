#include "trace/sheet.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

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

void sheet_spill(struct sheet *sheet) {
  if (!sheet->begun && sheet->seekable && ftruncate(sheet->file, 0) != 0) sheet->error = errno;
  sheet->begun = true;
  write_all(sheet, sheet->text, sheet->used);
  sheet->used = 0;
}

/* What comes next overwrites the ending, so a process that dies leaves a file that can be read. */
void sheet_flush(struct sheet *sheet) {
  if (!sheet->used) return;
  sheet_spill(sheet);
  if (!sheet->seekable) return;
  write_all(sheet, sheet->ending, strlen(sheet->ending));
  lseek(sheet->file, -(off_t)strlen(sheet->ending), SEEK_CUR);
}

void sheet_close(struct sheet *sheet) {
  if (!sheet_is_open(sheet)) return;
  if (sheet->begun || sheet->used) {
    put(sheet, sheet->ending);
    sheet_spill(sheet);
  }
  if (close(sheet->file) != 0 && !sheet->error) sheet->error = errno;
  if (sheet->error)
    fprintf(stderr, "iris: %s is incomplete: %s\n", sheet->path, strerror(sheet->error));
  free(sheet->path);
  sheet->path = NULL;
}

char *format_fixed(char *end, uint64_t number, unsigned decimals) {
  for (unsigned i = 0; i < decimals; i++, number /= 10) *--end = (char)('0' + number % 10);
  if (decimals) *--end = '.';
  do *--end = (char)('0' + number % 10);
  while (number /= 10);
  return end;
}

void put_fixed(struct sheet *sheet, uint64_t number, unsigned decimals) {
  enum { ROOM = 32 };
  char digits[2 * ROOM] = "";
  const char *start = format_fixed(digits + ROOM, number, decimals);
  put_bytes(sheet, start, ROOM); /* a constant size is copied faster */
  sheet->used -= (size_t)(start - digits);
}
