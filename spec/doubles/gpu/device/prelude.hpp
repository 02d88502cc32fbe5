// The CUDA and HIP kernel language, as far as g++ can be made to take it. __global__ and __shared__
// are beyond macros, and are left to rewrite.c.
#include "abi.h"

#define __device__
#define __host__
#define __constant__
#define __grid_constant__
#define __forceinline__ inline
#define __noinline__
#define __launch_bounds__(...)
#define __align__(bytes) __attribute__((aligned(bytes)))
#define NULL __null
#define assert(condition) ((condition) ? (void)0 : __trap())

typedef __SIZE_TYPE__ size_t;
typedef __PTRDIFF_TYPE__ ptrdiff_t;

extern "C" {
extern gpu_index threadIdx, blockIdx, blockDim, gridDim;
extern char gpu_dynamic_shared[];
void gpu_barrier();
[[noreturn]] void gpu_raise(gpu_fault);
int printf(const char *, ...);
void *memcpy(void *, const void *, size_t);
void *memset(void *, int, size_t);
}

constexpr int warpSize = 32;

inline void __syncthreads() { gpu_barrier(); }
inline void __threadfence() {}
inline void __threadfence_block() {}
inline void __threadfence_system() {}
[[noreturn]] inline void __trap() { gpu_raise(GPU_FAULT_TRAP); }
template <class T> T __ldg(const T *address) { return *address; }

#define GPU_VECTORS(name, T)                                                                       \
  struct name##1 { T x; };                                                                         \
  struct alignas(2 * sizeof(T)) name##2 { T x, y; };                                               \
  struct name##3 { T x, y, z; };                                                                   \
  struct alignas(sizeof(T) < 4 ? 4 * sizeof(T) : 16) name##4 { T x, y, z, w; };                    \
  inline name##2 make_##name##2(T x, T y) { return {x, y}; }                                       \
  inline name##3 make_##name##3(T x, T y, T z) { return {x, y, z}; }                               \
  inline name##4 make_##name##4(T x, T y, T z, T w) { return {x, y, z, w}; }
GPU_VECTORS(char, signed char)
GPU_VECTORS(uchar, unsigned char)
GPU_VECTORS(short, short)
GPU_VECTORS(ushort, unsigned short)
GPU_VECTORS(int, int)
GPU_VECTORS(uint, unsigned)
GPU_VECTORS(long, long)
GPU_VECTORS(ulong, unsigned long)
GPU_VECTORS(longlong, long long)
GPU_VECTORS(ulonglong, unsigned long long)
GPU_VECTORS(float, float)
GPU_VECTORS(double, double)

#include "intrinsics.hpp"

namespace gpu_double {

// What an `extern __shared__` array becomes a pointer to.
struct DynamicShared {
  template <class T> operator T *() const { return reinterpret_cast<T *>(gpu_dynamic_shared); }
};

template <class T> constexpr bool is_pointer = false;
template <class T> constexpr bool is_pointer<T *> = true;
template <size_t...> struct Indices {};

template <auto Kernel, class... P, size_t... I>
__attribute__((no_sanitize("kernel-address"))) void unpack(void (*)(P...), void *const *args,
                                                           Indices<I...>) {
  Kernel(*static_cast<P *>(args[I])...);
}

template <auto Kernel, class... P> gpu_kernel describe(void (*)(P...)) {
  static const gpu_param params[] = {{sizeof(P), alignof(P), is_pointer<P>}..., {}};
  auto call = [](void *const *args) {
    unpack<Kernel>(Kernel, args, Indices<__integer_pack(sizeof...(P))...>{});
  };
  return {reinterpret_cast<void (*)()>(Kernel), call, params, sizeof...(P)};
}

template <auto Kernel> gpu_kernel describe() { return describe<Kernel>(Kernel); }

} // namespace gpu_double

// Kernels of one stream never overlap here, so there is nothing to wait for.
asm(".macro griddepcontrol.wait\n.endm");
