/* Gets a kernel onto a device: from a binary, from code that was built ahead of time, or from
 * source. */
#ifndef IRT_SIMT_MODULE_H
#define IRT_SIMT_MODULE_H

#include "backend/simt/compiler.h"

typedef struct simt_module {
  simt_image image; /* kept, since HIP does not promise to copy it */
  native_module handle;
  native_function function;
  bool awaits_predecessor; /* so its launch need not wait for the kernel before it */
} simt_module;

/* Both need the context to be current. The first fills a zeroed `module`, which the caller clears
 * whatever the outcome. */
irt_status simt_module_load(const simt_context *context, const irt_kernel_desc *kernel,
                            const irt_kernel_version *version, simt_module *module);
void simt_module_clear(const simt_context *context, simt_module *module);

#endif
