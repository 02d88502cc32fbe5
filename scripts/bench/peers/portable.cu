// The algorithms of ../kernels/portable.cl, written for CUDA.
#include "portable_peer.h"

static cudaStream_t stream;
static float *out, *x, *y;

static void check(cudaError_t error) {
  if (error != cudaSuccess) bench_require(false, cudaGetErrorString(error));
}

// Blocks always divide the range, so no kernel tests whether it is inside.
static __device__ unsigned id_x() { return blockIdx.x * blockDim.x + threadIdx.x; }

static __global__ void saxpy(float *__restrict__ z, float a, const float *__restrict__ x,
                             const float *__restrict__ y) {
  unsigned i = id_x();
  z[i] = a * x[i] + y[i];
}

static __global__ void stencil(float *__restrict__ out, const float *__restrict__ in, int side) {
  int x = id_x(), y = blockIdx.y * blockDim.y + threadIdx.y, i = y * side + x;
  float value = in[i];
  if (x > 0 && x < side - 1 && y > 0 && y < side - 1)
    value = 0.5f * value + 0.125f * (in[i - 1] + in[i + 1] + in[i - side] + in[i + side]);
  out[i] = value;
}

static __global__ void __launch_bounds__(GROUP)
    reduction(float *__restrict__ sums, const float *__restrict__ in) {
  __shared__ float partial[GROUP];
  unsigned id = threadIdx.x, i = blockIdx.x * 2 * GROUP + id;
  partial[id] = in[i] + in[i + GROUP];
  __syncthreads();
#pragma unroll
  for (unsigned step = GROUP / 2; step > 0; step >>= 1) {
    if (id < step) partial[id] += partial[id + step];
    __syncthreads();
  }
  if (id == 0) sums[blockIdx.x] = partial[0];
}

static __global__ void __launch_bounds__(TILE *TILE)
    product(float *__restrict__ c, const float *__restrict__ a, const float *__restrict__ b,
            int side) {
  __shared__ float a_tile[TILE][TILE], b_tile[TILE][TILE];
  int x = threadIdx.x, y = threadIdx.y;
  int column = blockIdx.x * TILE + x, row = blockIdx.y * TILE + y;
  float sum = 0;
  for (int first = 0; first < side; first += TILE) {
    a_tile[y][x] = a[row * side + first + x];
    b_tile[y][x] = b[(first + y) * side + column];
    __syncthreads();
#pragma unroll
    for (int k = 0; k < TILE; k++) sum += a_tile[y][k] * b_tile[k][x];
    __syncthreads();
  }
  c[row * side + column] = sum;
}

static void run(int work, size_t side, shape group, int calls) {
  dim3 block(group.x, group.y), square(side / group.x, side / group.y);
  unsigned line = side * side / group.x;
  for (int call = 0; call < calls; call++) {
    if (work == SAXPY) saxpy<<<line, block, 0, stream>>>(out, FACTOR, x, y);
    if (work == STENCIL) stencil<<<square, block, 0, stream>>>(out, x, side);
    if (work == REDUCTION) reduction<<<line / 2, block, 0, stream>>>(out, x);
    if (work == PRODUCT) product<<<square, block, 0, stream>>>(out, x, y, side);
  }
  check(cudaStreamSynchronize(stream));
}

static __global__ void prepare(float *out, float *x, float *y) {
  unsigned i = id_x();
  out[i] = UNWRITTEN, x[i] = input_x(i), y[i] = input_y(i);
}

static __device__ unsigned wrong;

static __global__ void verify(const float *out, int work, unsigned side, unsigned count) {
  unsigned i = id_x();
  if (i < count && out[i] != expected(work, i, side)) wrong = 1;
}

static const shape groups[][8] = {
    {{256, 1}, {128, 1}, {512, 1}, {1024, 1}},
    {{32, 8}, {32, 4}, {32, 16}, {64, 4}, {128, 1}, {128, 2}, {256, 1}},
    {{GROUP, 1}},
    {{TILE, TILE}}};

static void measure(int work) {
  size_t side = scaled_side(work == PRODUCT ? 4096 : 16384), count = result_count(work, side);
  float **arrays[] = {&out, &x, &y};
  for (float **array : arrays) check(cudaMalloc(array, side * side * sizeof(float)));
  auto reset = [&] { prepare<<<side * side / GROUP, GROUP, 0, stream>>>(out, x, y); };
  reset();
  shape group = fastest_group(work, side, groups[work]);
  reset();
  print_samples(work, side, group);

  unsigned is_wrong;
  verify<<<(count + GROUP - 1) / GROUP, GROUP, 0, stream>>>(out, work, side, count);
  check(cudaGetLastError());
  check(cudaStreamSynchronize(stream));
  check(cudaMemcpyFromSymbol(&is_wrong, wrong, sizeof is_wrong));
  bench_require(!is_wrong, "the result is wrong");
  for (float **array : arrays) check(cudaFree(*array));
}

int main(int, char **argv) {
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  while (*++argv) measure(work_named(*argv));
}
