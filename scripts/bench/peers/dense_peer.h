/* What the peers of the linear algebra rows share. Their libraries are column-major, so they see
 * each matrix transposed. */
#ifndef BENCH_DENSE_PEER_H
#define BENCH_DENSE_PEER_H

#include "../bench.h"
#include "../dense.h"

#include <sys/mman.h>

/* As in ../ours/dense.lua. */
enum { SAMPLES = 2 };
static const double TOLERANCE = 1e-11;

static inline size_t matrix_bytes(size_t n) { return n * n * sizeof(double); }

/* On huge pages, as lua-iris's are. */
static inline double *new_matrix(size_t n, int kind) {
  void *matrix =
      mmap(NULL, matrix_bytes(n), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  bench_require(matrix != MAP_FAILED, "out of host memory");
  madvise(matrix, matrix_bytes(n), MADV_HUGEPAGE);
  dense_fill((double *)matrix, n, kind);
  return (double *)matrix;
}

static inline void free_matrix(double *matrix, size_t n) { munmap(matrix, matrix_bytes(n)); }

/* GFLOP/s since `start`, for `cubes` times n^3 operations. Sample 0 only warms up. */
static inline void sample_flops(const char *work, int sample, double start, size_t n,
                                double cubes) {
  if (sample > 0) printf("%s %g\n", work, cubes * pow((double)n, 3) / (bench_now() - start) / 1e9);
}

static inline void require_product(const double *product, size_t n) {
  double error;
  dense_check_product(&error, product, n);
  bench_require(error < TOLERANCE, "the product is wrong");
}

static inline void require_factors(const double *factors, size_t n, int left, int right) {
  double error;
  dense_check_factors(&error, factors, n, left, right);
  bench_require(error < TOLERANCE, "the factors are wrong");
}

#endif
