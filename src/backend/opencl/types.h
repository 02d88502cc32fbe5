/* The parts of CL/cl.h that are used, so that the build needs no SDK. */
#ifndef IRT_OPENCL_TYPES_H
#define IRT_OPENCL_TYPES_H

#include "backend/opencl/constants.h"

#include <stddef.h>
#include <stdint.h>

#define OPENCL_ENUMERATOR(name, value) name = (value),
enum { OPENCL_CONSTANTS(OPENCL_ENUMERATOR) };
#undef OPENCL_ENUMERATOR

typedef int32_t cl_int;
typedef uint32_t cl_uint, cl_bool;
typedef uint64_t cl_ulong, cl_device_type, cl_mem_flags, cl_map_flags, cl_mem_migration_flags,
    cl_command_queue_properties;
typedef intptr_t cl_context_properties;
typedef struct cl_platform_id *cl_platform_id;
typedef struct cl_device_id *cl_device_id;
typedef struct cl_context *cl_context;
typedef struct cl_command_queue *cl_command_queue;
typedef struct cl_mem *cl_mem;
typedef struct cl_program *cl_program;
typedef struct cl_kernel *cl_kernel;
typedef struct cl_event *cl_event;

#endif
