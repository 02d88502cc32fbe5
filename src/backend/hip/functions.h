/* Every function of the HIP runtime, hiprtc and comgr that is used, as X(result, symbol,
 * parameters). The types are the vendor's: take them from "backend/hip/types.h", or from AMD's
 * headers. */
#ifndef IRT_HIP_FUNCTIONS_H
#define IRT_HIP_FUNCTIONS_H

// clang-format off

/* All are in ROCm 5.2 and later. */
#define HIP_FUNCTIONS(X)                                                                           \
  X(hipError_t, hipRuntimeGetVersion, (int *version))                                              \
  X(const char *, hipGetErrorName, (hipError_t error))                                             \
  X(const char *, hipGetErrorString, (hipError_t error))                                           \
  X(hipError_t, hipGetLastError, (void))                                                           \
  X(hipError_t, hipGetDeviceCount, (int *count))                                                   \
  X(hipError_t, hipDeviceGet, (hipDevice_t *device, int ordinal))                                  \
  X(hipError_t, hipDeviceGetName, (char *name, int size, hipDevice_t device))                      \
  X(hipError_t, hipDeviceGetUuid, (hipUUID *uuid, hipDevice_t device))                             \
  X(hipError_t, hipDeviceTotalMem, (size_t *bytes, hipDevice_t device))                            \
  X(hipError_t, hipDeviceGetAttribute, (int *value, hipDeviceAttribute_t attribute, int device))   \
  X(hipError_t, hipDeviceCanAccessPeer, (int *can, int device, int peer))                          \
  X(hipError_t, hipGetDevice, (int *device))                                                       \
  X(hipError_t, hipSetDevice, (int device))                                                        \
  X(hipError_t, hipDeviceSynchronize, (void))                                                      \
  X(hipError_t, hipDeviceEnablePeerAccess, (int peer, unsigned flags))                             \
  X(hipError_t, hipModuleLoadData, (hipModule_t *module, const void *image))                       \
  X(hipError_t, hipModuleUnload, (hipModule_t module))                                             \
  X(hipError_t, hipModuleGetFunction,                                                              \
    (hipFunction_t *function, hipModule_t module, const char *name))                               \
  X(hipError_t, hipFuncGetAttribute,                                                               \
    (int *value, hipFunction_attribute attribute, hipFunction_t function))                         \
  X(hipError_t, hipModuleLaunchKernel,                                                             \
    (hipFunction_t function, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x,  \
     unsigned block_y, unsigned block_z, unsigned shared_bytes, hipStream_t stream, void **params, \
     void **extra))                                                                                \
  X(hipError_t, hipMalloc, (void **pointer, size_t bytes))                                         \
  X(hipError_t, hipFree, (void *pointer))                                                          \
  X(hipError_t, hipHostRegister, (void *host, size_t bytes, unsigned flags))                       \
  X(hipError_t, hipHostUnregister, (void *host))                                                   \
  X(hipError_t, hipMemcpyAsync,                                                                    \
    (void *to, const void *from, size_t bytes, hipMemcpyKind kind, hipStream_t stream))            \
  X(hipError_t, hipMemcpyPeerAsync,                                                                \
    (void *to, int to_device, const void *from, int from_device, size_t bytes,                     \
     hipStream_t stream))                                                                          \
  X(hipError_t, hipMemcpy3DAsync, (const hipMemcpy3DParms *copy, hipStream_t stream))              \
  X(hipError_t, hipMemsetD8Async,                                                                  \
    (hipDeviceptr_t to, unsigned char value, size_t count, hipStream_t stream))                    \
  X(hipError_t, hipMemsetD16Async,                                                                 \
    (hipDeviceptr_t to, unsigned short value, size_t count, hipStream_t stream))                   \
  X(hipError_t, hipMemsetD32Async,                                                                 \
    (hipDeviceptr_t to, int value, size_t count, hipStream_t stream))                              \
  X(hipError_t, hipStreamCreateWithFlags, (hipStream_t *stream, unsigned flags))                   \
  X(hipError_t, hipStreamDestroy, (hipStream_t stream))                                            \
  X(hipError_t, hipStreamQuery, (hipStream_t stream))                                              \
  X(hipError_t, hipStreamSynchronize, (hipStream_t stream))                                        \
  X(hipError_t, hipStreamWaitEvent, (hipStream_t stream, hipEvent_t event, unsigned flags))        \
  X(hipError_t, hipEventCreateWithFlags, (hipEvent_t *event, unsigned flags))                      \
  X(hipError_t, hipEventDestroy, (hipEvent_t event))                                               \
  X(hipError_t, hipEventRecord, (hipEvent_t event, hipStream_t stream))                            \
  X(hipError_t, hipEventQuery, (hipEvent_t event))                                                 \
  X(hipError_t, hipEventElapsedTime, (float *milliseconds, hipEvent_t from, hipEvent_t to))

/* Since ROCm 6 the header makes this name stand for another, hipGetDevicePropertiesR0600. */
#define HIP_RENAMED_FUNCTIONS(X)                                                                   \
  X(hipError_t, hipGetDeviceProperties, (hipDeviceProp_t *properties, int device))

#define HIPRTC_FUNCTIONS(X)                                                                        \
  X(const char *, hiprtcGetErrorString, (hiprtcResult error))                                      \
  X(hiprtcResult, hiprtcCreateProgram,                                                             \
    (hiprtcProgram *program, const char *source, const char *name, int header_count,               \
     hiprtc_strings headers, hiprtc_strings header_names))                                         \
  X(hiprtcResult, hiprtcDestroyProgram, (hiprtcProgram *program))                                  \
  X(hiprtcResult, hiprtcAddNameExpression, (hiprtcProgram program, const char *expression))        \
  X(hiprtcResult, hiprtcCompileProgram,                                                            \
    (hiprtcProgram program, int option_count, hiprtc_strings options))                             \
  X(hiprtcResult, hiprtcGetLoweredName,                                                            \
    (hiprtcProgram program, const char *expression, const char **name))                            \
  X(hiprtcResult, hiprtcGetProgramLogSize, (hiprtcProgram program, size_t *size))                  \
  X(hiprtcResult, hiprtcGetProgramLog, (hiprtcProgram program, char *log))                         \
  X(hiprtcResult, hiprtcGetCodeSize, (hiprtcProgram program, size_t *size))                        \
  X(hiprtcResult, hiprtcGetCode, (hiprtcProgram program, char *code))

#define COMGR_FUNCTIONS(X)                                                                         \
  X(amd_comgr_status_t, amd_comgr_get_isa_count, (size_t *count))                                  \
  X(amd_comgr_status_t, amd_comgr_get_isa_name, (size_t index, const char **name))                 \
  X(amd_comgr_status_t, amd_comgr_get_isa_metadata,                                                \
    (const char *name, amd_comgr_metadata_node_t *metadata))                                       \
  X(amd_comgr_status_t, amd_comgr_destroy_metadata, (amd_comgr_metadata_node_t metadata))

// clang-format on

#endif
