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

static char *format_digits(char *end, uint64_t number) {
  for (; number >= 100; number /= 100) {
    unsigned pair = (unsigned)(number % 100);
    *--end = (char)('0' + pair % 10);
    *--end = (char)('0' + pair / 10);
  }
  *--end = (char)('0' + number % 10);
  if (number >= 10) *--end = (char)('0' + number / 10);
  return end;
}

char *format_fixed(char *end, uint64_t number, unsigned decimals) {
  for (unsigned i = 0; i < decimals; i++, number /= 10) *--end = (char)('0' + number % 10);
  if (decimals) *--end = '.';
  return format_digits(end, number);
}

static unsigned digit_count(uint64_t number) {
  unsigned count = 1;
  for (uint64_t next = 10; count < 20 && number >= next; next *= 10) count++;
  return count;
}

/* In place, since copying bytes that were just written one by one stalls the processor. */
void put_fixed(struct sheet *sheet, uint64_t number, unsigned decimals) {
  size_t length = max_size(digit_count(number), decimals + 1) + (decimals > 0);
  if (sheet->used + length > SHEET_BYTES) sheet_spill(sheet);
  sheet->used += length;
  format_fixed(sheet->text + sheet->used, number, decimals);
}
