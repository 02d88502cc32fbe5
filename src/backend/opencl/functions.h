/* Every function of OpenCL that is used, as X(result, symbol, parameters).
 * The types are Khronos's: take them from "backend/opencl/types.h", or from CL/cl.h. */
#ifndef IRT_OPENCL_FUNCTIONS_H
#define IRT_OPENCL_FUNCTIONS_H

// clang-format off

#define OPENCL_QUERY cl_uint name, size_t size, void *value, size_t *full_size
#define OPENCL_EVENTS cl_uint wait_count, const cl_event *waits, cl_event *event

/* All are in OpenCL 1.2. */
#define OPENCL_FUNCTIONS(X)                                                                        \
  X(cl_int, clGetPlatformIDs, (cl_uint room, cl_platform_id *platforms, cl_uint *count))           \
  X(cl_int, clGetPlatformInfo, (cl_platform_id platform, OPENCL_QUERY))                            \
  X(void *, clGetExtensionFunctionAddressForPlatform, (cl_platform_id platform, const char *name)) \
  X(cl_int, clGetDeviceIDs,                                                                        \
    (cl_platform_id platform, cl_device_type type, cl_uint room, cl_device_id *devices,            \
     cl_uint *count))                                                                              \
  X(cl_int, clGetDeviceInfo, (cl_device_id device, OPENCL_QUERY))                                  \
  X(cl_context, clCreateContext,                                                                   \
    (const cl_context_properties *properties, cl_uint count, const cl_device_id *devices,          \
     void (*notify)(const char *, const void *, size_t, void *), void *user, cl_int *error))       \
  X(cl_int, clReleaseContext, (cl_context context))                                                \
  X(cl_program, clCreateProgramWithSource,                                                         \
    (cl_context context, cl_uint count, const char **texts, const size_t *sizes, cl_int *error))   \
  X(cl_program, clCreateProgramWithBinary,                                                         \
    (cl_context context, cl_uint count, const cl_device_id *devices, const size_t *sizes,          \
     const unsigned char **binaries, cl_int *outcomes, cl_int *error))                             \
  X(cl_int, clBuildProgram,                                                                        \
    (cl_program program, cl_uint count, const cl_device_id *devices, const char *options,          \
     void (*notify)(cl_program, void *), void *user))                                              \
  X(cl_int, clGetProgramInfo, (cl_program program, OPENCL_QUERY))                                  \
  X(cl_int, clGetProgramBuildInfo, (cl_program program, cl_device_id device, OPENCL_QUERY))        \
  X(cl_int, clReleaseProgram, (cl_program program))                                                \
  X(cl_kernel, clCreateKernel, (cl_program program, const char *name, cl_int *error))              \
  X(cl_int, clGetKernelInfo, (cl_kernel kernel, OPENCL_QUERY))                                     \
  X(cl_int, clGetKernelWorkGroupInfo, (cl_kernel kernel, cl_device_id device, OPENCL_QUERY))       \
  X(cl_int, clSetKernelArg, (cl_kernel kernel, cl_uint index, size_t size, const void *value))     \
  X(cl_int, clReleaseKernel, (cl_kernel kernel))                                                   \
  X(cl_mem, clCreateBuffer,                                                                        \
    (cl_context context, cl_mem_flags flags, size_t bytes, void *host, cl_int *error))             \
  X(cl_int, clGetMemObjectInfo, (cl_mem buffer, OPENCL_QUERY))                                     \
  X(cl_int, clReleaseMemObject, (cl_mem buffer))                                                   \
  X(cl_command_queue, clCreateCommandQueue,                                                        \
    (cl_context context, cl_device_id device, cl_command_queue_properties properties,              \
     cl_int *error))                                                                               \
  X(cl_int, clReleaseCommandQueue, (cl_command_queue queue))                                       \
  X(cl_int, clFlush, (cl_command_queue queue))                                                     \
  X(cl_int, clFinish, (cl_command_queue queue))                                                    \
  X(cl_int, clEnqueueNDRangeKernel,                                                                \
    (cl_command_queue queue, cl_kernel kernel, cl_uint dims, const size_t *offset,                 \
     const size_t *size, const size_t *group, OPENCL_EVENTS))                                      \
  X(cl_int, clEnqueueMigrateMemObjects,                                                            \
    (cl_command_queue queue, cl_uint count, const cl_mem *buffers, cl_mem_migration_flags flags,   \
     OPENCL_EVENTS))                                                                               \
  X(cl_int, clEnqueueReadBuffer,                                                                   \
    (cl_command_queue queue, cl_mem from, cl_bool blocking, size_t offset, size_t bytes, void *to, \
     OPENCL_EVENTS))                                                                               \
  X(cl_int, clEnqueueWriteBuffer,                                                                  \
    (cl_command_queue queue, cl_mem to, cl_bool blocking, size_t offset, size_t bytes,             \
     const void *from, OPENCL_EVENTS))                                                             \
  X(cl_int, clEnqueueCopyBuffer,                                                                   \
    (cl_command_queue queue, cl_mem from, cl_mem to, size_t from_offset, size_t to_offset,         \
     size_t bytes, OPENCL_EVENTS))                                                                 \
  X(cl_int, clEnqueueReadBufferRect,                                                               \
    (cl_command_queue queue, cl_mem from, cl_bool blocking, const size_t *from_origin,             \
     const size_t *to_origin, const size_t *region, size_t from_row_pitch,                         \
     size_t from_slice_pitch, size_t to_row_pitch, size_t to_slice_pitch, void *to,                \
     OPENCL_EVENTS))                                                                               \
  X(cl_int, clEnqueueWriteBufferRect,                                                              \
    (cl_command_queue queue, cl_mem to, cl_bool blocking, const size_t *to_origin,                 \
     const size_t *from_origin, const size_t *region, size_t to_row_pitch, size_t to_slice_pitch,  \
     size_t from_row_pitch, size_t from_slice_pitch, const void *from, OPENCL_EVENTS))             \
  X(cl_int, clEnqueueCopyBufferRect,                                                               \
    (cl_command_queue queue, cl_mem from, cl_mem to, const size_t *from_origin,                    \
     const size_t *to_origin, const size_t *region, size_t from_row_pitch,                         \
     size_t from_slice_pitch, size_t to_row_pitch, size_t to_slice_pitch, OPENCL_EVENTS))          \
  X(cl_int, clEnqueueFillBuffer,                                                                   \
    (cl_command_queue queue, cl_mem buffer, const void *pattern, size_t pattern_size,              \
     size_t offset, size_t bytes, OPENCL_EVENTS))                                                  \
  X(void *, clEnqueueMapBuffer,                                                                    \
    (cl_command_queue queue, cl_mem buffer, cl_bool blocking, cl_map_flags flags, size_t offset,   \
     size_t bytes, OPENCL_EVENTS, cl_int *error))                                                  \
  X(cl_int, clEnqueueUnmapMemObject,                                                               \
    (cl_command_queue queue, cl_mem buffer, void *mapped, OPENCL_EVENTS))                          \
  X(cl_int, clEnqueueMarkerWithWaitList, (cl_command_queue queue, OPENCL_EVENTS))                  \
  X(cl_int, clEnqueueBarrierWithWaitList, (cl_command_queue queue, OPENCL_EVENTS))                 \
  X(cl_int, clGetEventInfo, (cl_event event, OPENCL_QUERY))                                        \
  X(cl_int, clGetEventProfilingInfo, (cl_event event, OPENCL_QUERY))                               \
  X(cl_int, clReleaseEvent, (cl_event event))

/* Of OpenCL 2.1. Before that, an extension has it with KHR after its name. */
#define OPENCL_IL_FUNCTION(X)                                                                      \
  X(cl_program, clCreateProgramWithIL,                                                             \
    (cl_context context, const void *module, size_t size, cl_int *error))

// clang-format on

#endif
