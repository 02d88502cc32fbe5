/* Quick formatting. Each function writes at `at`, where the caller has made room, and returns the
 * end of what it wrote. */
#ifndef IRT_TEXT_H
#define IRT_TEXT_H

#include "base/base.h"

#include <string.h>

static inline char *put(char *at, const char *text) { return mempcpy(at, text, strlen(text)); }

char *put_number(char *at, uint64_t number);

/* `units` of 10^-decimals, with a point. */
char *put_fixed(char *at, uint64_t units, unsigned decimals);

/* With its quotes. A byte of `text` takes at most 6. */
char *put_json_string(char *at, const char *text);

/* Quoted if need be. A byte of `text` takes at most 2. */
char *put_csv_cell(char *at, const char *text);

static inline uint64_t nanoseconds(double seconds) {
  return seconds > 0 ? (uint64_t)(int64_t)(seconds * 1e9) : 0;
}

#endif
