/* Every constant of CL/cl.h and CL/cl_ext.h that is used, as X(name, value). */
#ifndef IRT_OPENCL_CONSTANTS_H
#define IRT_OPENCL_CONSTANTS_H

/* The errors that these calls can give a correct caller. Messages name them. */
#define OPENCL_ERRORS(X)                                                                           \
  X(CL_DEVICE_NOT_FOUND, -1)                                                                       \
  X(CL_DEVICE_NOT_AVAILABLE, -2)                                                                   \
  X(CL_COMPILER_NOT_AVAILABLE, -3)                                                                 \
  X(CL_MEM_OBJECT_ALLOCATION_FAILURE, -4)                                                          \
  X(CL_OUT_OF_RESOURCES, -5)                                                                       \
  X(CL_OUT_OF_HOST_MEMORY, -6)                                                                     \
  X(CL_PROFILING_INFO_NOT_AVAILABLE, -7)                                                           \
  X(CL_MEM_COPY_OVERLAP, -8)                                                                       \
  X(CL_BUILD_PROGRAM_FAILURE, -11)                                                                 \
  X(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, -14)                                             \
  X(CL_INVALID_VALUE, -30)                                                                         \
  X(CL_INVALID_DEVICE, -33)                                                                        \
  X(CL_INVALID_COMMAND_QUEUE, -36)                                                                 \
  X(CL_INVALID_MEM_OBJECT, -38)                                                                    \
  X(CL_INVALID_BINARY, -42)                                                                        \
  X(CL_INVALID_BUILD_OPTIONS, -43)                                                                 \
  X(CL_INVALID_KERNEL_NAME, -46)                                                                   \
  X(CL_INVALID_ARG_VALUE, -50)                                                                     \
  X(CL_INVALID_ARG_SIZE, -51)                                                                      \
  X(CL_INVALID_KERNEL_ARGS, -52)                                                                   \
  X(CL_INVALID_WORK_GROUP_SIZE, -54)                                                               \
  X(CL_INVALID_WORK_ITEM_SIZE, -55)                                                                \
  X(CL_INVALID_GLOBAL_OFFSET, -56)                                                                 \
  X(CL_INVALID_OPERATION, -59)                                                                     \
  X(CL_INVALID_BUFFER_SIZE, -61)                                                                   \
  X(CL_INVALID_GLOBAL_WORK_SIZE, -63)                                                              \
  X(CL_PLATFORM_NOT_FOUND_KHR, -1001)

#define OPENCL_CONSTANTS(X)                                                                        \
  OPENCL_ERRORS(X)                                                                                 \
  X(CL_SUCCESS, 0)                                                                                 \
  X(CL_COMPLETE, 0x0)                                                                              \
  X(CL_PLATFORM_VERSION, 0x0901)                                                                   \
  X(CL_DEVICE_TYPE_CPU, 2)                                                                         \
  X(CL_DEVICE_TYPE_GPU, 4)                                                                         \
  X(CL_DEVICE_TYPE_ACCELERATOR, 8)                                                                 \
  X(CL_DEVICE_TYPE, 0x1000)                                                                        \
  X(CL_DEVICE_MAX_MEM_ALLOC_SIZE, 0x1010)                                                          \
  X(CL_DEVICE_GLOBAL_MEM_SIZE, 0x101F)                                                             \
  X(CL_DEVICE_LOCAL_MEM_SIZE, 0x1023)                                                              \
  X(CL_DEVICE_AVAILABLE, 0x1027)                                                                   \
  X(CL_DEVICE_COMPILER_AVAILABLE, 0x1028)                                                          \
  X(CL_DEVICE_MAX_WORK_ITEM_SIZES, 0x1005)                                                         \
  X(CL_DEVICE_HOST_UNIFIED_MEMORY, 0x1035)                                                         \
  X(CL_DEVICE_IL_VERSION, 0x105B)                                                                  \
  X(CL_PLATFORM_NAME, 0x0902)                                                                      \
  X(CL_DEVICE_NAME, 0x102B)                                                                        \
  X(CL_DRIVER_VERSION, 0x102D)                                                                     \
  X(CL_DEVICE_VERSION, 0x102F)                                                                     \
  X(CL_DEVICE_EXTENSIONS, 0x1030)                                                                  \
  X(CL_DEVICE_UUID_KHR, 0x106A)                                                                    \
  X(CL_CONTEXT_PLATFORM, 0x1084)                                                                   \
  X(CL_QUEUE_PROFILING_ENABLE, 2)                                                                  \
  X(CL_MEM_READ_WRITE, 1)                                                                          \
  X(CL_MEM_READ_ONLY, 4)                                                                           \
  X(CL_MEM_USE_HOST_PTR, 8)                                                                        \
  X(CL_MEM_FLAGS, 0x1101)                                                                          \
  X(CL_MAP_READ, 1)                                                                                \
  X(CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED, 2)                                                    \
  X(CL_PROGRAM_BINARY_SIZES, 0x1165)                                                               \
  X(CL_PROGRAM_BINARIES, 0x1166)                                                                   \
  X(CL_PROGRAM_BUILD_LOG, 0x1183)                                                                  \
  X(CL_KERNEL_NUM_ARGS, 0x1191)                                                                    \
  X(CL_KERNEL_WORK_GROUP_SIZE, 0x11B0)                                                             \
  X(CL_KERNEL_LOCAL_MEM_SIZE, 0x11B2)                                                              \
  X(CL_EVENT_COMMAND_EXECUTION_STATUS, 0x11D3)                                                     \
  X(CL_PROFILING_COMMAND_END, 0x1283)

#endif
