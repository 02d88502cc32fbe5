/* The parts of ze_api.h that are used, so that the build needs no SDK. */
#ifndef IRT_LEVELZERO_TYPES_H
#define IRT_LEVELZERO_TYPES_H

#include "backend/levelzero/constants.h"

#include <stddef.h>
#include <stdint.h>

#define LEVELZERO_ENUMERATOR(name, value) name = (value),
enum { LEVELZERO_CONSTANTS(LEVELZERO_ENUMERATOR) };
#undef LEVELZERO_ENUMERATOR

typedef uint8_t ze_bool_t;
typedef uint32_t ze_result_t, ze_init_flags_t;
typedef struct ze_driver *ze_driver_handle_t;
typedef struct ze_device *ze_device_handle_t;
typedef struct ze_context *ze_context_handle_t;
typedef struct ze_command_list *ze_command_list_handle_t;
typedef struct ze_event_pool *ze_event_pool_handle_t;
typedef struct ze_event *ze_event_handle_t;
typedef struct ze_module *ze_module_handle_t;
typedef struct ze_module_build_log *ze_module_build_log_handle_t;
typedef struct ze_kernel *ze_kernel_handle_t;

/* How every struct starts that a later version may extend. */
#define ZE_EXTENSIBLE                                                                              \
  uint32_t stype;                                                                                  \
  void *pNext

typedef struct {
  uint8_t id[16];
} ze_uuid_t;

typedef struct {
  ZE_EXTENSIBLE;
  ze_uuid_t uuid;
  uint32_t driverVersion;
} ze_driver_properties_t;

typedef struct {
  ZE_EXTENSIBLE;
  uint32_t type, vendorId, deviceId, flags, unused_a[2];
  uint64_t maxMemAllocSize;
  uint32_t unused_b[7];
  uint64_t timerResolution; /* nanoseconds a tick */
  uint32_t timestampValidBits, kernelTimestampValidBits;
  ze_uuid_t uuid;
  char name[ZE_MAX_DEVICE_NAME];
} ze_device_properties_t;

typedef struct {
  ZE_EXTENSIBLE;
  uint32_t maxTotalGroupSize, maxGroupSizeX, maxGroupSizeY, maxGroupSizeZ;
  uint32_t maxGroupCountX, maxGroupCountY, maxGroupCountZ, maxSharedLocalMemory, unused[9];
} ze_device_compute_properties_t;

typedef struct {
  ZE_EXTENSIBLE;
  uint32_t spirvVersionSupported, flags, unused[9];
} ze_device_module_properties_t;

typedef struct {
  ZE_EXTENSIBLE;
  uint32_t unused[4], sharedSystemAllocCapabilities;
} ze_device_memory_access_properties_t;

typedef struct {
  ZE_EXTENSIBLE;
  uint32_t unused[3];
  uint64_t totalSize;
  char name[ZE_MAX_DEVICE_NAME];
} ze_device_memory_properties_t;

typedef struct {
  ZE_EXTENSIBLE;
  uint32_t flags;
  size_t maxMemoryFillPatternSize;
  uint32_t numQueues;
} ze_command_queue_group_properties_t;

typedef struct {
  ZE_EXTENSIBLE;
  uint32_t flags;
} ze_context_desc_t;

typedef struct {
  ZE_EXTENSIBLE;
  uint32_t ordinal, index, flags, mode, priority;
} ze_command_queue_desc_t;

typedef struct {
  ZE_EXTENSIBLE;
  uint32_t flags, count;
} ze_event_pool_desc_t;

typedef struct {
  ZE_EXTENSIBLE;
  uint32_t index, signal, wait;
} ze_event_desc_t;

typedef struct {
  ZE_EXTENSIBLE;
  uint32_t flags, ordinal;
} ze_device_mem_alloc_desc_t;

typedef struct {
  ZE_EXTENSIBLE;
  uint32_t format;
  size_t inputSize;
  const uint8_t *pInputModule;
  const char *pBuildFlags;
  const void *pConstants;
} ze_module_desc_t;

typedef struct {
  ZE_EXTENSIBLE;
  uint32_t flags;
  const char *pKernelName;
} ze_kernel_desc_t;

typedef struct {
  ZE_EXTENSIBLE;
  uint32_t numKernelArgs, unused_a[7], localMemSize, unused_b[10];
} ze_kernel_properties_t;

typedef struct {
  uint32_t groupCountX, groupCountY, groupCountZ;
} ze_group_count_t;

typedef struct {
  uint32_t originX, originY, originZ, width, height, depth;
} ze_copy_region_t;

typedef struct {
  struct {
    uint64_t kernelStart, kernelEnd;
  } global, context;
} ze_kernel_timestamp_result_t;

#endif
