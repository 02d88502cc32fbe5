#include "trace/record.h"

const char *record_kind_name(const struct record *record) {
#define NAME(kind, name) [kind] = (name),
  static const char *const names[] = {RECORD_KINDS(NAME)};
#undef NAME
  return names[record->kind];
}

const char *record_direction(const struct record *record) {
  if (record->from == NOWHERE) return "init";
  if (record->from == record->to) return "pack";
  if (record->from == THE_HOST) return "h2d";
  return record->to == THE_HOST ? "d2h" : "d2d";
}

const char *record_title(const struct full_record *record) {
  if (record->is.kind == RECORD_TRANSFER) return record_direction(&record->is);
  if (record->texts[TEXT_NAME]) return record->texts[TEXT_NAME];
  return record->texts[TEXT_KERNEL] ? record->texts[TEXT_KERNEL] : record_kind_name(&record->is);
}
