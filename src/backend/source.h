/* What back ends do alike with a kernel's description: its code for a compiler, and refusals. */
#ifndef IRT_SOURCE_H
#define IRT_SOURCE_H

#include "base/blob.h"

#include <iris/backend.h>

/* Appends the code, less any byte order mark. */
void source_append_code(blob *text, const irt_kernel_version *version);

/* The same, after a #line that makes messages name the user's file, or else the kernel. */
void source_append_named(blob *text, const irt_kernel_desc *kernel,
                         const irt_kernel_version *version);

/* Fails with IRT_BUILD_FAILED and what `compiler` printed. */
irt_status source_rejected(const irt_kernel_desc *kernel, const char *compiler, const char *log);

/* The name of the first scratch parameter, or NULL. */
const char *source_scratch_name(const irt_kernel_desc *kernel);

/* Fail a build whose code, for the back end `title`, does not suit the kernel or the device. */
irt_status source_check_count(const irt_kernel_desc *kernel, const char *title, size_t count);
irt_status source_check_local_memory(const irt_kernel_desc *kernel, size_t used, size_t most);

/* Fails a launch whose scratch memory comes to more than `room` bytes. */
irt_status source_excess_scratch(const irt_kernel_desc *kernel, size_t room);
irt_status source_check_scratch(const irt_kernel_desc *kernel, const irt_launch_arg *args,
                                size_t room);

#endif
