/* Clang's offload bundles, in which hipcc --genco puts a code object for each architecture. */
#include "backend/hip/hip.h"

#include <stdio.h>
#include <string.h>

#define MAGIC "__CLANG_OFFLOAD_BUNDLE__"

/* The magic is followed by a count, and then by that many of these, each with its name after it. */
typedef struct bundle_entry {
  uint64_t offset, size, name_size;
} bundle_entry;

static bool take(const blob *image, size_t *at, void *field, size_t size) {
  if (!blob_holds(image, *at, size)) return false;
  memcpy(field, image->data + *at, size);
  *at += size;
  return true;
}

/* A name is like "hipv4-amdgcn-amd-amdhsa--gfx90a:xnack-". Leaves `target` empty for the host's. */
static bool take_target(const blob *image, size_t *at, simt_arch target) {
  bundle_entry entry;
  if (!take(image, at, &entry, sizeof entry) || !blob_holds(image, entry.offset, entry.size) ||
      !blob_holds(image, *at, entry.name_size))
    return false;
  char name[256] = "";
  memcpy(name, image->data + *at, min_size(entry.name_size, sizeof name - 1));
  *at += entry.name_size;
  const char *system = strstr(name, "-amdhsa-"), *rest = system ? system + strlen("-amdhsa") : "";
  snprintf(target, sizeof(simt_arch), "%s", rest + strspn(rest, "-"));
  return true;
}

/* Lists the bundle's targets, and says whether one suits. False if the bundle is cut short. */
static bool survey(const blob *image, const char *arch, blob *targets, bool *suits) {
  size_t at = strlen(MAGIC);
  uint64_t count = 0;
  if (!take(image, &at, &count, sizeof count)) return false;
  for (simt_arch target; count > 0; count--) {
    if (!take_target(image, &at, target)) return false;
    *suits |= hip_rank(target, arch) > 0;
    blob_append_text(targets, targets->size && target[0] ? ", " : "");
    blob_append_text(targets, target);
  }
  return true;
}

/* ROCm 5 aborts the process over a bundle with nothing for the device. */
irt_status hip_check_binary(const blob *image, const char *arch) {
  if (image->size < strlen(MAGIC) || memcmp(image->data, MAGIC, strlen(MAGIC)) != 0) return IRT_OK;
  blob targets = {0};
  bool suits = false;
  irt_status status = IRT_OK;
  if (!survey(image, arch, &targets, &suits))
    status = irt_fail(IRT_BUILD_FAILED, "the binary is cut short");
  else if (!suits)
    status = irt_fail(IRT_BUILD_FAILED, "the device is %s, and the bundle has code for %s", arch,
                      targets.size ? targets.data : "no AMD GPU");
  blob_free(&targets);
  return status;
}
