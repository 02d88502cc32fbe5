/* Kernels that are calls of a library's functions. No driver is known here: a back end keeps a
 * foreign_device in each context and a foreign_stream in each stream, and makes its context current
 * round foreign_run and the two functions that clear them. */
#ifndef IRT_FOREIGN_H
#define IRT_FOREIGN_H

#include "backend/foreign/step.h"

#include <iris/backend.h>

typedef struct foreign_routine foreign_routine;
typedef struct foreign_opening foreign_opening;

/* The back end fills all but `openings`. */
typedef struct foreign_device {
  void *context;
  int number;
  irt_status (*allocate)(void *context, size_t bytes, void **allocation);
  void (*release)(void *context, void *allocation);
  /* Waits for the stream, and for whatever a library may have enqueued elsewhere. Optional. */
  irt_status (*finish)(void *stream);
  foreign_opening *openings;
} foreign_device;

/* The back end fills the first three, and zeroes the rest. */
typedef struct foreign_stream {
  foreign_device *device;
  void *owner;  /* the back end's stream */
  void *native; /* the driver's */
  foreign_opening *openings;
  struct foreign_workspace {
    void *data;
    size_t bytes;
  } workspaces[FOREIGN_WORKSPACES];
} foreign_stream;

irt_status foreign_build(const irt_kernel_desc *kernel, const irt_kernel_version *version,
                         foreign_routine **built, irt_program_traits *traits);

/* Accepts NULL. */
void foreign_release(foreign_routine *routine);

/* Runs in one stream never overlap. */
irt_status foreign_run(foreign_stream *stream, foreign_routine *routine, const irt_launch *launch);

/* These close libraries and release workspaces, which nothing enqueued may still use. */
void foreign_stream_clear(foreign_stream *stream);
void foreign_device_clear(foreign_device *device);

#endif
