#include "backend/cuda/nvrtc.h"

#include <dirent.h>
#include <dlfcn.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { OLDEST_MAJOR = 11, MOST_ARCHS = 128 };

static uint32_t newest_arch(const nvrtc_api *api, uint32_t card_arch) {
  int count = 0, archs[MOST_ARCHS];
  if (api->nvrtcGetNumSupportedArchs(&count) != NVRTC_SUCCESS || count > MOST_ARCHS ||
      api->nvrtcGetSupportedArchs(archs) != NVRTC_SUCCESS)
    return 0;
  uint32_t newest = 0;
  for (int i = 0; i < count; i++)
    if ((uint32_t)archs[i] <= card_arch && (uint32_t)archs[i] > newest) newest = (uint32_t)archs[i];
  return newest;
}

static bool try_library(const char *name, uint32_t card_arch, nvrtc *found) {
  static const char *const names[] = {NVRTC_FUNCTIONS(LIBRARY_NAME)};
  void *library = library_open(name);
  if (!library) return false;
  bool complete = !library_bind(library, names, COUNT_OF(names), &found->api);
  dlclose(library);
  found->arch = complete ? newest_arch(&found->api, card_arch) : 0;
  return found->arch != 0;
}

/* NVRTC opens this companion by its bare name, which off the library path works only if it is
 * loaded already. */
static void load_builtins(const char *folder) {
  static const char prefix[] = "libnvrtc-builtins.so.";
  DIR *listing = opendir(folder);
  if (!listing) return;
  file_path path;
  for (const struct dirent *item; (item = readdir(listing));)
    if (strncmp(item->d_name, prefix, strlen(prefix)) == 0 &&
        path_format(path, "%s/%s", folder, item->d_name))
      library_open(path);
  closedir(listing);
}

static bool try_toolkit(const char *root, const char *name, uint32_t card_arch, nvrtc *found) {
  static const char *const folders[] = {"lib64", "lib"};
  file_path folder, path;
  for (size_t i = 0; root && *root && i < COUNT_OF(folders); i++) {
    if (!path_format(folder, "%s/%s", root, folders[i]) ||
        !path_format(path, "%s/%s", folder, name) || access(path, R_OK) != 0)
      continue;
    load_builtins(folder); /* first: once NVRTC is loaded, other threads find it and compile */
    if (try_library(path, card_arch, found)) return true;
  }
  return false;
}

static bool try_version(int major, uint32_t card_arch, nvrtc *found) {
  file_path name;
  path_format(name, "libnvrtc.so.%d%s", major, major == OLDEST_MAJOR ? ".2" : "");
  return try_library(name, card_arch, found) ||
         try_toolkit(secure_getenv("CUDA_HOME"), name, card_arch, found) ||
         try_toolkit(secure_getenv("CUDA_PATH"), name, card_arch, found) ||
         try_toolkit("/usr/local/cuda", name, card_arch, found);
}

/* NVIDIA's layout has lib beside include; Debian's has lib/<architecture>. */
static void find_headers(nvrtc *found) {
  file_path folder, header;
  path_format(folder, "%s", found->path);
  char *root = dirname(folder);
  for (int level = 0; level < 2; level++) {
    root = dirname(root);
    if (path_format(header, "%s/include/cuda_fp16.h", root) && access(header, R_OK) == 0 &&
        path_format(found->include, "%s/include", root))
      return;
  }
  found->include[0] = '\0';
}

/* A driver runs what any NVRTC of its own major version or an earlier one makes. */
irt_status nvrtc_find(int driver_version, uint32_t card_arch, nvrtc *found) {
  int newest = driver_version / 1000;
  for (int major = newest; major >= OLDEST_MAJOR; major--) {
    if (!try_version(major, card_arch, found)) continue;
    const char *loaded = library_path((const void *)found->api.nvrtcCreateProgram);
    if (!realpath(loaded, found->path)) path_format(found->path, "%s", loaded);
    find_headers(found);
    return IRT_OK;
  }
  return irt_fail(IRT_BUILD_FAILED,
                  "CUDA source needs NVRTC, and no libnvrtc of CUDA 11.2 to %d.x that supports "
                  "sm_%u was found: install the CUDA toolkit, or set CUDA_HOME to it",
                  newest, card_arch);
}
