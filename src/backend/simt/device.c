/* Finds a driver's devices, and opens their primary contexts. */
#include "backend/simt/simt.h"

#include <stdlib.h>
#include <string.h>

static simt_result read_attributes(const simt_driver *driver, simt_device *device) {
  const simt_vendor *vendor = driver->vendor;
  uint32_t integrated = 0, reads_pageable = 0;
  const struct {
    unsigned first, count;
    uint32_t *values;
  } runs[] = {
      {vendor->attributes.block, 3, device->limits.block},
      {vendor->attributes.grid, 3, device->limits.grid},
      {vendor->attributes.pitch, 1, &device->largest_pitch},
      {vendor->attributes.shared_memory, 1, &device->shared_memory},
      {vendor->attributes.integrated, 1, &integrated},
      {vendor->attributes.reads_pageable, 1, &reads_pageable},
  };
  simt_result error = SIMT_SUCCESS;
  for (size_t i = 0; i < COUNT_OF(runs); i++)
    for (unsigned j = 0; j < runs[i].count && !error; j++)
      error = driver->calls.device_attribute((int *)&runs[i].values[j], runs[i].first + j,
                                             device->handle);
  device->hardware.shares_memory = integrated && reads_pageable;
  return error;
}

static simt_result inspect_device(const simt_driver *driver, int ordinal, simt_device *device) {
  const simt_calls *calls = &driver->calls;
  irt_hardware *hardware = &device->hardware;
  size_t memory = 0;
  native_uuid uuid = {0};
  simt_result error = calls->device_at(&device->handle, ordinal);
  if (!error) error = calls->device_name(hardware->model, sizeof hardware->model, device->handle);
  if (!error) error = calls->device_memory(&memory, device->handle);
  if (!error) error = calls->device_uuid(&uuid, device->handle);
  hardware->kind = "gpu";
  hardware->memory = memory;
  hardware->takes_offsets = true;
  memcpy(hardware->uuid, uuid.bytes, sizeof hardware->uuid);
  if (!error) error = read_attributes(driver, device);
  device->native_limits = device->limits;
  return error ? error : driver->vendor->inspect(driver, device);
}

static irt_status no_gpu(const simt_vendor *vendor) {
  for (const char *const *name = vendor->hiding_variables; *name; name++) {
    const char *visible = getenv(*name);
    if (visible) return irt_fail(IRT_NO_DEVICE, "%s with %s='%s'", vendor->no_gpu, *name, visible);
  }
  return irt_fail(IRT_NO_DEVICE, "%s", vendor->no_gpu);
}

static irt_status find_devices(simt_driver *driver) {
  const simt_calls *calls = &driver->calls;
  int count = 0;
  simt_result error = calls->init ? calls->init(0) : SIMT_SUCCESS;
  if (!error) error = calls->device_count(&count);
  if (error == SIMT_NO_DEVICE || (!error && count == 0)) return no_gpu(driver->vendor);
  if (!error) error = calls->version(&driver->version);
  driver->count = (unsigned)min_size((size_t)count, IRT_MAX_DEVICES);
  for (unsigned i = 0; i < driver->count && !error; i++)
    error = inspect_device(driver, (int)i, &driver->devices[i]);
  return error ? simt_fail(driver, error, "start") : IRT_OK;
}

irt_status simt_load(const simt_vendor *vendor, const irt_backend_config *config, void **handle,
                     unsigned *count) {
  simt_driver *driver = calloc(1, vendor->driver_size);
  if (!driver) return out_of_memory();
  driver->vendor = vendor;
  driver->cache_dir = config->cache_dir;
  irt_status status = vendor->bind(driver);
  if (status == IRT_OK) status = find_devices(driver);
  if (status != IRT_OK) {
    free(driver);
    return status;
  }
  *handle = driver;
  *count = driver->count;
  return IRT_OK;
}

void simt_unload(void *handle) { free(handle); }

void simt_describe(void *handle, unsigned index, irt_hardware *hardware) {
  const simt_driver *driver = handle;
  *hardware = driver->devices[index].hardware;
}

/* A library that was given no stream works in the default one. */
static irt_status finish_device(void *stream) {
  const simt_context *context = ((const simt_stream *)stream)->context;
  return simt_check(context, context->calls->device_finish(), "finish its work");
}

irt_status simt_open(void *handle, unsigned index, void **opened) {
  const simt_driver *driver = handle;
  simt_context *context = malloc(sizeof *context);
  if (!context) return out_of_memory();
  *context = (simt_context){.vendor = driver->vendor,
                            .calls = &driver->calls,
                            .driver = driver,
                            .device = &driver->devices[index]};
  context->foreign = (foreign_device){.context = context,
                                      .number = (int)index,
                                      .allocate = simt_allocate,
                                      .release = simt_release,
                                      .finish = finish_device};
  simt_result error = driver->vendor->open ? driver->vendor->open(context) : SIMT_SUCCESS;
  if (error) {
    free(context);
    return simt_fail(driver, error, "open the device");
  }
  *opened = context;
  return IRT_OK;
}

static void destroy_events(const simt_calls *calls, simt_event *event) {
  while (event) {
    simt_event *next = event->next;
    calls->event_destroy(event->handle);
    free(event);
    event = next;
  }
}

void simt_close(void *handle) {
  simt_context *context = handle;
  uintptr_t before = simt_enter(context);
  foreign_device_clear(&context->foreign);
  for (size_t i = 0; i < COUNT_OF(context->spare_events); i++)
    destroy_events(context->calls, context->spare_events[i]);
  simt_leave(context, before);
  if (context->vendor->close) context->vendor->close(context);
  free(context);
}

bool simt_reaches(void *handle, void *other) {
  const simt_context *context = handle, *peer = other;
  if (context->device == peer->device) return true;
  int linked = 0;
  context->calls->device_reaches(&linked, context->device->handle, peer->device->handle);
  if (!linked) return false;
  uintptr_t before = simt_enter(context);
  simt_result error = context->vendor->enable_peer(context, peer);
  simt_dismiss(context->driver, error);
  simt_leave(context, before);
  return !error || error == SIMT_ALREADY_PEERS;
}
