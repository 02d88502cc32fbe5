/* Turns the driver's errors into ours. */
#include "backend/levelzero/levelzero.h"

static irt_status status_of(ze_result_t error) {
  if (error == ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY || error == ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY)
    return IRT_NO_MEMORY;
  bool lost =
      error == ZE_RESULT_ERROR_DEVICE_LOST || error == ZE_RESULT_ERROR_DEVICE_REQUIRES_RESET;
  return lost ? IRT_DEVICE_LOST : IRT_DRIVER_FAILED;
}

irt_status levelzero_fail(ze_result_t error, const char *action) {
#define ENTRY(name, value) {name, #name},
  static const struct {
    ze_result_t error;
    const char *name;
  } known[] = {LEVELZERO_ERRORS(ENTRY)};
#undef ENTRY
  for (size_t i = 0; i < COUNT_OF(known); i++)
    if (known[i].error == error)
      return irt_fail(status_of(error), "Level Zero could not %s: %s", action, known[i].name);
  return irt_fail(IRT_DRIVER_FAILED, "Level Zero could not %s: driver error %#x", action, error);
}
