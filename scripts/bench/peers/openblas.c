/* One call of threaded OpenBLAS. */
#include "dense_peer.h"

/* Declared here, so that the library is enough and its headers are not needed. */
void dgemm_(const char *transpose_a, const char *transpose_b, const int *m, const int *n,
            const int *k, const double *alpha, const double *a, const int *lda, const double *b,
            const int *ldb, const double *beta, double *c, const int *ldc);
void dpotrf_(const char *triangle, const int *n, double *a, const int *lda, int *info);

enum { ORDER = 4096 };

static void measure_gemm(void) {
  size_t n = bench_scaled(ORDER);
  int order = (int)n;
  double *a = new_matrix(n, DENSE_LEFT);
  double *b = new_matrix(n, DENSE_RIGHT);
  double *c = new_matrix(n, DENSE_PROBE);
  for (int sample = 0; sample <= SAMPLES; sample++) {
    double start = bench_now();
    dgemm_("N", "N", &order, &order, &order, &(double){1}, b, &order, a, &order, &(double){0}, c,
           &order);
    sample_flops("gemm", sample, start, n, 2);
  }
  require_product(c, n);
  free_matrix(a, n);
  free_matrix(b, n);
  free_matrix(c, n);
}

static void measure_cholesky(void) {
  size_t n = bench_scaled(ORDER);
  int order = (int)n;
  int info = 0;
  double *a = new_matrix(n, DENSE_DEFINITE);
  for (int sample = 0; sample <= SAMPLES; sample++) {
    dense_fill(a, n, DENSE_DEFINITE);
    double start = bench_now();
    dpotrf_("L", &order, a, &order, &info);
    sample_flops("cholesky", sample, start, n, 1.0 / 3);
  }
  require_factors(a, n, DENSE_UPPER | DENSE_TRANSPOSED, DENSE_UPPER);
  free_matrix(a, n);
}

int main(int argc, char **argv) {
  (void)argc;
  static const bench_work works[] = {{"gemm", measure_gemm}, {"cholesky", measure_cholesky}, {0}};
  bench_run(works, argv + 1);
}
