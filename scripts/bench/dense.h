/* The matrices of the linear algebra rows, and the checks of their results. lua-iris runs these
 * functions as kernels and the peers call them, so both sides do the same work. Each check
 * multiplies by one random vector, and returns a relative error. */
#ifndef BENCH_DENSE_H
#define BENCH_DENSE_H

#include <math.h>
#include <stdint.h>
#include <stdlib.h>

/* DENSE_DEFINITE is symmetric with a dominant diagonal. Any other kind is a seed. */
enum { DENSE_DEFINITE, DENSE_LEFT, DENSE_RIGHT, DENSE_PROBE };

/* Which part of a row-major matrix is meant: a sum of these, or 0 for all. */
enum { DENSE_LOWER = 1, DENSE_UPPER = 2, DENSE_UNIT = 4, DENSE_TRANSPOSED = 8 };

enum { DENSE_BAND = 256 };

static inline double dense_element(int kind, size_t n, size_t i, size_t j) {
  uint64_t bits = kind == DENSE_DEFINITE && i < j ? j * n + i : i * n + j;
  bits = (bits * 4 + (uint64_t)kind + 1) * 0x9E3779B97F4A7C15U;
  bits = (bits ^ bits >> 32) * 0xD6E8FEB86659FD93U;
  double value = (double)(int32_t)(bits >> 32) / 4294967296.0;
  return kind == DENSE_DEFINITE && i == j ? value + (double)n : value;
}

static inline void dense_fill(double *matrix, size_t n, int kind) {
#pragma omp parallel for
  for (size_t i = 0; i < n; i++)
    for (size_t j = 0; j < n; j++) matrix[i * n + j] = dense_element(kind, n, i, j);
}

static inline double *dense_probe(size_t n) {
  double *x = (double *)malloc(n * sizeof *x);
  for (size_t i = 0; i < n; i++) x[i] = dense_element(DENSE_PROBE, n, 0, i);
  return x;
}

/* These two replace `x` by the product. */
static inline double *dense_kind_times(int kind, size_t n, double *x) {
  double *y = (double *)malloc(n * sizeof *y);
#pragma omp parallel for
  for (size_t i = 0; i < n; i++) {
    double sum = 0;
    for (size_t j = 0; j < n; j++) sum += dense_element(kind, n, i, j) * x[j];
    y[i] = sum;
  }
  free(x);
  return y;
}

static inline double dense_in_part(const double *matrix, size_t n, int part, size_t i, size_t j) {
  if (i == j && part & DENSE_UNIT) return 1;
  return (i < j && part & DENSE_LOWER) || (i > j && part & DENSE_UPPER) ? 0 : matrix[i * n + j];
}

/* A thread takes a band of the result, so that a transposed matrix too is read along its rows. */
static inline double *dense_part_times(const double *matrix, size_t n, int part, double *x) {
  double *y = (double *)calloc(n, sizeof *y);
#pragma omp parallel for schedule(dynamic)
  for (size_t first = 0; first < n; first += DENSE_BAND) {
    size_t end = first + DENSE_BAND < n ? first + DENSE_BAND : n;
    if (part & DENSE_TRANSPOSED) {
      for (size_t i = 0; i < n; i++)
        for (size_t j = first; j < end; j++) y[j] += dense_in_part(matrix, n, part, i, j) * x[i];
    } else {
      for (size_t i = first; i < end; i++)
        for (size_t j = 0; j < n; j++) y[i] += dense_in_part(matrix, n, part, i, j) * x[j];
    }
  }
  free(x);
  return y;
}

/* Frees both. */
static inline double dense_difference(size_t n, double *expected, double *found) {
  double error = 0;
  double size = 0;
  for (size_t i = 0; i < n; i++) {
    error += fabs(found[i] - expected[i]);
    size += fabs(expected[i]);
  }
  free(expected);
  free(found);
  return error / size;
}

static inline void dense_check_product(double *error, const double *product, size_t n) {
  double *right = dense_kind_times(DENSE_RIGHT, n, dense_probe(n));
  *error = dense_difference(n, dense_kind_times(DENSE_LEFT, n, right),
                            dense_part_times(product, n, 0, dense_probe(n)));
}

/* The parts `left` and `right` of `factors` must multiply to DENSE_DEFINITE. */
static inline void dense_check_factors(double *error, const double *factors, size_t n, int left,
                                       int right) {
  double *half = dense_part_times(factors, n, right, dense_probe(n));
  *error = dense_difference(n, dense_kind_times(DENSE_DEFINITE, n, dense_probe(n)),
                            dense_part_times(factors, n, left, half));
}

#endif
