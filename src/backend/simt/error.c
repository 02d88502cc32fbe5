/* Turns a driver's errors into ours. */
#include "backend/simt/simt.h"

#include <string.h>

void simt_dismiss(const simt_driver *driver, simt_result error) {
  if (error && driver->calls.forget_error) driver->calls.forget_error();
}

irt_status simt_fail(const simt_driver *driver, simt_result error, const char *action) {
  const char *title = driver->vendor->title;
  simt_error cause = driver->vendor->explain(driver, error);
  simt_dismiss(driver, error);
  irt_status status = cause.loses_context ? IRT_DEVICE_LOST : IRT_DRIVER_FAILED;
  if (error == SIMT_OUT_OF_MEMORY) status = IRT_NO_MEMORY;
  if (!cause.name || !cause.text)
    return irt_fail(status, "%s could not %s: driver error %u", title, action, error);
  if (strcmp(cause.name, cause.text) == 0)
    return irt_fail(status, "%s could not %s: %s", title, action, cause.name);
  return irt_fail(status, "%s could not %s: %s (%s)", title, action, cause.text, cause.name);
}
