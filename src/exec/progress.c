#include "exec/progress.h"

#include <stdio.h>

enum { BAR_WIDTH = 30 };
static const double LONG_WAIT_SECONDS = 0.5;

#define ERASE_LINE "\r\033[K"

static void draw(uint64_t done, uint64_t total, double seconds) {
  static const char FULL[BAR_WIDTH + 1] = "##############################";
  int filled = total ? (int)(done * BAR_WIDTH / total) : BAR_WIDTH;
  fprintf(stderr, ERASE_LINE "[%-*.*s] %llu/%llu tasks, %.0f s", BAR_WIDTH, filled, FULL,
          (unsigned long long)done, (unsigned long long)total, seconds);
}

void progress_update(struct progress *progress, const irt_runtime *runtime) {
  double now = irt_now();
  uint64_t finished = atomic_load(&runtime->finished);
  if (progress->began == 0)
    *progress = (struct progress){.began = now, .finished_before = finished};
  if (now - progress->began < LONG_WAIT_SECONDS || now - progress->drawn < PROGRESS_SECONDS) return;
  progress->drawn = now;
  progress->visible = true;
  uint64_t done = finished - progress->finished_before;
  draw(done, done + unfinished_tasks(runtime), now - progress->began);
}

void progress_erase(struct progress *progress) {
  if (progress->visible) fputs(ERASE_LINE, stderr);
  progress->visible = false;
}
