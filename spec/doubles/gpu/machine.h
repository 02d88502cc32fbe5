/* What the parts of the simulated machine share. */
#ifndef GPU_MACHINE_H
#define GPU_MACHINE_H

#include "gpu.h"
#include "support.h"

struct gpu_context {
  unsigned references;
  gpu_status lost; /* lasts as long as the process */
  size_t bytes_in_use;
  bool reaches[GPU_MAX_DEVICES];
};

/* From the seeded sequence. */
unsigned gpu_random(unsigned bound);

double gpu_milliseconds(void);

/* Counts a kernel that is about to run, and says whether GPU_DOUBLE_LOSE names it. */
bool gpu_kernel_is_doomed(void);

gpu_status gpu_check_context(gpu_context *context);
void gpu_lose_context(gpu_context *context, gpu_status cause);

/* Whether GPU_DOUBLE_STALL names its device, and GPU_DOUBLE_STALL_FILE is still there. */
bool gpu_is_stalled(const gpu_context *context);

/* ---- Objects ---- */

typedef enum gpu_kind {
  GPU_STREAM,
  GPU_EVENT,
  GPU_MODULE,
  GPU_FUNCTION,
  GPU_ALLOCATION,
  GPU_PINNED_RANGE,
  GPU_LIST, /* the rest are Level Zero's */
  GPU_SIGNAL,
  GPU_EVENT_POOL,
  GPU_KIND_COUNT
} gpu_kind;

/* The first member of all that a context owns. */
typedef struct gpu_object {
  gpu_kind kind;
  gpu_handle handle;
  gpu_context *context;
  unsigned users; /* enqueued work */
  void (*finalize)(void *object);
  struct gpu_object *next, **link;
} gpu_object;

/* Zeroed, in the current context. `finalize` may be NULL. */
void *gpu_object_create(gpu_kind kind, size_t size, void (*finalize)(void *object));
gpu_status gpu_object_destroy(gpu_object *object);
gpu_object *gpu_objects(gpu_kind kind);

/* These report a bad handle as misuse, and return NULL. */
void *gpu_find(gpu_kind kind, gpu_handle handle);
void *gpu_find_in_current(gpu_kind kind, gpu_handle handle);

void gpu_destroy_objects_of(gpu_context *context, bool report_leaks);

/* Counts all that is alive as misuse, unless its context is lost. */
void gpu_report_leaks(void);

/* ---- Memory ---- */

/* An allocation, or a pinned range of host memory. */
typedef struct gpu_region {
  gpu_object object;
  uint64_t start;
  size_t size;
  char *bytes;
} gpu_region;

/* The region that holds `address`, or NULL. */
gpu_region *gpu_region_at(gpu_kind kind, uint64_t address);

/* ---- Work ---- */

enum { GPU_MAX_USES = 256 };

typedef struct gpu_stream gpu_stream;

/* The first member of a block from malloc. */
typedef struct gpu_work {
  gpu_status (*run)(struct gpu_work *work); /* a failure loses the context */
  gpu_object *uses[GPU_MAX_USES];
  unsigned use_count;
} gpu_work;

static inline void gpu_work_uses(gpu_work *work, gpu_object *object) {
  gpu_require(work->use_count < GPU_MAX_USES, "gpu double: too many buffers");
  work->uses[work->use_count++] = object;
}

/* Takes `work` over. */
void gpu_enqueue(gpu_stream *stream, gpu_work *work);
gpu_status gpu_drain(gpu_stream *stream);
void gpu_abandon_work_of(gpu_context *context);

#endif
