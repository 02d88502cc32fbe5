/* Finds the libraries of a ROCm installation. */
#include "backend/hip/hip.h"

#include <dlfcn.h>
#include <errno.h>
#include <libgen.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>

enum { NEWEST_MAJOR = 7, OLDEST_MAJOR = 5 };

static void note_folder(hip_library *found) {
  struct link_map *map = NULL;
  file_path path = "";
  if (dlinfo(found->handle, RTLD_DI_LINKMAP, (void *)&map) == 0)
    path_format(path, "%s", map->l_name);
  path_format(found->folder, "%s", dirname(path));
}

/* With an empty `root`, on the library path. `obstacle` gets the reason for the first that is there
 * and cannot be loaded. */
static bool try_file(const char *root, const char *name, hip_library *found, file_path obstacle) {
  file_path path;
  path_format(path, "%s%s%s.%d", root, *root ? "/lib/" : "", name, found->major);
  found->handle = library_open(path);
  if (found->handle) {
    note_folder(found);
    return true;
  }
  const char *failure = dlerror();
  bool is_absent = strstr(failure, name) && strstr(failure, strerror(ENOENT));
  if (!is_absent && !obstacle[0]) path_format(obstacle, "%s", failure);
  return false;
}

static bool try_root(const char *root, const char *name, hip_library *found, file_path obstacle) {
  for (found->major = NEWEST_MAJOR; found->major >= OLDEST_MAJOR; found->major--)
    if (try_file(root, name, found, obstacle)) return true;
  found->major = OLDEST_MAJOR;
  return strcmp(name, HIP_COMPILER) == 0 && try_file(root, HIP_RUNTIME, found, obstacle);
}

irt_status hip_find_library(const char *name, irt_status absent, hip_library *found) {
  const char *chosen = secure_getenv("ROCM_PATH");
  file_path obstacle = "";
  if ((chosen && *chosen && try_root(chosen, name, found, obstacle)) ||
      try_root("", name, found, obstacle) || try_root("/opt/rocm", name, found, obstacle))
    return IRT_OK;
  if (obstacle[0]) return irt_fail(absent, "ROCm's %s cannot be loaded: %s", name, obstacle);
  return irt_fail(
      absent, "no ROCm (%s.5, .6 or .7 was not found): install it, or set ROCM_PATH to it", name);
}
