#include "backend/tool.h"

#include "backend/source.h"
#include "base/process.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

static irt_status run_program(const tool_call *call, int *wait_status) {
  size_t count = 1;
  for (size_t part = 0; part < TOOL_PARTS; part++) count += call->arguments[part].count;
  const char **argv = (const char **)calloc(count + 1, sizeof *argv);
  if (!argv) return out_of_memory();
  const char **next = argv;
  *next++ = call->program;
  for (const tool_words *part = call->arguments; part < call->arguments + TOOL_PARTS; part++)
    for (size_t i = 0; i < part->count; i++) *next++ = part->items[i];
  remove(call->log_file);
  irt_status status = process_run(argv, call->log_file, wait_status);
  free((void *)argv);
  return status;
}

irt_status tool_run(const tool_call *call, const irt_kernel_desc *kernel, blob *product) {
  int wait_status = 0;
  TRY(run_program(call, &wait_status));
  if (wait_status == 0 && file_read(call->product_file, product) && product->size) return IRT_OK;
  TRY(blob_status(product));
  blob log = {0};
  file_read(call->log_file, &log);
  if (WIFSIGNALED(wait_status)) blob_append_text(&log, strsignal(WTERMSIG(wait_status)));
  irt_status status = source_rejected(kernel, call->title,
                                      log.size ? log.data : "it made nothing and gave no reason");
  blob_free(&log);
  return status;
}
