/* Shared libraries that extend the engine, and call it without being linked with it. */
#ifndef IRT_PLUGIN_H
#define IRT_PLUGIN_H

#include "base/blob.h"

/* Appends the file, and fails unless it is a whole shared library. */
irt_status plugin_read(const char *path, blob *contents);

/* Opens `file` for the life of the process. Messages call it `name`. */
irt_status plugin_open(const char *file, const char *name, void **library);

#endif
