/* Running another program, with no shell between. */
#ifndef IRT_PROCESS_H
#define IRT_PROCESS_H

#include "base/file.h"

/* Finds the executable file that `name` stands for, in PATH unless it has a slash. */
bool process_find(const char *name, file_path path);

/* Runs argv[0] to its end, with its output and errors in the new file `log`. `wait_status` is that
 * of waitpid. It is 0 if the application reaps children or ignores SIGCHLD, so also check what the
 * program was to make. */
irt_status process_run(const char *const *argv, const char *log, int *wait_status);

#endif
