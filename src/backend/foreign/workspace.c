/* The memory that a stream lends to libraries. */
#include "backend/foreign/routine.h"

static void release_workspace(const foreign_device *device, struct foreign_workspace *workspace) {
  if (workspace->data) device->release(device->context, workspace->data);
  *workspace = (struct foreign_workspace){0};
}

irt_status foreign_workspace(foreign_stream *stream, unsigned index, size_t bytes, void **data) {
  const foreign_device *device = stream->device;
  struct foreign_workspace *workspace = &stream->workspaces[index];
  bytes = max_size(bytes, 1); /* libraries refuse NULL even when they need nothing */
  if (bytes > workspace->bytes) {
    if (workspace->data) TRY(foreign_finish(stream));
    release_workspace(device, workspace);
    irt_status status = device->allocate(device->context, bytes, &workspace->data);
    if (status != IRT_OK)
      return irt_fail(status, "no workspace of %zu bytes: %s", bytes, irt_last_error());
    workspace->bytes = bytes;
  }
  *data = workspace->data;
  return IRT_OK;
}

void foreign_release_workspaces(foreign_stream *stream) {
  for (size_t i = 0; i < COUNT_OF(stream->workspaces); i++)
    release_workspace(stream->device, &stream->workspaces[i]);
}
