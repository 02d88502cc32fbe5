#include "rtc.h"

#include "support.h"

#include <fnmatch.h>
#include <string.h>

const char *rtc_error_text(unsigned error) {
#define NAME(result) [result] = #result
  static const char *const names[] = {NAME(RTC_SUCCESS),
                                      NAME(RTC_INVALID_INPUT),
                                      NAME(RTC_INVALID_PROGRAM),
                                      NAME(RTC_INVALID_OPTION),
                                      NAME(RTC_COMPILATION),
                                      NAME(RTC_NO_NAME_EXPRESSIONS_AFTER_COMPILATION),
                                      NAME(RTC_NO_LOWERED_NAMES_BEFORE_COMPILATION),
                                      NAME(RTC_NAME_EXPRESSION_NOT_VALID)};
#undef NAME
  return error < sizeof names / sizeof *names && names[error] ? names[error] : "unknown";
}

unsigned rtc_create(rtc_program **program, const char *source, const char *name, int header_count,
                    const char *const *headers, const char *const *header_names) {
  if (!source) return RTC_INVALID_INPUT;
  *program = gpu_new(sizeof **program);
  gpu_program *unit = &(*program)->unit;
  unit->source = gpu_must(strdup(source));
  unit->name = gpu_must(strdup(name && *name ? name : "default_program"));
  for (int i = 0; i < header_count; i++) {
    gpu_strings_add(&unit->header_names, header_names[i]);
    gpu_strings_add(&unit->header_texts, headers[i]);
  }
  return RTC_SUCCESS;
}

unsigned rtc_destroy(rtc_program **program) {
  if (!program || !*program) return RTC_INVALID_PROGRAM;
  gpu_program_clear(&(*program)->unit);
  free(*program);
  *program = NULL;
  return RTC_SUCCESS;
}

unsigned rtc_add_name(rtc_program *program, const char *expression) {
  if (program->unit.log) return RTC_NO_NAME_EXPRESSIONS_AFTER_COMPILATION;
  gpu_strings_add(&program->unit.expressions, expression);
  return RTC_SUCCESS;
}

static bool matches(const char *patterns, const char *option) {
  return fnmatch(patterns, option, FNM_EXTMATCH) == 0;
}

static bool take_option(rtc_program *program, const rtc_dialect *dialect, const char *option) {
  if (matches("-[DIU]?*", option))
    gpu_strings_add(&program->unit.flags, option);
  else if (matches(dialect->card_option, option))
    program->is_for_card = true;
  else
    return matches(dialect->other_options, option);
  return true;
}

unsigned rtc_compile(rtc_program *program, const rtc_dialect *dialect, int option_count,
                     const char *const *options) {
  if (program->unit.log) return RTC_INVALID_PROGRAM;
  for (const char *const *macro = dialect->macros; *macro; macro++)
    gpu_strings_add(&program->unit.flags, *macro);
  for (int i = 0; i < option_count; i++) {
    if (take_option(program, dialect, options[i])) continue;
    gpu_require(asprintf(&program->unit.log, "unrecognized option %s", options[i]) > 0, "asprintf");
    return RTC_INVALID_OPTION;
  }
  return gpu_compile(&program->unit) ? RTC_SUCCESS : RTC_COMPILATION;
}

unsigned rtc_symbol_of(const rtc_program *program, const char *expression, const char **name) {
  const gpu_program *unit = &program->unit;
  if (!unit->image) return RTC_NO_LOWERED_NAMES_BEFORE_COMPILATION;
  for (size_t i = 0; i < unit->expressions.count; i++) {
    if (strcmp(unit->expressions.items[i], expression) != 0) continue;
    *name = unit->symbols.items[i];
    return RTC_SUCCESS;
  }
  return RTC_NAME_EXPRESSION_NOT_VALID;
}

unsigned rtc_measure(const char *text, size_t *size) {
  if (!text) return RTC_INVALID_PROGRAM;
  *size = strlen(text) + 1;
  return RTC_SUCCESS;
}

unsigned rtc_hand_over(const char *text, char *to) {
  if (!text) return RTC_INVALID_PROGRAM;
  memcpy(to, text, strlen(text) + 1);
  return RTC_SUCCESS;
}
