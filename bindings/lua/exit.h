/* Prints the failures that nobody saw when the process exits without lua_close, as os.exit does.
 * It neither waits nor runs anything: by then the drivers may have shut down. */
#ifndef IRIS_LUA_EXIT_H
#define IRIS_LUA_EXIT_H

#include <iris/runtime.h>

#include <sys/types.h>

struct exit_watch {
  irt_runtime *runtime;
  pid_t process; /* a forked child has none of the runtime's threads */
  struct exit_watch *next;
};

void exit_watch(struct exit_watch *watch, irt_runtime *runtime);

/* Does nothing to a watch that has ended. */
void exit_unwatch(struct exit_watch *watch);

/* Prints at once, and ends the watch. */
void exit_report_now(struct exit_watch *watch);

#endif
