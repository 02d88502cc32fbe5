/* Command lists and events. The commands between two barriers run in a seeded order. */
#include "double.h"

typedef struct list {
  gpu_object object;
  gpu_handle stream;
  command *unordered; /* since the last barrier, and not yet in the stream */
  unsigned count;
} list;

typedef struct pool {
  gpu_object object;
  uint32_t flags, size;
  uint64_t taken; /* a bit for each index */
} pool;

/* Its users are the commands that will signal it or wait for it. */
typedef struct event {
  gpu_object object;
  pool *owner;
  uint32_t index;
  gpu_handle mark;
  bool is_armed; /* a command has signalled it, or will, since it was reset */
  uint64_t tick;
} event;

typedef struct event_work {
  gpu_work work;
  event *stamped; /* NULL for a wait */
} event_work;

/* ---- Events ---- */

static gpu_status new_pool(const ze_event_pool_desc_t *desc, ze_event_pool_handle_t *handle) {
  if (desc->count > 64 || !(desc->flags & ZE_EVENT_POOL_FLAG_HOST_VISIBLE))
    return gpu_misuse(GPU_INVALID_VALUE, "the double's pools are small, and visible to the host");
  pool *made = gpu_object_create(GPU_EVENT_POOL, sizeof *made, NULL);
  made->flags = desc->flags;
  made->size = desc->count;
  return ANSWER(handle, made->object.handle);
}

static ze_result_t create_pool(ze_context_handle_t context, const ze_event_pool_desc_t *desc,
                               uint32_t device_count, ze_device_handle_t *devices,
                               ze_event_pool_handle_t *handle) {
  (void)context, (void)device_count;
  return CALL(ASKS, check_type(desc->stype, ZE_STRUCTURE_TYPE_EVENT_POOL_DESC)
                        ?: use_device(devices[0]) ?: new_pool(desc, handle));
}

static gpu_status end_pool(pool *ended) {
  if (ended && ended->taken) return gpu_misuse(GPU_INVALID_VALUE, "the pool still has events");
  return gpu_object_destroy((gpu_object *)ended);
}

static ze_result_t destroy_pool(ze_event_pool_handle_t handle) {
  return CALL(0, end_pool(gpu_find(GPU_EVENT_POOL, handle)));
}

static gpu_status new_event(pool *owner, const ze_event_desc_t *desc, ze_event_handle_t *handle) {
  if (desc->index >= owner->size || owner->taken >> desc->index & 1)
    return gpu_misuse(GPU_INVALID_VALUE, "the index %u is not free", desc->index);
  if (!(desc->signal & ZE_EVENT_SCOPE_FLAG_HOST))
    return gpu_misuse(GPU_INVALID_VALUE, "the host would not see what was written before it");
  event *made = gpu_object_create(GPU_SIGNAL, sizeof *made, NULL);
  made->owner = owner;
  made->index = desc->index;
  owner->taken |= 1ULL << desc->index;
  *handle = made->object.handle;
  return gpu_event_create(false, &made->mark);
}

static ze_result_t create_event(ze_event_pool_handle_t owner, const ze_event_desc_t *desc,
                                ze_event_handle_t *handle) {
  return CALL(ASKS, check_type(desc->stype, ZE_STRUCTURE_TYPE_EVENT_DESC)
                        ?: use_object(GPU_EVENT_POOL, owner)
                        ?: new_event(gpu_find(GPU_EVENT_POOL, owner), desc, handle));
}

/* Does `work` with the event `self`. */
#define WITH_EVENT(traits, handle, work)                                                           \
  event *self = NULL;                                                                              \
  return CALL(traits, use_object(GPU_SIGNAL, handle)                                               \
                          ?: ANSWER(&self, gpu_find(GPU_SIGNAL, handle)) ?: (work))

static gpu_status end_event(event *self) {
  self->owner->taken &= ~(1ULL << self->index);
  return gpu_event_destroy(self->mark) ?: gpu_object_destroy(&self->object);
}

static ze_result_t destroy_event(ze_event_handle_t handle) {
  WITH_EVENT(0, handle, end_event(self));
}

static gpu_status disarm(event *self) {
  if (self->object.users > 0)
    return gpu_misuse(GPU_INVALID_VALUE, "a command has yet to signal the event or wait for it");
  return ANSWER(&self->is_armed, false);
}

static ze_result_t reset_event(ze_event_handle_t handle) { WITH_EVENT(ASKS, handle, disarm(self)); }

static gpu_status poll_event(const event *self) {
  return self->is_armed ? gpu_event_poll(self->mark)
                        : gpu_misuse(GPU_INVALID_VALUE, "nothing will signal the event");
}

static ze_result_t query_event(ze_event_handle_t handle) {
  WITH_EVENT(ASKS, handle, poll_event(self));
}

static ze_result_t await_event(ze_event_handle_t handle, uint64_t timeout) {
  ze_result_t result;
  do result = query_event(handle);
  while (result == ZE_RESULT_NOT_READY && timeout == UINT64_MAX);
  return result;
}

static gpu_status read_tick(const event *self, ze_kernel_timestamp_result_t *times) {
  if (!(self->owner->flags & ZE_EVENT_POOL_FLAG_KERNEL_TIMESTAMP))
    return gpu_misuse(GPU_INVALID_VALUE, "the event's pool has no timestamps");
  times->global = times->context = (ze_kernel_timestamp_data_t){self->tick, self->tick};
  return poll_event(self);
}

