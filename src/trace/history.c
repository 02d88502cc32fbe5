#include "trace/history.h"

#include "trace/text.h"

#include <ctype.h>

static char *put_type(char *at, const struct record *record) {
  bool moves = record->kind == RECORD_TRANSFER || record->to != NOWHERE;
  for (const char *name = moves ? record_direction(record) : record_kind_name(record); *name;
       name++)
    *at++ = (char)toupper((unsigned char)*name);
  return at;
}

static char *put_seconds(char *at, uint64_t nanoseconds) {
  return put_fixed(put(at, ","), nanoseconds, 9);
}

void history_begin(struct sheet *sheet) {
  char *at = sheet_room(sheet, LINE_BYTES);
  if (at) sheet_advance(sheet, put(at, "taskname,type,start,end,duration,size,policy,acclname\n"));
}

void history_write(struct sheet *sheet, const struct trace_scene *scene,
                   const struct full_record *record) {
  char *at = sheet_room(sheet, LINE_BYTES + 2 * (record->text_bytes + scene->text_bytes));
  if (!at || record->texts[TEXT_ERROR]) return;
  uint64_t start = nanoseconds(shown_start(&record->is) - scene->origin);
  uint64_t duration = nanoseconds(shown_seconds(&record->is));
  at = put_csv_cell(at, record_title(record));
  at = put_type(put(at, ","), &record->is);
  at = put_seconds(at, start);
  at = put_seconds(at, start + duration);
  at = put_seconds(at, duration);
  at = put_number(put(at, ","), record->is.bytes);
  at = put_csv_cell(put(at, ","), record->texts[TEXT_POLICY] ? record->texts[TEXT_POLICY] : "");
  at = put_csv_cell(put(at, ","), scene->devices[record->is.device].name);
  sheet_advance(sheet, put(at, "\n"));
}
