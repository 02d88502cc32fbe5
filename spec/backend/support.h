/* What the tests of this folder add to the harness. */
#ifndef SPEC_BACKEND_SUPPORT_H
#define SPEC_BACKEND_SUPPORT_H

#include "../c/check.h"
#include "base/file.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>

#define CHECK_FAILS(call, status, text) CHECK((call) == (status) && strstr(irt_last_error(), text))

static inline void skip(const char *name, const char *reason) {
  printf("ok %d - %s # SKIP %s\n", ++tests_run, name, reason);
}

/* How many things a folder holds. `last`, if given, gets the path of one. */
static inline int folder_count(const char *folder, char *last) {
  DIR *listing = opendir(folder);
  if (!listing) return -1;
  int count = 0;
  for (const struct dirent *item; (item = readdir(listing));) {
    if (item->d_name[0] == '.') continue;
    if (last) path_format(last, "%s/%s", folder, item->d_name);
    count++;
  }
  closedir(listing);
  return count;
}

#endif
