/* What passes between the machine and a compiled module. It includes nothing, because kernels see
 * it, and they have no system headers. */
#ifndef GPU_ABI_H
#define GPU_ABI_H

enum { GPU_MAX_THREADS = 1024, GPU_STACK_BYTES = 256 * 1024, GPU_MAX_SHARED = 227 * 1024 };

typedef struct gpu_index {
  unsigned x, y, z;
} gpu_index;

typedef struct gpu_param {
  unsigned size, alignment;
  int is_pointer;
} gpu_param;

/* A module exports `gpu_kernels`, an array of these that ends with a null address. */
typedef struct gpu_kernel {
  void (*address)(void);
  void (*call)(void *const *args);
  const gpu_param *params;
  unsigned param_count;
} gpu_kernel;

typedef struct gpu_span {
  char *start;
  __SIZE_TYPE__ size;
} gpu_span;

typedef struct gpu_grid {
  const gpu_kernel *kernel;
  void *const *args;
  gpu_index blocks, threads;
  __SIZE_TYPE__ shared_bytes;
  const gpu_span *buffers; /* all that the kernel may touch of device memory */
  unsigned buffer_count;
  char *stacks;  /* GPU_STACK_BYTES for each of GPU_MAX_THREADS */
  int backwards; /* the order of blocks, and of threads between barriers */
} gpu_grid;

typedef enum gpu_fault {
  GPU_NO_FAULT,
  GPU_FAULT_TRAP,
  GPU_FAULT_ADDRESS,
  GPU_FAULT_ALIGNMENT
} gpu_fault;

/* A module exports this as `gpu_run_grid`. */
typedef gpu_fault gpu_grid_runner(const gpu_grid *grid);

#endif
