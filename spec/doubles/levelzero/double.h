/* A Level Zero driver on the simulated machine. Each file fills the loader's tables for one part.
 */
#ifndef LEVELZERO_DOUBLE_H
#define LEVELZERO_DOUBLE_H

#include "../gpu/calls.h"
#include "../gpu/machine.h"

#include <level_zero/ze_ddi.h>

enum { MAX_GROUP = 512, LOCAL_BYTES = 64 << 10, TICK_NANOSECONDS = 83, QUEUES = 2 };

/* Defines the function from which the loader gets a table. A newer loader's is longer. */
#define TABLE(name, type, ...)                                                                     \
  ze_result_t zeGet##name##ProcAddrTable(ze_api_version_t version,                                 \
                                         ze_##type##_dditable_t *table) {                          \
    (void)version;                                                                                 \
    *table = (ze_##type##_dditable_t){__VA_ARGS__};                                                \
    return ZE_RESULT_SUCCESS;                                                                      \
  }

/* driver.c */
ze_result_t leave(gpu_status status);
gpu_status check_type(ze_structure_type_t given, ze_structure_type_t wanted);

/* Level Zero has no current device, so each call makes its object's the machine's. */
gpu_status use_device(ze_device_handle_t device);
gpu_status use_first_device(void);
gpu_status use_object(gpu_kind kind, void *handle);

/* lists.c. Something that was appended to a list. */
typedef struct command {
  gpu_status (*enqueue)(struct command *self, gpu_handle stream);
  void *block; /* from malloc, and holds the command. `enqueue` takes it over */
  struct command *next;
} command;

gpu_status list_append(ze_command_list_handle_t handle, command *added, ze_event_handle_t signal,
                       uint32_t wait_count);

/* memory.c */
ze_result_t pin(ze_driver_handle_t driver, void *host, size_t bytes);
ze_result_t unpin(ze_driver_handle_t driver, void *host);
ze_result_t make_resident(ze_context_handle_t context, ze_device_handle_t device, void *memory,
                          size_t bytes);
ze_result_t append_copy(ze_command_list_handle_t list, void *to, const void *from, size_t bytes,
                        ze_event_handle_t signal, uint32_t wait_count, ze_event_handle_t *waits);
ze_result_t append_box(ze_command_list_handle_t list, void *to, const ze_copy_region_t *to_box,
                       uint32_t to_pitch, uint32_t to_slice_pitch, const void *from,
                       const ze_copy_region_t *from_box, uint32_t from_pitch,
                       uint32_t from_slice_pitch, ze_event_handle_t signal, uint32_t wait_count,
                       ze_event_handle_t *waits);
ze_result_t append_fill(ze_command_list_handle_t list, void *to, const void *pattern,
                        size_t pattern_size, size_t bytes, ze_event_handle_t signal,
                        uint32_t wait_count, ze_event_handle_t *waits);

/* kernels.c */
ze_result_t append_launch(ze_command_list_handle_t list, ze_kernel_handle_t handle,
                          const ze_group_count_t *groups, ze_event_handle_t signal,
                          uint32_t wait_count, ze_event_handle_t *waits);

#endif
