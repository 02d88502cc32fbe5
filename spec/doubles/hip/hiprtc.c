/* hiprtc's entry points, on g++. */
#include "../gpu/calls.h"
#include "../gpu/rtc.h"
#include "backend/hip/functions.h"
#include "backend/hip/types.h"

HIPRTC_FUNCTIONS(EXPORT)

static const rtc_dialect dialect = {
    .card_option = "--gpu-architecture=gfx90a?(:*)",
    .other_options = "-@(std=c++*|ffp-contract=*|O?|w)",
    .macros = {"-D__HIP__", "-D__HIPCC_RTC__", "-D__HIP_DEVICE_COMPILE__"}};

const char *hiprtcGetErrorString(hiprtcResult error) { return rtc_error_text(error); }

hiprtcResult hiprtcCreateProgram(hiprtcProgram *program, const char *source, const char *name,
                                 int header_count, hiprtc_strings headers,
                                 hiprtc_strings header_names) {
  return rtc_create(program, source, name, header_count, headers, header_names);
}

hiprtcResult hiprtcDestroyProgram(hiprtcProgram *program) { return rtc_destroy(program); }

hiprtcResult hiprtcAddNameExpression(hiprtcProgram program, const char *expression) {
  return rtc_add_name(program, expression);
}

hiprtcResult hiprtcCompileProgram(hiprtcProgram program, int option_count, hiprtc_strings options) {
  return rtc_compile(program, &dialect, option_count, options);
}

hiprtcResult hiprtcGetLoweredName(hiprtcProgram program, const char *expression,
                                  const char **name) {
  return rtc_symbol_of(program, expression, name);
}

hiprtcResult hiprtcGetProgramLogSize(hiprtcProgram program, size_t *size) {
  return rtc_measure(rtc_log(program), size);
}

hiprtcResult hiprtcGetProgramLog(hiprtcProgram program, char *log) {
  return rtc_hand_over(rtc_log(program), log);
}

static const char *code_of(hiprtcProgram program) {
  return program->is_for_card ? program->unit.image : NULL;
}

hiprtcResult hiprtcGetCodeSize(hiprtcProgram program, size_t *size) {
  return rtc_measure(code_of(program), size);
}

hiprtcResult hiprtcGetCode(hiprtcProgram program, char *code) {
  return rtc_hand_over(code_of(program), code);
}
