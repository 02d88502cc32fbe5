/* Notices, on a thread of its own, when a file is saved. */
#ifndef IRIS_LUA_POLICY_WATCH_H
#define IRIS_LUA_POLICY_WATCH_H

#include <iris/runtime.h>

struct watch;

/* Calls `saved` after each save from now on. `path` is absolute, and must outlive the watch. */
irt_status watch_start(const char *path, void (*saved)(void *user), void *user,
                       struct watch **started);

/* Waits for a call that is under way, and frees the watch. NULL is allowed. */
void watch_stop(struct watch *watch);

#endif
