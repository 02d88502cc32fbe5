/* libnvrtc.so: NVRTC's entry points, on g++. */
#include "../gpu/compiler.h"
#include "../gpu/support.h"
#include "exports.h"

#include <fnmatch.h>
#include <string.h>

enum {
  NVRTC_ERROR_INVALID_INPUT = 3,
  NVRTC_ERROR_INVALID_PROGRAM = 4,
  NVRTC_ERROR_INVALID_OPTION = 5,
  NVRTC_ERROR_COMPILATION = 6,
  NVRTC_ERROR_NO_NAME_EXPRESSIONS_AFTER_COMPILATION = 8,
  NVRTC_ERROR_NO_LOWERED_NAMES_BEFORE_COMPILATION = 9,
  NVRTC_ERROR_NAME_EXPRESSION_NOT_VALID = 10
};

struct native_source {
  gpu_program unit;
  bool has_cubin; /* only for a real architecture, not a virtual one */
};

const char *nvrtcGetErrorString(nvrtcResult error) {
#define NAME(result) [result] = #result
  static const char *const names[] = {NAME(NVRTC_SUCCESS),
                                      NAME(NVRTC_ERROR_INVALID_INPUT),
                                      NAME(NVRTC_ERROR_INVALID_PROGRAM),
                                      NAME(NVRTC_ERROR_INVALID_OPTION),
                                      NAME(NVRTC_ERROR_COMPILATION),
                                      NAME(NVRTC_ERROR_NO_NAME_EXPRESSIONS_AFTER_COMPILATION),
                                      NAME(NVRTC_ERROR_NO_LOWERED_NAMES_BEFORE_COMPILATION),
                                      NAME(NVRTC_ERROR_NAME_EXPRESSION_NOT_VALID)};
#undef NAME
  return error < sizeof names / sizeof *names && names[error] ? names[error]
                                                              : "NVRTC_ERROR unknown";
}

nvrtcResult nvrtcGetNumSupportedArchs(int *count) {
  *count = 1;
  return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetSupportedArchs(int *archs) {
  archs[0] = COMPUTE_CAPABILITY;
  return NVRTC_SUCCESS;
}

nvrtcResult nvrtcCreateProgram(nvrtcProgram *program, const char *source, const char *name,
                               int header_count, const char *const *headers,
                               const char *const *header_names) {
  if (!source) return NVRTC_ERROR_INVALID_INPUT;
  *program = gpu_new(sizeof **program);
  gpu_program *unit = &(*program)->unit;
  unit->source = gpu_must(strdup(source));
  unit->name = gpu_must(strdup(name && *name ? name : "default_program"));
  for (int i = 0; i < header_count; i++) {
    gpu_strings_add(&unit->header_names, header_names[i]);
    gpu_strings_add(&unit->header_texts, headers[i]);
  }
  gpu_strings_add(&unit->flags, "-D__CUDACC__");
  gpu_strings_add(&unit->flags, "-D__CUDACC_RTC__");
  gpu_strings_add(&unit->flags, "-D__CUDA_ARCH__=900");
  return NVRTC_SUCCESS;
}

nvrtcResult nvrtcDestroyProgram(nvrtcProgram *program) {
  if (!program || !*program) return NVRTC_ERROR_INVALID_PROGRAM;
  gpu_program_clear(&(*program)->unit);
  free(*program);
  *program = NULL;
  return NVRTC_SUCCESS;
}

nvrtcResult nvrtcAddNameExpression(nvrtcProgram program, const char *expression) {
  if (program->unit.log) return NVRTC_ERROR_NO_NAME_EXPRESSIONS_AFTER_COMPILATION;
  gpu_strings_add(&program->unit.expressions, expression);
  return NVRTC_SUCCESS;
}

static bool matches(const char *patterns, const char *option) {
  return fnmatch(patterns, option, FNM_EXTMATCH) == 0;
}

static bool take_option(nvrtcProgram program, const char *option) {
  if (matches("-[DIU]?*", option))
    gpu_strings_add(&program->unit.flags, option);
  else if (matches("@(-arch|--gpu-architecture)=@(sm|compute)_90", option))
    program->has_cubin = strstr(option, "=sm_") != NULL;
  else
    return matches("?(-)-@(default-device|device-as-default-execution-space|std=c++*|w|lineinfo|"
                   "disable-warnings|use_fast_math|restrict|fmad=*|ftz=*|prec-*=*|diag-suppress=*|"
                   "device-int128|include-path=*)",
                   option);
  return true;
}

nvrtcResult nvrtcCompileProgram(nvrtcProgram program, int option_count,
                                const char *const *options) {
  if (program->unit.log) return NVRTC_ERROR_INVALID_PROGRAM;
  for (int i = 0; i < option_count; i++) {
    if (take_option(program, options[i])) continue;
    gpu_require(asprintf(&program->unit.log, "unrecognized option %s", options[i]) > 0, "asprintf");
    return NVRTC_ERROR_INVALID_OPTION;
  }
  return gpu_compile(&program->unit) ? NVRTC_SUCCESS : NVRTC_ERROR_COMPILATION;
}

nvrtcResult nvrtcGetLoweredName(nvrtcProgram program, const char *expression, const char **name) {
  const gpu_program *unit = &program->unit;
  if (!unit->image) return NVRTC_ERROR_NO_LOWERED_NAMES_BEFORE_COMPILATION;
  for (size_t i = 0; i < unit->expressions.count; i++) {
    if (strcmp(unit->expressions.items[i], expression) != 0) continue;
    *name = unit->symbols.items[i];
    return NVRTC_SUCCESS;
  }
  return NVRTC_ERROR_NAME_EXPRESSION_NOT_VALID;
}

static nvrtcResult measure(const char *text, size_t *size) {
  if (!text) return NVRTC_ERROR_INVALID_PROGRAM;
  *size = strlen(text) + 1;
  return NVRTC_SUCCESS;
}

static nvrtcResult hand_over(const char *text, char *to) {
  if (!text) return NVRTC_ERROR_INVALID_PROGRAM;
  memcpy(to, text, strlen(text) + 1);
  return NVRTC_SUCCESS;
}

static const char *log_of(nvrtcProgram program) { return program->unit.log ?: ""; }

nvrtcResult nvrtcGetProgramLogSize(nvrtcProgram program, size_t *size) {
  return measure(log_of(program), size);
}

nvrtcResult nvrtcGetProgramLog(nvrtcProgram program, char *log) {
  return hand_over(log_of(program), log);
}

nvrtcResult nvrtcGetCUBINSize(nvrtcProgram program, size_t *size) {
  *size = 0;
  return program->has_cubin ? measure(program->unit.image, size) : NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetCUBIN(nvrtcProgram program, char *cubin) {
  return program->has_cubin ? hand_over(program->unit.image, cubin) : NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetPTXSize(nvrtcProgram program, size_t *size) {
  return measure(program->unit.image, size);
}

nvrtcResult nvrtcGetPTX(nvrtcProgram program, char *ptx) {
  return hand_over(program->unit.image, ptx);
}