static ze_result_t time_event(ze_event_handle_t handle, ze_kernel_timestamp_result_t *times) {
  WITH_EVENT(ASKS, handle, read_tick(self, times));
}

/* The counter starts just short of wrapping. */
static gpu_status pass_event(gpu_work *work) {
  static double origin;
  double now = gpu_milliseconds() * 1e6 / TICK_NANOSECONDS;
  if (origin == 0) origin = now + 1e5;
  event *stamped = ((event_work *)work)->stamped;
  if (stamped) stamped->tick = (uint32_t)(int64_t)(now - origin);
  return GPU_OK;
}

static void enqueue_use(const list *self, event *used, bool signals) {
  event_work *work = gpu_new(sizeof *work);
  work->work.run = pass_event;
  work->stamped = signals ? used : NULL;
  gpu_work_uses(&work->work, &used->object);
  gpu_enqueue(gpu_find(GPU_STREAM, self->stream), &work->work);
}

/* ---- Lists ---- */

#define WITH_LIST(traits, handle, work)                                                            \
  list *self = NULL;                                                                               \
  return CALL(traits, use_object(GPU_LIST, handle)                                                 \
                          ?: ANSWER(&self, gpu_find(GPU_LIST, handle)) ?: (work))

static gpu_status new_list(const ze_command_queue_desc_t *desc, ze_command_list_handle_t *handle) {
  if (desc->ordinal != 1 || desc->index >= QUEUES)
    return gpu_misuse(GPU_INVALID_VALUE, "that is no queue that computes");
  list *made = gpu_object_create(GPU_LIST, sizeof *made, NULL);
  *handle = made->object.handle;
  return gpu_stream_create(&made->stream);
}

static ze_result_t create_list(ze_context_handle_t context, ze_device_handle_t device,
                               const ze_command_queue_desc_t *desc,
                               ze_command_list_handle_t *handle) {
  (void)context;
  return CALL(ASKS, check_type(desc->stype, ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC)
                        ?: use_device(device) ?: new_list(desc, handle));
}

static gpu_status end_list(list *self) {
  if (self->count > 0 && !gpu_current()->lost)
    gpu_misuse(GPU_OK, "nobody has waited for the list's last commands");
  return gpu_stream_destroy(self->stream) ?: gpu_object_destroy(&self->object);
}

static ze_result_t destroy_list(ze_command_list_handle_t handle) {
  WITH_LIST(0, handle, end_list(self));
}

gpu_status list_append(ze_command_list_handle_t handle, command *added, ze_event_handle_t signal,
                       uint32_t wait_count) {
  list *self = gpu_find(GPU_LIST, handle);
  if (!self || signal || wait_count) {
    free(added->block);
    return gpu_misuse(GPU_INVALID_VALUE, "the double has events only on barriers and waits");
  }
  command **place = &self->unordered;
  for (unsigned skipped = gpu_random(++self->count); skipped > 0; skipped--)
    place = &(*place)->next;
  added->next = *place;
  *place = added;
  return GPU_OK;
}

static gpu_status flush(list *self) {
  gpu_status status = gpu_current()->lost;
  for (command *next; self->unordered; self->unordered = next) {
    next = self->unordered->next;
    if (status)
      free(self->unordered->block);
    else
      status = self->unordered->enqueue(self->unordered, self->stream);
  }
  self->count = 0;
  return status;
}

static gpu_status signal_later(const list *self, event *signal) {
  if (!signal || signal->is_armed)
    return gpu_misuse(GPU_INVALID_VALUE, "the event is stale, or was not reset");
  signal->is_armed = true;
  enqueue_use(self, signal, true);
  return gpu_event_record(signal->mark, self->stream);
}

static ze_result_t append_barrier(ze_command_list_handle_t handle, ze_event_handle_t signal,
                                  uint32_t wait_count, ze_event_handle_t *waits) {
  (void)waits;
  WITH_LIST(ASKS, handle,
            check_flags(wait_count, 0)
                ?: flush(self) ?: signal ? signal_later(self, gpu_find(GPU_SIGNAL, signal)) : GPU_OK);
}

/* It holds up later commands, and here also the earlier ones that no barrier has fixed. */
static gpu_status wait_later(const list *self, event *awaited) {
  if (!awaited || !awaited->is_armed)
    return gpu_misuse(GPU_INVALID_VALUE, "nothing will signal the event");
  gpu_status status = gpu_current()->lost ?: gpu_stream_await(self->stream, awaited->mark);
  if (!status) enqueue_use(self, awaited, false);
  return status;
}

static ze_result_t append_wait(ze_command_list_handle_t handle, uint32_t count,
                               ze_event_handle_t *events) {
  WITH_LIST(ASKS, handle,
            check_flags(count, 1) ?: wait_later(self, gpu_find(GPU_SIGNAL, events[0])));
}

TABLE(EventPool, event_pool, .pfnCreate = create_pool, .pfnDestroy = destroy_pool)
TABLE(Event, event, .pfnCreate = create_event, .pfnDestroy = destroy_event,
      .pfnHostReset = reset_event, .pfnQueryStatus = query_event, .pfnHostSynchronize = await_event,
      .pfnQueryKernelTimestamp = time_event)
TABLE(CommandList, command_list, .pfnCreateImmediate = create_list, .pfnDestroy = destroy_list,
      .pfnAppendBarrier = append_barrier, .pfnAppendWaitOnEvents = append_wait,
      .pfnAppendMemoryCopy = append_copy, .pfnAppendMemoryCopyRegion = append_box,
      .pfnAppendMemoryFill = append_fill, .pfnAppendLaunchKernel = append_launch)
