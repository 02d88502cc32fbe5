/* saxpy on the host, for `gcc -O3 -march=native -fopenmp`. */
#include "../saxpy.h"
#include "../bench.h"

#include <sys/mman.h>

static float *allocate(size_t n) {
  size_t bytes = n * sizeof(float);
  void *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  bench_require(memory != MAP_FAILED, "out of memory");
  if (getenv("HUGE_PAGES")) madvise(memory, bytes, MADV_HUGEPAGE);
  return memory;
}

static void saxpy(size_t n, float *restrict z, float a, const float *restrict x,
                  const float *restrict y) {
#pragma omp parallel for simd schedule(static)
  for (size_t i = 0; i < n; i++) z[i] = a * x[i] + y[i];
}

int main(void) {
  size_t n = bench_scaled(1 << 24);
  float *x = allocate(n), *y = allocate(n), *z = allocate(n);
  /* Each page is first touched by the thread that will use it. */
#pragma omp parallel for schedule(static)
  for (size_t i = 0; i < n; i++) {
    x[i] = SAXPY_X(i);
    y[i] = SAXPY_Y(i);
  }
  saxpy(n, z, SAXPY_A, x, y);
  for (int sample = 0; sample < SAXPY_SAMPLES; sample++) {
    double start = bench_now();
    for (int call = 0; call < SAXPY_CALLS; call++) saxpy(n, z, SAXPY_A, x, y);
    bench_sample_bytes("saxpy", start, SAXPY_SAMPLE_BYTES(n));
  }
  for (size_t i = 0; i < n; i++) bench_require(z[i] == SAXPY_Z(i), "saxpy is wrong");
}
