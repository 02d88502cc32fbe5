/* How a driver double writes its entry points. It defines `leave`, which calls gpu_leave and turns
 * a gpu_status into its vendor's code. */
#ifndef GPU_CALLS_H
#define GPU_CALLS_H

#include "gpu.h"

/* Applied to a back end's list of functions, so that the compiler checks the double against it. */
#define EXPORT(result, symbol, parameters)                                                         \
  __attribute__((visibility("default"))) result symbol parameters;

/* The kinds of call. Those that give something back are never made to fail. */
enum {
  ASKS = GPU_NEEDS_INIT | GPU_MAY_FAIL,
  WORKS = GPU_NEEDS_CONTEXT | GPU_MAY_FAIL,
  ALLOCATES = GPU_NEEDS_CONTEXT | GPU_MAY_RUN_OUT,
  POLLS = GPU_NEEDS_CONTEXT | GPU_MAY_LOSE_CONTEXT,
  RELEASES = GPU_NEEDS_CONTEXT
};

/* Does `work` under the machine's lock, unless the call is refused. */
#define CALL(traits, work) leave(gpu_enter(__func__, traits) ?: (work))

/* A step of `work` that stores a result. */
#define ANSWER(target, value) (*(target) = (value), GPU_OK)

static inline gpu_status check_flags(unsigned flags, unsigned known) {
  return flags & ~known ? gpu_misuse(GPU_INVALID_VALUE, "unknown flags %#x", flags) : GPU_OK;
}

static inline gpu_status unknown_attribute(unsigned attribute) {
  return gpu_misuse(GPU_INVALID_VALUE, "the double lacks attribute %u", attribute);
}

static inline gpu_status can_access_peer(int *can, int device, int peer) {
  if (gpu_check_device(device) || gpu_check_device(peer)) return GPU_INVALID_DEVICE;
  return ANSWER(can, device != peer && gpu_get_settings()->peer_access);
}

static inline gpu_place on_host(const void *host) { return (gpu_place){.host = (char *)host}; }

static inline gpu_place on_device(gpu_address address, void *context) {
  return (gpu_place){.on_device = true, .address = address, .context = context};
}

static inline gpu_extent line(size_t bytes) { return (gpu_extent){bytes, 1, 1}; }

static inline gpu_status fill(gpu_handle stream, gpu_address to, size_t count, const void *value,
                              size_t size) {
  return gpu_fill(stream, on_device(to, NULL), line(count * size), value, size);
}

#endif
