/* Running a compiler that is a program of its own. */
#ifndef IRT_TOOL_H
#define IRT_TOOL_H

#include "base/blob.h"

typedef struct tool_words {
  const char *const *items;
  size_t count;
} tool_words;

#define TOOL_WORDS(array) ((tool_words){(array), COUNT_OF(array)})

enum { TOOL_PARTS = 5 };

typedef struct tool_call {
  const char *title; /* what messages call it */
  const char *program;
  tool_words arguments[TOOL_PARTS]; /* one part after another; any may be empty */
  const char *log_file, *product_file;
} tool_call;

/* Fills the empty `product` with the file that the tool makes, or fails with what it printed. */
irt_status tool_run(const tool_call *call, const irt_kernel_desc *kernel, blob *product);

#endif
