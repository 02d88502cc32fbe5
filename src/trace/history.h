/* IRIS's CSV log, as docs/tracing.md describes it. */
#ifndef IRT_HISTORY_H
#define IRT_HISTORY_H

#include "trace/record.h"
#include "trace/sheet.h"

void history_begin(struct sheet *sheet);
void history_write(struct sheet *sheet, const struct trace_scene *scene,
                   const struct full_record *record);

#endif
