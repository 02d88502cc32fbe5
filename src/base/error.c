#include <iris/runtime.h>

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* Room for the start of a compiler's log, which holds its first errors. */
enum { MESSAGE_SIZE = 4096 };

static _Thread_local char last_error[MESSAGE_SIZE];

const char *irt_status_text(irt_status status) {
#define TEXT(name, text) [name] = (text),
  static const char *const texts[] = {IRT_STATUS_LIST(TEXT)};
#undef TEXT
  return (size_t)status < sizeof texts / sizeof *texts ? texts[status] : "unknown status";
}

const char *irt_last_error(void) { return last_error; }

irt_status irt_fail(irt_status status, const char *format, ...) {
  char message[MESSAGE_SIZE]; /* the arguments may point into last_error */
  va_list args;
  va_start(args, format);
  vsnprintf(message, sizeof message, format, args);
  va_end(args);
  memcpy(last_error, message, strlen(message) + 1);
  return status;
}
