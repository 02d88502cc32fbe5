#include "task/kernel.h"

#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

/* ---- Checking ---- */

static bool is_pointer(const irt_param *param) {
  return param->kind == IRT_PARAM_BUFFER || param->kind == IRT_PARAM_SCRATCH;
}

static bool is_member_of(const irt_member *member, const irt_param *param) {
  return member->kind >= IRT_PARAM_SIGNED && member->kind <= IRT_PARAM_COMPLEX && member->size &&
         member->size <= param->size && member->offset <= param->size - member->size;
}

static irt_status check_struct(const irt_param *param) {
  size_t alignment = max_size(param->alignment, 1);
  if (!param->size || param->size > IRT_MAX_ARG_BYTES)
    return irt_fail(IRT_INVALID, "a struct has 1 to %d bytes, not %zu", IRT_MAX_ARG_BYTES,
                    param->size);
  if (param->size % alignment)
    return irt_fail(IRT_INVALID, "its alignment, %zu, does not divide its size", alignment);
  for (size_t i = 0; i < param->member_count; i++)
    if (!param->members || !is_member_of(&param->members[i], param))
      return irt_fail(IRT_INVALID, "member %zu is no number inside the struct", i + 1);
  return IRT_OK;
}

/* As a device lays them out. */
static size_t bytes_of_params(const irt_kernel_desc *desc) {
  size_t end = 0;
  for (size_t i = 0; i < desc->param_count; i++) {
    const irt_param *param = &desc->params[i];
    size_t size = is_pointer(param) ? sizeof(uint64_t) : param->size;
    size_t alignment = param->kind == IRT_PARAM_STRUCT ? max_size(param->alignment, 1) : size;
    end = (end + alignment - 1) / alignment * alignment + size;
  }
  return end;
}

static irt_status check_param(const irt_kernel_desc *desc, size_t index) {
  const irt_param *param = &desc->params[index];
  if (param->alignment > IRT_MAX_ALIGNMENT || param->alignment & (param->alignment - 1))
    return irt_fail(
        IRT_INVALID,
        "parameter %zu of kernel '%s' is aligned to %zu, which is no power of two up to %d",
        index + 1, desc->name, param->alignment, IRT_MAX_ALIGNMENT);
  if (is_pointer(param)) return IRT_OK;
  if (param->kind == IRT_PARAM_STRUCT) {
    if (check_struct(param) == IRT_OK) return IRT_OK;
    return irt_fail(IRT_INVALID, "parameter %zu (%s) of kernel '%s': %s", index + 1,
                    param->name ? param->name : "", desc->name, irt_last_error());
  }
  if (param->kind <= IRT_PARAM_COMPLEX && param->size && param->size <= IRT_MAX_ELEMENT)
    return IRT_OK;
  return irt_fail(IRT_INVALID, "parameter %zu of kernel '%s' is no scalar of 1 to %d bytes",
                  index + 1, desc->name, IRT_MAX_ELEMENT);
}

static const char *missing_field(const irt_kernel_version *version) {
  if (!version->backend) return "backend";
  for (size_t i = 0; i < version->prebuilt_count; i++) {
    const irt_prebuilt *built = &version->prebuilt[i];
    if (!built->target || !built->symbol || !built->code) return "prebuilt target, symbol or code";
  }
  if (version->form == IRT_FORM_FUNCTION) return version->function ? NULL : "function";
  if (version->form == IRT_FORM_LIBRARY) return version->path ? NULL : "path";
  if (version->form == IRT_FORM_CALLS && !version->path) return "path";
  return version->code ? NULL : "code";
}

static irt_status check_desc(const irt_kernel_desc *desc) {
  if (!desc->name) return irt_fail(IRT_INVALID, "a kernel needs a name");
  if (desc->param_count > IRT_MAX_ARGS)
    return irt_fail(IRT_INVALID, "kernel '%s' has %zu parameters, and the limit is %d", desc->name,
                    desc->param_count, IRT_MAX_ARGS);
  for (size_t i = 0; i < desc->param_count; i++) TRY(check_param(desc, i));
  if (bytes_of_params(desc) > IRT_MAX_ARG_BYTES)
    return irt_fail(IRT_INVALID,
                    "the parameters of kernel '%s' have %zu bytes, and the limit is %d", desc->name,
                    bytes_of_params(desc), IRT_MAX_ARG_BYTES);
  for (size_t i = 0; i < desc->version_count; i++) {
    const char *field = missing_field(&desc->versions[i]);
    if (field)
      return irt_fail(IRT_INVALID, "version %zu of kernel '%s' lacks its %s", i + 1, desc->name,
                      field);
  }
  return IRT_OK;
}

