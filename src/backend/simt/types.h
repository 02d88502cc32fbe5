/* What CUDA and HIP declare alike. Each one's types.h gives these its vendor's names, so that the
 * compiler checks that a vendor's function fits the slot which it is put in. */
#ifndef IRT_SIMT_TYPES_H
#define IRT_SIMT_TYPES_H

#include <stddef.h>

typedef unsigned simt_result;
typedef struct native_module *native_module;
typedef struct native_function *native_function;
typedef struct native_stream *native_stream;
typedef struct native_event *native_event;
typedef struct native_source *native_source; /* a program of the run-time compiler */

typedef struct native_uuid {
  char bytes[16];
} native_uuid;

/* As X(name, value, CUDA's name, HIP's name). */
#define SIMT_CONSTANTS(X)                                                                          \
  X(SIMT_SUCCESS, 0, CUDA_SUCCESS, hipSuccess)                                                     \
  X(SIMT_INVALID_VALUE, 1, CUDA_ERROR_INVALID_VALUE, hipErrorInvalidValue)                         \
  X(SIMT_OUT_OF_MEMORY, 2, CUDA_ERROR_OUT_OF_MEMORY, hipErrorOutOfMemory)                          \
  X(SIMT_NO_DEVICE, 100, CUDA_ERROR_NO_DEVICE, hipErrorNoDevice)                                   \
  X(SIMT_NOT_FOUND, 500, CUDA_ERROR_NOT_FOUND, hipErrorNotFound)                                   \
  X(SIMT_NOT_READY, 600, CUDA_ERROR_NOT_READY, hipErrorNotReady)                                   \
  X(SIMT_ALREADY_PEERS, 704, CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED,                               \
    hipErrorPeerAccessAlreadyEnabled)                                                              \
  X(SIMT_FUNCTION_THREADS, 0, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK,                             \
    HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK)                                                      \
  X(SIMT_FUNCTION_SHARED_BYTES, 1, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES,                            \
    HIP_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES)                                                          \
  X(SIMT_PIN_PORTABLE, 1, CU_MEMHOSTREGISTER_PORTABLE, hipHostRegisterPortable)                    \
  X(SIMT_STREAM_NON_BLOCKING, 1, CU_STREAM_NON_BLOCKING, hipStreamNonBlocking)                     \
  X(SIMT_EVENT_TIMED, 0, CU_EVENT_DEFAULT, hipEventDefault)                                        \
  X(SIMT_EVENT_UNTIMED, 2, CU_EVENT_DISABLE_TIMING, hipEventDisableTiming)

#define SIMT_ENUMERATOR(name, value, ...) name = (value),
enum { SIMT_CONSTANTS(SIMT_ENUMERATOR) };
#undef SIMT_ENUMERATOR

#endif
