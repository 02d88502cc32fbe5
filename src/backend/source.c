#include "backend/source.h"

#include <string.h>

void source_append_code(blob *text, const irt_kernel_version *version) {
  static const char mark[] = {'\xEF', '\xBB', '\xBF'};
  bool marked = version->code_size >= sizeof mark && memcmp(version->code, mark, sizeof mark) == 0;
  size_t skipped = marked ? sizeof mark : 0;
  blob_append(text, version->code + skipped, version->code_size - skipped);
}

void source_append_named(blob *text, const irt_kernel_desc *kernel,
                         const irt_kernel_version *version) {
  blob_append_text(text, "#line 1 \"");
  for (const char *c = version->path ? version->path : kernel->name; *c; c++) {
    if (*c == '"' || *c == '\\') blob_append_text(text, "\\");
    blob_append(text, *c == '\n' || *c == '\r' ? " " : c, 1);
  }
  blob_append_text(text, "\"\n");
  source_append_code(text, version);
}

irt_status source_rejected(const irt_kernel_desc *kernel, const char *compiler, const char *log) {
  size_t length = strlen(log);
  while (length > 0 && log[length - 1] == '\n') length--;
  return irt_fail(IRT_BUILD_FAILED, "%s could not build kernel '%s':\n%.*s", compiler, kernel->name,
                  (int)length, log);
}

const char *source_scratch_name(const irt_kernel_desc *kernel) {
  for (size_t i = 0; i < kernel->param_count; i++) {
    const irt_param *param = &kernel->params[i];
    if (param->kind == IRT_PARAM_SCRATCH) return param->name ? param->name : "";
  }
  return NULL;
}

irt_status source_excess_scratch(const irt_kernel_desc *kernel, size_t room) {
  return irt_fail(IRT_INVALID,
                  "kernel '%s' is given too much scratch memory: this device leaves it %zu bytes",
                  kernel->name, room);
}

irt_status source_check_scratch(const irt_kernel_desc *kernel, const irt_launch_arg *args,
                                size_t room) {
  size_t left = room;
  for (size_t i = 0; i < kernel->param_count; i++) {
    size_t scratch = kernel->params[i].kind == IRT_PARAM_SCRATCH ? args[i].size : 0;
    if (scratch > left) return source_excess_scratch(kernel, room);
    left -= scratch;
  }
  return IRT_OK;
}

irt_status source_check_count(const irt_kernel_desc *kernel, const char *title, size_t count) {
  if (count == kernel->param_count) return IRT_OK;
  return irt_fail(IRT_BUILD_FAILED,
                  "the parameters of kernel '%s' number %zu, but %zu in its %s version",
                  kernel->name, kernel->param_count, count, title);
}

irt_status source_check_local_memory(const irt_kernel_desc *kernel, size_t used, size_t most) {
  if (used <= most) return IRT_OK;
  return irt_fail(IRT_BUILD_FAILED,
                  "kernel '%s' has %zu bytes of __local memory; the device has %zu", kernel->name,
                  used, most);
}