/* ---- Copying ---- */

/* The copy is made twice: first with no `start`, to learn its size. */
struct packer {
  char *start;
  size_t size;
};

/* Adds a zero byte, so that code is a string too. */
static void *pack(struct packer *packer, const void *data, size_t size) {
  if (!data) return NULL;
  char *place = packer->start ? memcpy(packer->start + packer->size, data, size) : NULL;
  packer->size += (size / alignof(max_align_t) + 1) * alignof(max_align_t);
  return place;
}

static const char *pack_text(struct packer *packer, const char *text) {
  return pack(packer, text, text ? strlen(text) : 0);
}

static const char *const *pack_words(struct packer *packer, const char *const *words,
                                     size_t count) {
  const char **packed = (const char **)pack(packer, (const void *)words, count * sizeof *words);
  for (size_t i = 0; i < count; i++) {
    const char *word = pack_text(packer, words[i]);
    if (packed) packed[i] = word;
  }
  return packed;
}

static const irt_prebuilt *pack_prebuilt(struct packer *packer, const irt_prebuilt *list,
                                         size_t count) {
  irt_prebuilt *packed = pack(packer, list, count * sizeof *list);
  for (size_t i = 0; i < count; i++) {
    irt_prebuilt built = list[i];
    built.target = pack_text(packer, built.target);
    built.symbol = pack_text(packer, built.symbol);
    built.code = pack(packer, built.code, built.size);
    if (packed) packed[i] = built;
  }
  return packed;
}

static irt_kernel_version pack_version(struct packer *packer, irt_kernel_version version,
                                       const char *kernel_name) {
  if (version.code && !version.code_size) version.code_size = strlen(version.code);
  version.backend = pack_text(packer, version.backend);
  version.entry = pack_text(packer, version.entry ? version.entry : kernel_name);
  version.code = pack(packer, version.code, version.code_size);
  version.path = pack_text(packer, version.path);
  version.options = pack_words(packer, version.options, version.option_count);
  version.prebuilt = pack_prebuilt(packer, version.prebuilt, version.prebuilt_count);
  return version;
}

static irt_param pack_param(struct packer *packer, irt_param param) {
  if (param.kind != IRT_PARAM_STRUCT) param.member_count = 0;
  param.name = pack_text(packer, param.name ? param.name : "");
  param.members = param.member_count
                      ? pack(packer, param.members, param.member_count * sizeof *param.members)
                      : NULL;
  return param;
}

static irt_kernel_desc *pack_desc(struct packer *packer, const irt_kernel_desc *desc) {
  irt_kernel_desc *packed = pack(packer, desc, sizeof *desc);
  const char *name = pack_text(packer, desc->name);
  irt_param *params = pack(packer, desc->params, desc->param_count * sizeof *params);
  for (size_t i = 0; i < desc->param_count; i++) {
    irt_param param = pack_param(packer, desc->params[i]);
    if (params) params[i] = param;
  }
  irt_kernel_version *versions =
      pack(packer, desc->versions, desc->version_count * sizeof *versions);
  for (size_t i = 0; i < desc->version_count; i++) {
    irt_kernel_version version = pack_version(packer, desc->versions[i], desc->name);
    if (versions) versions[i] = version;
  }
  if (packed)
    *packed = (irt_kernel_desc){
        name, params, desc->param_count, versions, desc->version_count, desc->needs_group};
  return packed;
}

irt_status kernel_desc_copy(const irt_kernel_desc *desc, irt_kernel_desc **copy) {
  TRY(check_desc(desc));
  struct packer measure = {0};
  pack_desc(&measure, desc);
  struct packer packer = {.start = calloc(1, measure.size)};
  if (!packer.start) return out_of_memory();
  *copy = pack_desc(&packer, desc);
  return IRT_OK;
}
