/* HIP's functions as AMD's headers map them to CUDA. They are inline there, so this takes their
 * addresses, and exports.c gives them their names. */
#include "backend/hip/functions.h"

#include <cuda.h>
#include <cuda_runtime_api.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#include "removed.h"

#define __HIP_PLATFORM_NVIDIA__
#include <hip/hip_runtime_api.h>
#include <hip/hiprtc.h>

/* The mapping mixes CUDA's runtime with its driver, which needs a context that is current. */
static hipError_t get_device(int *device) {
  hipError_t error = hipGetDevice(device);
  return error ? error : hipSetDevice(*device);
}
#define hipGetDevice get_device

/* The mapping leaves the architecture out. */
static hipError_t get_properties(hipDeviceProp_t *properties, int device) {
  hipError_t error = hipGetDeviceProperties(properties, device);
  snprintf(properties->gcnArchName, sizeof properties->gcnArchName, "sm_%d%d", properties->major,
           properties->minor);
  return error;
}
#define hipGetDeviceProperties get_properties

/* NVRTC spells these options in another way. */
static hiprtcResult compile(hiprtcProgram program, int count, const char **options) {
  for (int i = 0; i < count; i++)
    if (strcmp(options[i], "-ffp-contract=off") == 0) options[i] = "--fmad=false";
  return hiprtcCompileProgram(program, count, options);
}
#define hiprtcCompileProgram compile

#define ADDRESS(result, symbol, parameters) void *const mapped_##symbol = (void *)symbol;
HIP_FUNCTIONS(ADDRESS)
HIP_RENAMED_FUNCTIONS(ADDRESS)
HIPRTC_FUNCTIONS(ADDRESS)
