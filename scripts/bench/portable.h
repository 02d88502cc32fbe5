/* The inputs and the right results of the `portable` rows, in what OpenCL C, C and CUDA have in
 * common. Every value is a multiple of 1/8 that a float holds exactly, in whatever order it is
 * summed, so results are compared for equality. */
#ifndef PORTABLE_H
#define PORTABLE_H

#ifdef __CUDACC__
#define PORTABLE static __device__
#else
#define PORTABLE static inline
#endif

/* ours/portable.lua has the same. */
enum { SAXPY, STENCIL, REDUCTION, PRODUCT };
#define GROUP 256
#define TILE 16
#define FACTOR 2.0f
#define UNWRITTEN (-1.0f)

enum { X_PERIOD = 11, Y_PERIOD = 7, PERIOD = X_PERIOD * Y_PERIOD };

PORTABLE float input_x(unsigned i) { return (float)(i % X_PERIOD); }
PORTABLE float input_y(unsigned i) { return (float)(i % Y_PERIOD); }

PORTABLE float expected_stencil(unsigned i, unsigned side) {
  unsigned x = i % side, y = i / side;
  if (x == 0 || y == 0 || x == side - 1 || y == side - 1) return input_x(i);
  float around = input_x(i - 1) + input_x(i + 1) + input_x(i - side) + input_x(i + side);
  return (4 * input_x(i) + around) / 8;
}

PORTABLE float expected_reduction(unsigned group) {
  float sum = 0;
  for (unsigned i = 0; i < 2 * GROUP; i++) sum += input_x(group * 2 * GROUP + i);
  return sum;
}

/* The terms of a dot product repeat, so each is taken once, times how often it occurs. */
PORTABLE float expected_product(unsigned i, unsigned side) {
  unsigned column = i % side;
  float sum = 0;
  for (unsigned k = 0; k < PERIOD; k++) {
    unsigned occurrences = (side + PERIOD - 1 - k) / PERIOD;
    sum += (float)occurrences * input_x(i - column + k) * input_y(k * side + column);
  }
  return sum;
}

PORTABLE float expected(int work, unsigned i, unsigned side) {
  if (work == SAXPY) return FACTOR * input_x(i) + input_y(i);
  if (work == STENCIL) return expected_stencil(i, side);
  return work == REDUCTION ? expected_reduction(i) : expected_product(i, side);
}

#endif
