/* libnvrtc.so: NVRTC's entry points, on g++. */
#include "../gpu/rtc.h"
#include "exports.h"

static const rtc_dialect dialect = {
    .card_option = "@(-arch|--gpu-architecture)=sm_90",
    .other_options =
        "?(-)-@(@(arch|gpu-architecture)=compute_90|default-device|std=c++*|w|lineinfo|"
        "device-as-default-execution-space|disable-warnings|use_fast_math|restrict|"
        "fmad=*|ftz=*|prec-*=*|diag-suppress=*|device-int128|include-path=*)",
    .macros = {"-D__CUDACC__", "-D__CUDACC_RTC__", "-D__CUDA_ARCH__=900"}};

const char *nvrtcGetErrorString(nvrtcResult error) { return rtc_error_text(error); }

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
  return rtc_create(program, source, name, header_count, headers, header_names);
}

nvrtcResult nvrtcDestroyProgram(nvrtcProgram *program) { return rtc_destroy(program); }

nvrtcResult nvrtcAddNameExpression(nvrtcProgram program, const char *expression) {
  return rtc_add_name(program, expression);
}

nvrtcResult nvrtcCompileProgram(nvrtcProgram program, int option_count,
                                const char *const *options) {
  return rtc_compile(program, &dialect, option_count, options);
}

nvrtcResult nvrtcGetLoweredName(nvrtcProgram program, const char *expression, const char **name) {
  return rtc_symbol_of(program, expression, name);
}

nvrtcResult nvrtcGetProgramLogSize(nvrtcProgram program, size_t *size) {
  return rtc_measure(rtc_log(program), size);
}

nvrtcResult nvrtcGetProgramLog(nvrtcProgram program, char *log) {
  return rtc_hand_over(rtc_log(program), log);
}

nvrtcResult nvrtcGetCUBINSize(nvrtcProgram program, size_t *size) {
  *size = 0;
  return program->is_for_card ? rtc_measure(program->unit.image, size) : NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetCUBIN(nvrtcProgram program, char *cubin) {
  return program->is_for_card ? rtc_hand_over(program->unit.image, cubin) : NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetPTXSize(nvrtcProgram program, size_t *size) {
  return rtc_measure(program->unit.image, size);
}

nvrtcResult nvrtcGetPTX(nvrtcProgram program, char *ptx) {
  return rtc_hand_over(program->unit.image, ptx);
}
