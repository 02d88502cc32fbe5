/* A bar on the terminal, for waits that take long. */
#ifndef IRT_PROGRESS_H
#define IRT_PROGRESS_H

#include "exec/engine.h"

#define PROGRESS_SECONDS 0.1 /* between two drawings */

/* One wait's. Start it zeroed. */
struct progress {
  double began, drawn;
  bool visible;
  uint64_t finished_before;
};

/* Draws the bar if the wait has been long enough. */
void progress_update(struct progress *progress, const irt_runtime *runtime);
void progress_erase(struct progress *progress);

#endif
