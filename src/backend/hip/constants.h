/* Every constant of AMD's headers that is used, as X(name, value). They are the
 * same in ROCm 5, 6 and 7. The attributes for Y and Z follow those for X. */
#ifndef IRT_HIP_CONSTANTS_H
#define IRT_HIP_CONSTANTS_H

#define HIP_CONSTANTS(X)                                                                           \
  X(hipSuccess, 0)                                                                                 \
  X(hipErrorInvalidValue, 1)                                                                       \
  X(hipErrorOutOfMemory, 2)                                                                        \
  X(hipErrorDeinitialized, 4)                                                                      \
  X(hipErrorNoDevice, 100)                                                                         \
  X(hipErrorNoBinaryForGpu, 209)                                                                   \
  X(hipErrorECCNotCorrectable, 214)                                                                \
  X(hipErrorNotFound, 500)                                                                         \
  X(hipErrorNotReady, 600)                                                                         \
  X(hipErrorIllegalAddress, 700)                                                                   \
  X(hipErrorLaunchTimeOut, 702)                                                                    \
  X(hipErrorPeerAccessAlreadyEnabled, 704)                                                         \
  X(hipErrorContextIsDestroyed, 709)                                                               \
  X(hipErrorAssert, 710)                                                                           \
  X(hipErrorLaunchFailure, 719)                                                                    \
  X(hipDeviceAttributeIntegrated, 16)                                                              \
  X(hipDeviceAttributePageableMemoryAccess, 65)                                                    \
  X(hipDeviceAttributeMaxBlockDimX, 26)                                                            \
  X(hipDeviceAttributeMaxGridDimX, 29)                                                             \
  X(hipDeviceAttributeMaxPitch, 58)                                                                \
  X(hipDeviceAttributeMaxSharedMemoryPerBlock, 74)                                                 \
  X(HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, 0)                                                   \
  X(HIP_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, 1)                                                       \
  X(hipMemcpyHostToDevice, 1)                                                                      \
  X(hipMemcpyDeviceToHost, 2)                                                                      \
  X(hipMemcpyDeviceToDevice, 3)                                                                    \
  X(hipHostRegisterPortable, 1)                                                                    \
  X(hipStreamNonBlocking, 1)                                                                       \
  X(hipEventDefault, 0)                                                                            \
  X(hipEventDisableTiming, 2)

#define HIPRTC_CONSTANTS(X) X(HIPRTC_SUCCESS, 0)
#define COMGR_CONSTANTS(X) X(AMD_COMGR_STATUS_SUCCESS, 0)

/* Of hipDeviceProp_t: where gcnArchName is, and more than its size. */
enum { HIP_ARCH_OFFSET_IN_5 = 396, HIP_ARCH_OFFSET_SINCE_6 = 1160, HIP_PROPERTIES_ROOM = 4096 };

#endif
