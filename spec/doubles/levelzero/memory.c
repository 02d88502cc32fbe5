/* Allocations, pinned memory, copies and fills. */
#include "double.h"

#include <string.h>

typedef struct transfer {
  command command;
  gpu_place to, from;
  gpu_extent extent;
  char pattern[GPU_MAX_PATTERN];
  size_t pattern_size; /* 0 for a copy */
} transfer;

static ze_result_t allocate(ze_context_handle_t context, const ze_device_mem_alloc_desc_t *desc,
                            size_t bytes, size_t alignment, ze_device_handle_t device,
                            void **memory) {
  (void)context, (void)alignment;
  gpu_address address = 0;
  return CALL(GPU_MAY_RUN_OUT, check_type(desc->stype, ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC)
                                   ?: use_device(device)
                                   ?: gpu_allocate(bytes, &address) ?: ANSWER(memory, (void *)address));
}

ze_result_t make_resident(ze_context_handle_t context, ze_device_handle_t device, void *memory,
                          size_t bytes) {
  (void)context, (void)memory, (void)bytes;
  return CALL(GPU_MAY_RUN_OUT, use_device(device));
}

static ze_result_t release(ze_context_handle_t context, void *memory) {
  (void)context;
  return CALL(0, gpu_free((uintptr_t)memory));
}

/* The machine wants an owner for the range, and any device will do. */
ze_result_t pin(ze_driver_handle_t driver, void *host, size_t bytes) {
  (void)driver;
  return CALL(GPU_MAY_RUN_OUT, use_first_device() ?: gpu_pin(host, bytes));
}

ze_result_t unpin(ze_driver_handle_t driver, void *host) {
  (void)driver;
  return CALL(0, gpu_unpin(host));
}

static gpu_status enqueue_transfer(command *self, gpu_handle stream) {
  transfer plan = *(transfer *)self;
  free(self);
  return plan.pattern_size ? gpu_fill(stream, plan.to, plan.extent, plan.pattern, plan.pattern_size)
                           : gpu_copy(stream, plan.to, plan.from, plan.extent);
}

static command *command_of(transfer plan) {
  transfer *made = gpu_new(sizeof *made);
  *made = plan;
  made->command = (command){.enqueue = enqueue_transfer, .block = made};
  return &made->command;
}

/* An address says by itself whether it is a device's. */
static gpu_place place_of(const void *pointer) {
  return (uintptr_t)pointer >> 48 ? on_device((uintptr_t)pointer, NULL) : on_host(pointer);
}

ze_result_t append_copy(ze_command_list_handle_t list, void *to, const void *from, size_t bytes,
                        ze_event_handle_t signal, uint32_t wait_count, ze_event_handle_t *waits) {
  (void)waits;
  transfer plan = {.to = place_of(to), .from = place_of(from), .extent = line(bytes)};
  return CALL(ASKS, list_append(list, command_of(plan), signal, wait_count));
}

static gpu_place corner_of(const void *array, const ze_copy_region_t *box, size_t pitch,
                           size_t slice_pitch) {
  size_t offset = box->originZ * slice_pitch + box->originY * pitch + box->originX;
  gpu_place place = place_of((void *)((uintptr_t)array + offset));
  place.row_pitch = pitch;
  place.slice_pitch = slice_pitch;
  return place;
}

ze_result_t append_box(ze_command_list_handle_t list, void *to, const ze_copy_region_t *to_box,
                       uint32_t to_pitch, uint32_t to_slice_pitch, const void *from,
                       const ze_copy_region_t *from_box, uint32_t from_pitch,
                       uint32_t from_slice_pitch, ze_event_handle_t signal, uint32_t wait_count,
                       ze_event_handle_t *waits) {
  (void)waits;
  transfer plan = {.to = corner_of(to, to_box, to_pitch, to_slice_pitch),
                   .from = corner_of(from, from_box, from_pitch, from_slice_pitch),
                   .extent = {to_box->width, to_box->height, to_box->depth ?: 1}};
  return CALL(ASKS, list_append(list, command_of(plan), signal, wait_count));
}

ze_result_t append_fill(ze_command_list_handle_t list, void *to, const void *pattern,
                        size_t pattern_size, size_t bytes, ze_event_handle_t signal,
                        uint32_t wait_count, ze_event_handle_t *waits) {
  (void)waits;
  transfer plan = {.to = place_of(to), .extent = line(bytes), .pattern_size = pattern_size};
  gpu_require(pattern_size <= sizeof plan.pattern, "gpu double: a long pattern");
  memcpy(plan.pattern, pattern, pattern_size);
  return CALL(ASKS, list_append(list, command_of(plan), signal, wait_count));
}

TABLE(Mem, mem, .pfnAllocDevice = allocate, .pfnFree = release)
