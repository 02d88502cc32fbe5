/* Every constant of ze_api.h that is used, as X(name, value). */
#ifndef IRT_LEVELZERO_CONSTANTS_H
#define IRT_LEVELZERO_CONSTANTS_H

/* The errors that these calls can give a correct caller. Messages name them. */
#define LEVELZERO_ERRORS(X)                                                                        \
  X(ZE_RESULT_NOT_READY, 1)                                                                        \
  X(ZE_RESULT_ERROR_DEVICE_LOST, 0x70000001)                                                       \
  X(ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY, 0x70000002)                                                \
  X(ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY, 0x70000003)                                              \
  X(ZE_RESULT_ERROR_MODULE_BUILD_FAILURE, 0x70000004)                                              \
  X(ZE_RESULT_ERROR_MODULE_LINK_FAILURE, 0x70000005)                                               \
  X(ZE_RESULT_ERROR_DEVICE_REQUIRES_RESET, 0x70000006)                                             \
  X(ZE_RESULT_ERROR_INSUFFICIENT_PERMISSIONS, 0x70010000)                                          \
  X(ZE_RESULT_ERROR_DEPENDENCY_UNAVAILABLE, 0x70020000)                                            \
  X(ZE_RESULT_ERROR_UNINITIALIZED, 0x78000001)                                                     \
  X(ZE_RESULT_ERROR_UNSUPPORTED_VERSION, 0x78000002)                                               \
  X(ZE_RESULT_ERROR_UNSUPPORTED_FEATURE, 0x78000003)                                               \
  X(ZE_RESULT_ERROR_INVALID_ARGUMENT, 0x78000004)                                                  \
  X(ZE_RESULT_ERROR_INVALID_SIZE, 0x78000008)                                                      \
  X(ZE_RESULT_ERROR_UNSUPPORTED_SIZE, 0x78000009)                                                  \
  X(ZE_RESULT_ERROR_INVALID_NATIVE_BINARY, 0x7800000F)                                             \
  X(ZE_RESULT_ERROR_INVALID_KERNEL_NAME, 0x78000011)                                               \
  X(ZE_RESULT_ERROR_INVALID_GROUP_SIZE_DIMENSION, 0x78000013)                                      \
  X(ZE_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_SIZE, 0x78000016)                                      \
  X(ZE_RESULT_ERROR_INVALID_MODULE_UNLINKED, 0x78000018)                                           \
  X(ZE_RESULT_ERROR_UNKNOWN, 0x7FFFFFFE)

#define LEVELZERO_CONSTANTS(X)                                                                     \
  LEVELZERO_ERRORS(X)                                                                              \
  X(ZE_RESULT_SUCCESS, 0)                                                                          \
  X(ZE_STRUCTURE_TYPE_DRIVER_PROPERTIES, 0x1)                                                      \
  X(ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES, 0x3)                                                      \
  X(ZE_STRUCTURE_TYPE_DEVICE_COMPUTE_PROPERTIES, 0x4)                                              \
  X(ZE_STRUCTURE_TYPE_DEVICE_MODULE_PROPERTIES, 0x5)                                               \
  X(ZE_STRUCTURE_TYPE_COMMAND_QUEUE_GROUP_PROPERTIES, 0x6)                                         \
  X(ZE_STRUCTURE_TYPE_DEVICE_MEMORY_PROPERTIES, 0x7)                                               \
  X(ZE_STRUCTURE_TYPE_DEVICE_MEMORY_ACCESS_PROPERTIES, 0x8)                                        \
  X(ZE_STRUCTURE_TYPE_CONTEXT_DESC, 0xD)                                                           \
  X(ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC, 0xE)                                                     \
  X(ZE_STRUCTURE_TYPE_EVENT_POOL_DESC, 0x10)                                                       \
  X(ZE_STRUCTURE_TYPE_EVENT_DESC, 0x11)                                                            \
  X(ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC, 0x15)                                                 \
  X(ZE_STRUCTURE_TYPE_MODULE_DESC, 0x1B)                                                           \
  X(ZE_STRUCTURE_TYPE_KERNEL_DESC, 0x1D)                                                           \
  X(ZE_STRUCTURE_TYPE_KERNEL_PROPERTIES, 0x1E)                                                     \
  X(ZE_MAX_DEVICE_NAME, 256)                                                                       \
  X(ZE_DEVICE_TYPE_GPU, 1)                                                                         \
  X(ZE_DEVICE_TYPE_CPU, 2)                                                                         \
  X(ZE_DEVICE_TYPE_FPGA, 3)                                                                        \
  X(ZE_DEVICE_PROPERTY_FLAG_INTEGRATED, 1)                                                         \
  X(ZE_DEVICE_MODULE_FLAG_FP64, 2)                                                                 \
  X(ZE_MEMORY_ACCESS_CAP_FLAG_RW, 1)                                                               \
  X(ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE, 1)                                               \
  X(ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS, 2)                                                         \
  X(ZE_EVENT_POOL_FLAG_HOST_VISIBLE, 1)                                                            \
  X(ZE_EVENT_POOL_FLAG_KERNEL_TIMESTAMP, 4)                                                        \
  X(ZE_EVENT_SCOPE_FLAG_HOST, 4)                                                                   \
  X(ZE_MODULE_FORMAT_IL_SPIRV, 0)                                                                  \
  X(ZE_MODULE_FORMAT_NATIVE, 1)

#endif
