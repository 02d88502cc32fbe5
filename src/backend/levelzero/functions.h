/* Every function of Level Zero that is used, as X(result, symbol, parameters). The types are
 * Intel's: take them from "backend/levelzero/types.h", or from ze_api.h. */
#ifndef IRT_LEVELZERO_FUNCTIONS_H
#define IRT_LEVELZERO_FUNCTIONS_H

// clang-format off

#define LEVELZERO_EVENTS ze_event_handle_t signal, uint32_t wait_count, ze_event_handle_t *waits

/* All are in version 1.1. */
#define LEVELZERO_FUNCTIONS(X)                                                                     \
  X(ze_result_t, zeInit, (ze_init_flags_t flags))                                                  \
  X(ze_result_t, zeDriverGet, (uint32_t *count, ze_driver_handle_t *drivers))                      \
  X(ze_result_t, zeDriverGetProperties,                                                            \
    (ze_driver_handle_t driver, ze_driver_properties_t *properties))                               \
  X(ze_result_t, zeDriverGetExtensionFunctionAddress,                                              \
    (ze_driver_handle_t driver, const char *name, void **function))                                \
  X(ze_result_t, zeDeviceGet,                                                                      \
    (ze_driver_handle_t driver, uint32_t *count, ze_device_handle_t *devices))                     \
  X(ze_result_t, zeDeviceGetProperties,                                                            \
    (ze_device_handle_t device, ze_device_properties_t *properties))                               \
  X(ze_result_t, zeDeviceGetComputeProperties,                                                     \
    (ze_device_handle_t device, ze_device_compute_properties_t *properties))                       \
  X(ze_result_t, zeDeviceGetModuleProperties,                                                      \
    (ze_device_handle_t device, ze_device_module_properties_t *properties))                        \
  X(ze_result_t, zeDeviceGetMemoryAccessProperties,                                                \
    (ze_device_handle_t device, ze_device_memory_access_properties_t *properties))                 \
  X(ze_result_t, zeDeviceGetMemoryProperties,                                                      \
    (ze_device_handle_t device, uint32_t *count, ze_device_memory_properties_t *properties))       \
  X(ze_result_t, zeDeviceGetCommandQueueGroupProperties,                                           \
    (ze_device_handle_t device, uint32_t *count, ze_command_queue_group_properties_t *properties)) \
  X(ze_result_t, zeDeviceCanAccessPeer,                                                            \
    (ze_device_handle_t device, ze_device_handle_t peer, ze_bool_t *can))                          \
  X(ze_result_t, zeContextCreate,                                                                  \
    (ze_driver_handle_t driver, const ze_context_desc_t *desc, ze_context_handle_t *context))      \
  X(ze_result_t, zeContextDestroy, (ze_context_handle_t context))                                  \
  X(ze_result_t, zeContextMakeMemoryResident,                                                      \
    (ze_context_handle_t context, ze_device_handle_t device, void *memory, size_t bytes))          \
  X(ze_result_t, zeMemAllocDevice,                                                                 \
    (ze_context_handle_t context, const ze_device_mem_alloc_desc_t *desc, size_t bytes,            \
     size_t alignment, ze_device_handle_t device, void **memory))                                  \
  X(ze_result_t, zeMemFree, (ze_context_handle_t context, void *memory))                           \
  X(ze_result_t, zeModuleCreate,                                                                   \
    (ze_context_handle_t context, ze_device_handle_t device, const ze_module_desc_t *desc,         \
     ze_module_handle_t *module, ze_module_build_log_handle_t *log))                               \
  X(ze_result_t, zeModuleDestroy, (ze_module_handle_t module))                                     \
  X(ze_result_t, zeModuleGetNativeBinary,                                                          \
    (ze_module_handle_t module, size_t *size, uint8_t *binary))                                    \
  X(ze_result_t, zeModuleBuildLogGetString,                                                        \
    (ze_module_build_log_handle_t log, size_t *size, char *text))                                  \
  X(ze_result_t, zeModuleBuildLogDestroy, (ze_module_build_log_handle_t log))                      \
  X(ze_result_t, zeKernelCreate,                                                                   \
    (ze_module_handle_t module, const ze_kernel_desc_t *desc, ze_kernel_handle_t *kernel))         \
  X(ze_result_t, zeKernelDestroy, (ze_kernel_handle_t kernel))                                     \
  X(ze_result_t, zeKernelGetProperties,                                                            \
    (ze_kernel_handle_t kernel, ze_kernel_properties_t *properties))                               \
  X(ze_result_t, zeKernelSetArgumentValue,                                                         \
    (ze_kernel_handle_t kernel, uint32_t index, size_t size, const void *value))                   \
  X(ze_result_t, zeKernelSetGroupSize,                                                             \
    (ze_kernel_handle_t kernel, uint32_t x, uint32_t y, uint32_t z))                               \
  X(ze_result_t, zeKernelSetGlobalOffsetExp,                                                       \
    (ze_kernel_handle_t kernel, uint32_t x, uint32_t y, uint32_t z))                               \
  X(ze_result_t, zeCommandListCreateImmediate,                                                     \
    (ze_context_handle_t context, ze_device_handle_t device, const ze_command_queue_desc_t *desc,  \
     ze_command_list_handle_t *list))                                                              \
  X(ze_result_t, zeCommandListDestroy, (ze_command_list_handle_t list))                            \
  X(ze_result_t, zeCommandListAppendBarrier, (ze_command_list_handle_t list, LEVELZERO_EVENTS))    \
  X(ze_result_t, zeCommandListAppendWaitOnEvents,                                                  \
    (ze_command_list_handle_t list, uint32_t count, ze_event_handle_t *events))                    \
  X(ze_result_t, zeCommandListAppendLaunchKernel,                                                  \
    (ze_command_list_handle_t list, ze_kernel_handle_t kernel, const ze_group_count_t *groups,     \
     LEVELZERO_EVENTS))                                                                            \
  X(ze_result_t, zeCommandListAppendMemoryCopy,                                                    \
    (ze_command_list_handle_t list, void *to, const void *from, size_t bytes, LEVELZERO_EVENTS))   \
  X(ze_result_t, zeCommandListAppendMemoryCopyRegion,                                              \
    (ze_command_list_handle_t list, void *to, const ze_copy_region_t *to_region,                   \
     uint32_t to_row_pitch, uint32_t to_slice_pitch, const void *from,                             \
     const ze_copy_region_t *from_region, uint32_t from_row_pitch, uint32_t from_slice_pitch,      \
     LEVELZERO_EVENTS))                                                                            \
  X(ze_result_t, zeCommandListAppendMemoryFill,                                                    \
    (ze_command_list_handle_t list, void *to, const void *pattern, size_t pattern_size,            \
     size_t bytes, LEVELZERO_EVENTS))                                                              \
  X(ze_result_t, zeEventPoolCreate,                                                                \
    (ze_context_handle_t context, const ze_event_pool_desc_t *desc, uint32_t device_count,         \
     ze_device_handle_t *devices, ze_event_pool_handle_t *pool))                                   \
  X(ze_result_t, zeEventPoolDestroy, (ze_event_pool_handle_t pool))                                \
  X(ze_result_t, zeEventCreate,                                                                    \
    (ze_event_pool_handle_t pool, const ze_event_desc_t *desc, ze_event_handle_t *event))          \
  X(ze_result_t, zeEventDestroy, (ze_event_handle_t event))                                        \
  X(ze_result_t, zeEventHostReset, (ze_event_handle_t event))                                      \
  X(ze_result_t, zeEventHostSynchronize, (ze_event_handle_t event, uint64_t nanoseconds))          \
  X(ze_result_t, zeEventQueryStatus, (ze_event_handle_t event))                                    \
  X(ze_result_t, zeEventQueryKernelTimestamp,                                                      \
    (ze_event_handle_t event, ze_kernel_timestamp_result_t *timestamp))

/* An extension of Intel's driver. */
#define LEVELZERO_PIN_FUNCTIONS(X)                                                                 \
  X(ze_result_t, zexDriverImportExternalPointer,                                                   \
    (ze_driver_handle_t driver, void *host, size_t bytes))                                         \
  X(ze_result_t, zexDriverReleaseImportedPointer, (ze_driver_handle_t driver, void *host))

// clang-format on

#endif
