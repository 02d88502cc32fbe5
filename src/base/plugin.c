#include "base/plugin.h"

#include "base/file.h"
#include "base/library.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <string.h>

/* The loader maps a file without looking at its size, and then dies on a page that is missing. */
static bool is_whole_library(const blob *contents) {
  ElfW(Ehdr) header;
  if (contents->size < sizeof header) return false;
  memcpy(&header, contents->data, sizeof header);
  return memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 &&
         header.e_shoff + (size_t)header.e_shnum * header.e_shentsize <= contents->size;
}

irt_status plugin_read(const char *path, blob *contents) {
  errno = 0;
  if (!file_read(path, contents) && errno)
    return irt_fail(IRT_SYSTEM_FAILED, "cannot read %s: %s", path, strerror(errno));
  if (is_whole_library(contents)) return IRT_OK;
  return irt_fail(IRT_INVALID, "%s is not a shared library, or only part of one", path);
}

/* A library must call this copy of the engine, though Lua and Python load their modules with
 * private symbols. */
static void publish_engine(void) {
  static const char inside_engine = 0;
  const char *path = library_path(&inside_engine);
  void *engine = path ? dlopen(path, RTLD_NOW | RTLD_NOLOAD | RTLD_GLOBAL) : NULL;
  if (engine) dlclose(engine);
}

irt_status plugin_open(const char *file, const char *name, void **library) {
  publish_engine();
  *library = library_open(file);
  if (*library) return IRT_OK;
  const char *cause = dlerror();
  size_t skipped = strncmp(cause, file, strlen(file)) == 0 ? strlen(file) + strlen(": ") : 0;
  return irt_fail(IRT_INVALID, "%s: %s", name, cause + skipped);
}
