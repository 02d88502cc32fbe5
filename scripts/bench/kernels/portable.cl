/* The kernels of the `portable` rows. lua-iris and PoCL compile this file as it is, and
 * ../peers/portable.cu has the same algorithms. */
#include "../portable.h"

__kernel void saxpy(__global float *z, float a, __global const float *x, __global const float *y) {
  size_t i = get_global_id(0);
  z[i] = a * x[i] + y[i];
}

/* One step of heat flow on a square, whose edge keeps its values. */
__kernel void stencil(__global float *out, __global const float *in, int side) {
  int x = get_global_id(0), y = get_global_id(1), i = y * side + x;
  float value = in[i];
  if (x > 0 && x < side - 1 && y > 0 && y < side - 1)
    value = 0.5f * value + 0.125f * (in[i - 1] + in[i + 1] + in[i - side] + in[i + side]);
  out[i] = value;
}

/* Each group sums 2 * GROUP elements. */
__kernel void reduction(__global float *sums, __global const float *in) {
  __local float partial[GROUP];
  int id = get_local_id(0);
  size_t i = get_group_id(0) * 2 * GROUP + id;
  partial[id] = in[i] + in[i + GROUP];
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int step = GROUP / 2; step > 0; step >>= 1) {
    if (id < step) partial[id] += partial[id + step];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (id == 0) sums[get_group_id(0)] = partial[0];
}

__kernel void product(__global float *c, __global const float *a, __global const float *b,
                      int side) {
  __local float a_tile[TILE][TILE], b_tile[TILE][TILE];
  int x = get_local_id(0), y = get_local_id(1);
  int column = get_global_id(0), row = get_global_id(1);
  float sum = 0;
  for (int first = 0; first < side; first += TILE) {
    a_tile[y][x] = a[row * side + first + x];
    b_tile[y][x] = b[(first + y) * side + column];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < TILE; k++) sum += a_tile[y][k] * b_tile[k][x];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  c[row * side + column] = sum;
}

/* Not timed. It runs on the device, so that pages are first touched by the threads there. */
__kernel void prepare(__global float *out, __global float *x, __global float *y) {
  size_t i = get_global_id(0);
  out[i] = UNWRITTEN, x[i] = input_x(i), y[i] = input_y(i);
}

/* Not timed. */
__kernel void verify(__global const float *out, int work, int side, __global uint *wrong) {
  size_t i = get_global_id(0);
  if (out[i] != expected(work, i, side)) *wrong = 1;
}
