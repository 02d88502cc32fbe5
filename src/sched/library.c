/* Policies from shared libraries. */
#include "base/library.h"
#include "base/file.h"

#include <iris/policy.h>

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <string.h>

typedef irt_status policy_entry(irt_runtime *, const irt_policy_table **, void **);

/* The loader maps a file without looking at its size, and then dies on a page that is missing. */
static bool is_whole_library(const blob *contents) {
  ElfW(Ehdr) header;
  if (contents->size < sizeof header) return false;
  memcpy(&header, contents->data, sizeof header);
  return memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 &&
         header.e_shoff + (size_t)header.e_shnum * header.e_shentsize <= contents->size;
}

/* A library must call this copy of the engine, though Lua and Python load their modules with
 * private symbols. */
static void publish_engine(void) {
  static const char inside_engine = 0;
  const char *path = library_path(&inside_engine);
  void *engine = path ? dlopen(path, RTLD_NOW | RTLD_NOLOAD | RTLD_GLOBAL) : NULL;
  if (engine) dlclose(engine);
}

static irt_status open_copy(const char *path, const blob *contents, const char *directory,
                            void **library) {
  file_path copy;
  if (!path_format(copy, "%s/policy.so", directory) || !file_replace(copy, contents))
    return irt_fail(IRT_SYSTEM_FAILED, "cannot copy %s to %s: %s", path, directory,
                    strerror(errno));
  publish_engine();
  *library = library_open(copy);
  if (*library) return IRT_OK;
  const char *cause = dlerror();
  size_t skipped = strncmp(cause, copy, strlen(copy)) == 0 ? strlen(copy) + strlen(": ") : 0;
  return irt_fail(IRT_INVALID, "%s: %s", path, cause + skipped);
}

/* The loader knows a library by its path, and would give the old code back. A private copy is new
 * each time, and cannot be overwritten while it runs. */
static irt_status open_afresh(const char *path, blob *contents, void **library) {
  errno = 0;
  if (!file_read(path, contents) && errno)
    return irt_fail(IRT_SYSTEM_FAILED, "cannot read %s: %s", path, strerror(errno));
  if (!is_whole_library(contents))
    return irt_fail(IRT_INVALID, "%s is not a shared library, or only part of one", path);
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
