/* Back ends in shared libraries. */
#ifndef IRT_PLUGINS_H
#define IRT_PLUGINS_H

#include <iris/backend.h>

/* Loads the first iris-backend-NAME.so in `search_path`, which may be NULL, and copies its table.
 * Slots that are newer than the plug-in are NULL. */
irt_status plugin_backend_load(const char *search_path, const char *name, irt_backend *table);

#endif
