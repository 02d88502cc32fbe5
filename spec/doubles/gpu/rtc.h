/* What NVRTC and hiprtc do alike, with the same result codes. */
#ifndef GPU_RTC_H
#define GPU_RTC_H

#include "compiler.h"

enum {
  RTC_SUCCESS,
  RTC_INVALID_INPUT = 3,
  RTC_INVALID_PROGRAM = 4,
  RTC_INVALID_OPTION = 5,
  RTC_COMPILATION = 6,
  RTC_NO_NAME_EXPRESSIONS_AFTER_COMPILATION = 8,
  RTC_NO_LOWERED_NAMES_BEFORE_COMPILATION = 9,
  RTC_NAME_EXPRESSION_NOT_VALID = 10
};

typedef struct native_source {
  gpu_program unit;
  bool is_for_card; /* and not for a virtual architecture */
} rtc_program;

/* Patterns for fnmatch, with its extensions. */
typedef struct rtc_dialect {
  const char *card_option, *other_options;
  const char *macros[4];
} rtc_dialect;

const char *rtc_error_text(unsigned error);
unsigned rtc_create(rtc_program **program, const char *source, const char *name, int header_count,
                    const char *const *headers, const char *const *header_names);
unsigned rtc_destroy(rtc_program **program);
unsigned rtc_add_name(rtc_program *program, const char *expression);
unsigned rtc_compile(rtc_program *program, const rtc_dialect *dialect, int option_count,
                     const char *const *options);
unsigned rtc_symbol_of(const rtc_program *program, const char *expression, const char **name);

static inline const char *rtc_log(const rtc_program *program) { return program->unit.log ?: ""; }

/* A log or an image is asked for in these two steps. */
unsigned rtc_measure(const char *text, size_t *size);
unsigned rtc_hand_over(const char *text, char *to);

#endif
