/* Policies from shared libraries. */
#include "base/library.h"
#include "base/file.h"
#include "base/plugin.h"

#include <iris/policy.h>

#include <errno.h>
#include <string.h>

typedef irt_status policy_entry(irt_runtime *, const irt_policy_table **, void **);

static irt_status open_copy(const char *path, const blob *contents, const char *directory,
                            void **library) {
  file_path copy;
  if (!path_format(copy, "%s/policy.so", directory) || !file_replace(copy, contents))
    return irt_fail(IRT_SYSTEM_FAILED, "cannot copy %s to %s: %s", path, directory,
                    strerror(errno));
  return plugin_open(copy, path, library);
}

/* The loader knows a library by its path, and would give the old code back. A private copy is new
 * each time, and cannot be overwritten while it runs. */
static irt_status open_afresh(const char *path, blob *contents, void **library) {
  TRY(plugin_read(path, contents));
  file_path directory;
  TRY(temporary_directory_create(directory));
  irt_status status = open_copy(path, contents, directory, library);
  temporary_directory_remove(directory);
  return status;
}

irt_status irt_policy_load(irt_runtime *runtime, const char *name, const char *path) {
  static const char *const names[] = {"irt_policy_entry"};
  blob contents = {0};
  void *library = NULL;
  irt_status status = open_afresh(path, &contents, &library);
  blob_free(&contents);
  TRY(status);
  policy_entry *entry;
  if (library_bind(library, names, COUNT_OF(names), (void *)&entry))
    return irt_fail(IRT_INVALID, "%s does not define irt_policy_entry", path);
  const irt_policy_table *table = NULL;
  void *state = NULL;
  TRY(entry(runtime, &table, &state));
  if (!table) return irt_fail(IRT_INVALID, "%s: irt_policy_entry gave no table", path);
  return irt_policy_define(runtime, name, table, state);
}
