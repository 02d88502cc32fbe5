/* AMD's target IDs: a processor and its features, as in "gfx90a:sramecc+:xnack-". Code that does
 * not name a feature runs with it on or off. */
#include "backend/hip/hip.h"

#include <dlfcn.h>
#include <string.h>

#define TRIPLE "amdgcn-amd-amdhsa--"

enum { UNSUITED, PERHAPS, SAME_PROCESSOR };

unsigned hip_rank(const char *target, const char *arch) {
  /* Only the runtime knows which processors "gfx11-generic" and "amdgcnspirv" stand for. */
  if (strstr(target, "-generic") || strstr(target, "spirv")) return PERHAPS;
  size_t length = strcspn(target, ":");
  if (length != strcspn(arch, ":") || memcmp(target, arch, length) != 0) return UNSUITED;
  unsigned rank = SAME_PROCESSOR;
  for (const char *feature = target + length; *feature; feature += length, rank++) {
    length = 1 + strcspn(feature + 1, ":");
    if (!memmem(arch, strlen(arch), feature, length)) return UNSUITED;
  }
  return rank;
}

/* ---- Asking comgr, the library that hiprtc compiles with ---- */

typedef struct comgr_api {
  COMGR_FUNCTIONS(LIBRARY_MEMBER)
} comgr_api;

static bool try_comgr(const char *folder, int version, comgr_api *api) {
  static const char *const names[] = {COMGR_FUNCTIONS(LIBRARY_NAME)};
  file_path path;
  path_format(path, "%s%slibamd_comgr.so.%d", folder, *folder ? "/" : "", version);
  void *library = library_open(path);
  return library && !library_bind(library, names, COUNT_OF(names), api);
}

/* Version 3 came with ROCm 6.4. */
static bool find_comgr(const hip_library *hiprtc, comgr_api *api) {
  const char *folders[] = {hiprtc->folder, ""};
  int newest = hiprtc->major >= 6 ? 3 : 2, oldest = hiprtc->major >= 7 ? 3 : 2;
  for (size_t i = 0; i < COUNT_OF(folders); i++)
    for (int version = newest; version >= oldest; version--)
      if (try_comgr(folders[i], version, api)) return true;
  return false;
}

static irt_status refuse(const comgr_api *api, const char *target) {
  blob known = {0};
  size_t count = 0;
  api->amd_comgr_get_isa_count(&count);
  const char *name = NULL;
  for (size_t i = 0; i < count && api->amd_comgr_get_isa_name(i, &name) == 0; i++) {
    blob_append_text(&known, " ");
    blob_append_text(&known, name + (strstr(name, TRIPLE) == name ? strlen(TRIPLE) : 0));
  }
  irt_fail(IRT_INVALID, "this hiprtc cannot compile for '%s'. Its processors are%s", target,
           blob_text(&known));
  blob_free(&known);
  return IRT_INVALID;
}

irt_status hip_check_target(const hip_library *hiprtc, const char *target) {
  comgr_api api = {0};
  if (!find_comgr(hiprtc, &api))
    return irt_fail(IRT_BUILD_FAILED,
                    "hiprtc needs libamd_comgr, which is not in %s or on the library path",
                    hiprtc->folder);
  file_path name;
  amd_comgr_metadata_node_t metadata = {0};
  if (!path_format(name, TRIPLE "%s", target) ||
      api.amd_comgr_get_isa_metadata(name, &metadata) != AMD_COMGR_STATUS_SUCCESS)
    return refuse(&api, target);
  api.amd_comgr_destroy_metadata(metadata);
  return IRT_OK;
}
