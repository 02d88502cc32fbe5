#include "trace/history.h"

#include <ctype.h>

/* A spreadsheet would take text that starts like a formula for one, unless a ' comes first. */
static void put_cell(struct sheet *sheet, const char *text) {
  bool quoted = strpbrk(text, "\",;\t\r\n") != NULL;
  if (quoted) put(sheet, "\"");
  if (*text && strchr("=+-@\t\r", *text)) put(sheet, "'");
  for (; *text; text++) {
    if (*text == '"') put(sheet, "\"");
    put_bytes(sheet, text, 1);
  }
  if (quoted) put(sheet, "\"");
}

static void put_type(struct sheet *sheet, const struct record *record) {
  bool moves = record->kind == RECORD_TRANSFER || record->to != NOWHERE;
  for (const char *at = moves ? record_direction(record) : record_kind_name(record); *at; at++)
    put_bytes(sheet, &(char){(char)toupper((unsigned char)*at)}, 1);
}

static void put_seconds(struct sheet *sheet, uint64_t nanoseconds) {
  put(sheet, ",");
  put_fixed(sheet, nanoseconds, 9);
}

void history_begin(struct sheet *sheet) {
  put(sheet, "taskname,type,start,end,duration,size,policy,acclname\n");
}

void history_write(struct sheet *sheet, const struct trace_scene *scene,
                   const struct full_record *record) {
  if (record->texts[TEXT_ERROR]) return;
  uint64_t start = nanoseconds(record->is.start - scene->origin);
  uint64_t duration = nanoseconds(record->is.seconds);
  put_cell(sheet, record_title(record));
  put(sheet, ",");
  put_type(sheet, &record->is);
  put_seconds(sheet, start);
  put_seconds(sheet, start + duration);
  put_seconds(sheet, duration);
  put(sheet, ",");
  put_number(sheet, record->is.bytes);
  put(sheet, ",");
  put_cell(sheet, record->texts[TEXT_POLICY] ? record->texts[TEXT_POLICY] : "");
  put(sheet, ",");
  put_cell(sheet, scene->devices[record->is.device].name);
  put(sheet, "\n");
}
