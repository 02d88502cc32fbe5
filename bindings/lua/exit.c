#include "exit.h"

#include <pthread.h>
#include <unistd.h>

/* The module's only globals: exit belongs to the process, not to a Lua state. */
static pthread_mutex_t watches_lock = PTHREAD_MUTEX_INITIALIZER;
static struct exit_watch *watches;

void exit_watch(struct exit_watch *watch, irt_runtime *runtime) {
  pthread_mutex_lock(&watches_lock);
  *watch = (struct exit_watch){.runtime = runtime, .process = getpid(), .next = watches};
  watches = watch;
  pthread_mutex_unlock(&watches_lock);
}

void exit_unwatch(struct exit_watch *watch) {
  pthread_mutex_lock(&watches_lock);
  struct exit_watch **link = &watches;
  while (*link && *link != watch) link = &(*link)->next;
  if (*link) *link = watch->next;
  watch->runtime = NULL;
  pthread_mutex_unlock(&watches_lock);
}

void exit_report_now(struct exit_watch *watch) {
  if (watch->runtime) irt_flush_reports(watch->runtime);
  exit_unwatch(watch);
}

/* Only tries the lock, since a forked child may have inherited it taken. */
__attribute__((destructor)) static void report_at_exit(void) {
  if (pthread_mutex_trylock(&watches_lock) != 0) return;
  for (struct exit_watch *watch = watches; watch; watch = watch->next)
    if (watch->process == getpid()) irt_flush_reports(watch->runtime);
  pthread_mutex_unlock(&watches_lock);
}
