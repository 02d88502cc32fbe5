/* For host kernels in IRIS's form. Such a kernel is called once for its whole range, and shares
 * the work out itself:
 *
 *   static void twice(float *x, IRIS_OPENMP_KERNEL_ARGS) {
 *     size_t i;
 *   #pragma omp parallel for
 *     IRIS_OPENMP_KERNEL_BEGIN(i)
 *     x[i] *= 2;
 *     IRIS_OPENMP_KERNEL_END
 *   }
 */
#ifndef IRIS_IRIS_OPENMP_H
#define IRIS_IRIS_OPENMP_H

#include <stddef.h>
#include <stdint.h>

/* NOLINTBEGIN: IRIS fixes these names, and OpenMP allows no parentheses round a loop's index. */

/* The range's offset and size, three entries each. */
#define IRIS_OPENMP_KERNEL_ARGS size_t *_off, size_t *_ndr

#define IRIS_OPENMP_LOOP_(i, d) for (i = _off[d]; i < _off[d] + _ndr[d]; i++)

#define IRIS_OPENMP_KERNEL_BEGIN(i) IRIS_OPENMP_LOOP_(i, 0) {
#define IRIS_OPENMP_KERNEL_END }

/* `i` runs over dimension 1 and `j` over dimension 0. */
#define IRIS_OPENMP_KERNEL_BEGIN2D(i, j) IRIS_OPENMP_LOOP_(i, 1) IRIS_OPENMP_LOOP_(j, 0) {
#define IRIS_OPENMP_KERNEL_END2D }

#define __kernel
#define __global
#define __constant
#define __local

/* NOLINTEND */

#endif
