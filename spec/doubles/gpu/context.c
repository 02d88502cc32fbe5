#include "machine.h"

#include <stdlib.h>
#include <unistd.h>

static gpu_context contexts[GPU_MAX_DEVICES];
static _Thread_local gpu_context *current;

static bool is_live(const gpu_context *context) {
  for (int device = 0; device < GPU_MAX_DEVICES; device++)
    if (context == &contexts[device]) return context->references > 0;
  return false;
}

gpu_status gpu_check_context(gpu_context *context) {
  if (!context) return gpu_misuse(GPU_INVALID_CONTEXT, "no context is current");
  if (!is_live(context)) return gpu_misuse(GPU_INVALID_CONTEXT, "the context was released");
  return context->lost;
}

gpu_status gpu_context_retain(int device, gpu_context **context) {
  if (gpu_check_device(device)) return GPU_INVALID_DEVICE;
  if (contexts[device].lost) return contexts[device].lost;
  *context = &contexts[device];
  contexts[device].references++;
  return GPU_OK;
}

gpu_status gpu_context_release(int device) {
  if (gpu_check_device(device)) return GPU_INVALID_DEVICE;
  gpu_context *context = &contexts[device];
  if (!is_live(context)) return gpu_misuse(GPU_INVALID_CONTEXT, "the context is not retained");
  if (--context->references > 0) return GPU_OK;
  gpu_abandon_work_of(context);
  /* A lost context refuses to free anything, so it cannot leak. */
  gpu_destroy_objects_of(context, !context->lost);
  for (int peer = 0; peer < GPU_MAX_DEVICES; peer++)
    context->reaches[peer] = contexts[peer].reaches[device] = false;
  return GPU_OK;
}

gpu_context *gpu_current(void) { return current; }

/* A released context may be put back as current, as it is on hardware, but not used. */
gpu_status gpu_set_current(gpu_context *context) {
  if (context && (uintptr_t)context - (uintptr_t)contexts >= sizeof contexts)
    return gpu_misuse(GPU_INVALID_CONTEXT, "%p is not a context", (void *)context);
  current = context;
  return GPU_OK;
}

gpu_status gpu_enable_peer(gpu_context *peer) {
  gpu_status status = gpu_check_context(peer);
  if (status) return status;
  if (peer == current || !gpu_get_settings()->peer_access) return GPU_PEER_UNSUPPORTED;
  if (current->reaches[peer - contexts]) return GPU_PEER_ALREADY_ENABLED;
  current->reaches[peer - contexts] = true;
  return GPU_OK;
}

void gpu_lose_context(gpu_context *context, gpu_status cause) {
  context->lost = cause;
  gpu_abandon_work_of(context);
}

bool gpu_is_stalled(const gpu_context *context) {
  if ((uint64_t)(context - contexts) != gpu_get_settings()->stalled) return false;
  const char *file = getenv("GPU_DOUBLE_STALL_FILE");
  return file && access(file, F_OK) == 0;
}
