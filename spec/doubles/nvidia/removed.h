/* ROCm 5's mapping is older than CUDA 13, which removed or changed these. The back end uses none.
 */
#if CUDART_VERSION >= 13000
#undef cuCtxCreate
#define cuCtxCreate(...) CUDA_ERROR_NOT_SUPPORTED
#define cudaChooseDevice(...) cudaErrorNotSupported
#define cudaMemAdvise(...) cudaErrorNotSupported
#define cudaMemPrefetchAsync(...) cudaErrorNotSupported
#define cudaDevAttrCooperativeMultiDeviceLaunch cudaDevAttrCooperativeLaunch

struct former_properties {
  struct cudaDeviceProp; /* all its members, by -fms-extensions */
  int clockRate, computeMode, memoryClockRate, cooperativeMultiDeviceLaunch,
      kernelExecTimeoutEnabled;
};
#define cudaDeviceProp former_properties
#define cudaGetDeviceProperties(properties, device)                                                \
  cudaGetDeviceProperties((void *)(properties), device)
#endif
