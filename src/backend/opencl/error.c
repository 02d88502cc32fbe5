/* Turns the driver's errors into ours. */
#include "backend/opencl/opencl.h"

static const char *error_name(cl_int error) {
#define NAME(name, value)                                                                          \
  case name:                                                                                       \
    return #name;
  switch (error) {
    OPENCL_ERRORS(NAME)
  default:
    return "driver error";
  }
#undef NAME
}

irt_status opencl_fail(cl_int error, const char *action) {
  bool memory = error == CL_MEM_OBJECT_ALLOCATION_FAILURE || error == CL_OUT_OF_HOST_MEMORY;
  return irt_fail(memory ? IRT_NO_MEMORY : IRT_DRIVER_FAILED, "OpenCL could not %s: %s (%d)",
                  action, error_name(error), error);
}

irt_status opencl_lost(cl_int error) {
  return irt_fail(IRT_DEVICE_LOST, "work on an OpenCL device failed: %s (%d)", error_name(error),
                  error);
}
