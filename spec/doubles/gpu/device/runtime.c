/* Linked into every compiled module: runs a grid on the calling thread, and checks each access.
 *
 * A fiber runs one thread of a block after another until one stops at a barrier, and only then is
 * the next fiber needed. Fibers switch with the compiler's own setjmp, which makes no system call
 * and which the sanitizers do not intercept. */
#include "abi.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <ucontext.h>

/* gcc must not conclude from a function's body what it leaves alone: other fibers run meanwhile. */
#define OPAQUE __attribute__((noipa)) // NOLINT(clang-diagnostic-unknown-attributes)

typedef void *jump_buffer[5];

typedef struct fiber {
  jump_buffer resume_point;
  bool at_barrier;
} fiber;

gpu_index threadIdx, blockIdx, blockDim, gridDim;
_Alignas(16) char gpu_dynamic_shared[GPU_MAX_SHARED];

/* The linker's names for the two ends of this module. */
extern char module_start[] __asm__("__ehdr_start") __attribute__((visibility("hidden")));
extern char module_end[] __asm__("_end") __attribute__((visibility("hidden")));

static const gpu_grid *grid;
static gpu_fault fault;
static uint64_t next_thread;
static fiber fibers[GPU_MAX_THREADS], *running;
static unsigned started_fibers;
static jump_buffer scheduler;

static uint64_t volume(gpu_index extent) { return (uint64_t)extent.x * extent.y * extent.z; }

static gpu_index index_at(uint64_t position, gpu_index extent) {
  if (grid->backwards) position = volume(extent) - 1 - position;
  uint64_t row = position / extent.x;
  return (gpu_index){(unsigned)(position % extent.x), (unsigned)(row % extent.y),
                     (unsigned)(row / extent.y)};
}

OPAQUE _Noreturn static void jump(jump_buffer to) { __builtin_longjmp(to, 1); }

OPAQUE static void switch_to(jump_buffer to, jump_buffer from) {
  if (!__builtin_setjmp(from)) jump(to);
}

static void run_threads(void) {
  for (;;) {
    while (next_thread < volume(blockDim)) {
      threadIdx = index_at(next_thread++, blockDim);
      grid->kernel->call(grid->args);
    }
    switch_to(scheduler, running->resume_point);
  }
}

OPAQUE static void start_fiber(unsigned index) {
  static ucontext_t context;
  getcontext(&context);
  context.uc_stack.ss_sp = grid->stacks + (size_t)index * GPU_STACK_BYTES;
  context.uc_stack.ss_size = GPU_STACK_BYTES;
  makecontext(&context, run_threads, 0);
  setcontext(&context);
}

OPAQUE static void resume(unsigned index) {
  running = &fibers[index];
  running->at_barrier = false;
  if (index < started_fibers)
    switch_to(running->resume_point, scheduler);
  else if (!__builtin_setjmp(scheduler))
    start_fiber(started_fibers++);
}

static void run_block(void) {
  unsigned used = 0;
  memset(gpu_dynamic_shared, 0xa5, grid->shared_bytes);
  for (next_thread = 0; next_thread < volume(blockDim) && !fault;) resume(used++);
  for (bool waiting = true; waiting && !fault;) {
    waiting = false;
    for (unsigned i = 0; i < used && !fault; i++) {
      if (fibers[i].at_barrier) resume(i);
      waiting |= fibers[i].at_barrier;
    }
  }
}

__attribute__((visibility("default"))) gpu_fault gpu_run_grid(const gpu_grid *launched) {
  grid = launched;
  gridDim = grid->blocks;
  blockDim = grid->threads;
  fault = GPU_NO_FAULT;
  started_fibers = 0;
  for (uint64_t block = 0; block < volume(gridDim) && !fault; block++) {
    blockIdx = index_at(block, gridDim);
    run_block();
  }
  return fault;
}

void gpu_barrier(void) {
  gpu_index self = threadIdx;
  running->at_barrier = true;
  switch_to(scheduler, running->resume_point);
  threadIdx = self;
}

__attribute__((noreturn)) void gpu_raise(gpu_fault raised) {
  fault = raised;
  jump(scheduler);
}

/* ---- What -fsanitize=kernel-address calls before each load and store ---- */

static bool holds(const char *start, size_t size, uintptr_t address, size_t bytes) {
  return bytes <= size && address - (uintptr_t)start <= size - bytes;
}

static bool is_accessible(uintptr_t address, size_t bytes) {
  for (unsigned i = 0; i < grid->buffer_count; i++)
    if (holds(grid->buffers[i].start, grid->buffers[i].size, address, bytes)) return true;
  if (holds(gpu_dynamic_shared, GPU_MAX_SHARED, address, 1))
    return holds(gpu_dynamic_shared, grid->shared_bytes, address, bytes);
  return holds(grid->stacks, (size_t)GPU_MAX_THREADS * GPU_STACK_BYTES, address, bytes) ||
         holds(module_start, (uintptr_t)module_end - (uintptr_t)module_start, address, bytes);
}

static void check(uintptr_t address, size_t bytes, size_t alignment) {
  if (!is_accessible(address, bytes)) gpu_raise(GPU_FAULT_ADDRESS);
  if (address % alignment != 0) gpu_raise(GPU_FAULT_ALIGNMENT);
}

#define SIZED_HOOKS(bytes, alignment)                                                              \
  void __asan_load##bytes##_noabort(uintptr_t address) { check(address, bytes, alignment); }       \
  void __asan_store##bytes##_noabort(uintptr_t address) { check(address, bytes, alignment); }

SIZED_HOOKS(1, 1)
SIZED_HOOKS(2, 2)
SIZED_HOOKS(4, 4)
SIZED_HOOKS(8, 8)
SIZED_HOOKS(16, 8) /* g++ also calls these for a pair of doubles */

void __asan_loadN_noabort(uintptr_t address, size_t bytes) { check(address, bytes, 1); }
void __asan_storeN_noabort(uintptr_t address, size_t bytes) { check(address, bytes, 1); }
void __asan_handle_no_return(void) {}
void __asan_before_dynamic_init(void) {}
void __asan_after_dynamic_init(void) {}
