/* The one function whose name and struct depend on ROCM, the major version. */
#include "../gpu/calls.h"
#include "backend/hip/types.h"

#include <string.h>

static hipError_t describe(hipDeviceProp_t *properties, size_t size, size_t arch_offset) {
  static const char arch[] = "gfx90a:sramecc+:xnack-";
  memset(properties, '?', size);
  memcpy(properties->bytes + arch_offset, arch, sizeof arch);
  return hipSuccess;
}

EXPORT(hipError_t, hipGetDeviceProperties, (hipDeviceProp_t * properties, int device))
hipError_t hipGetDeviceProperties(hipDeviceProp_t *properties, int device) {
  (void)device;
  return describe(properties, 792, 396);
}

#if ROCM >= 6
EXPORT(hipError_t, hipGetDevicePropertiesR0600, (hipDeviceProp_t * properties, int device))
hipError_t hipGetDevicePropertiesR0600(hipDeviceProp_t *properties, int device) {
  (void)device;
  return describe(properties, 1472, 1160);
}
#endif
