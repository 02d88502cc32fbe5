// Pinned copies in, one call of cuBLAS or cuSOLVER, and a copy out, all in one stream.
#include "dense_peer.h"

#include <algorithm>
#include <cublas_v2.h>
#include <cusolverDn.h>

enum { PRODUCT_ORDER = 16384, FACTOR_ORDER = 32768, TRIANGLE_BAND = 256 };

static void check(cudaError_t error) {
  if (error != cudaSuccess) bench_require(false, cudaGetErrorString(error));
}

static void check(cublasStatus_t status) {
  if (status != CUBLAS_STATUS_SUCCESS) bench_require(false, cublasGetStatusString(status));
}

static void check(cusolverStatus_t status) {
  bench_require(status == CUSOLVER_STATUS_SUCCESS, "cuSOLVER failed");
}

struct DeviceMemory {
  void *data = nullptr;
  explicit DeviceMemory(size_t bytes) { check(cudaMalloc(&data, bytes)); }
  ~DeviceMemory() { cudaFree(data); }
};

struct Matrix {
  size_t n;
  double *host;
  DeviceMemory memory;
  double *device = static_cast<double *>(memory.data);

  Matrix(size_t n, int kind) : n(n), host(new_matrix(n, kind)), memory(matrix_bytes(n)) {
    check(cudaHostRegister(host, matrix_bytes(n), cudaHostRegisterDefault));
  }

  ~Matrix() {
    cudaHostUnregister(host);
    free_matrix(host, n);
  }

  // The triangle is the column-major lower one, in bands.
  void copy(double *to, const double *from, bool is_triangle) const {
    if (!is_triangle) return check(cudaMemcpyAsync(to, from, matrix_bytes(n), cudaMemcpyDefault));
    size_t pitch = n * sizeof *to;
    for (size_t first = 0; first < n; first += TRIANGLE_BAND) {
      size_t corner = first * n + first, lines = std::min<size_t>(TRIANGLE_BAND, n - first);
      check(cudaMemcpy2DAsync(to + corner, pitch, from + corner, pitch, (n - first) * sizeof *to,
                              lines, cudaMemcpyDefault));
    }
  }

  void upload(bool is_triangle = false) const { copy(device, host, is_triangle); }

  void download(bool is_triangle = false) const {
    copy(host, device, is_triangle);
    check(cudaDeviceSynchronize());
  }
};

static void measure_gemm() {
  size_t n = bench_scaled(PRODUCT_ORDER);
  Matrix a(n, DENSE_LEFT), b(n, DENSE_RIGHT), c(n, DENSE_PROBE);
  const double one = 1, zero = 0;
  cublasHandle_t handle;
  check(cublasCreate(&handle));
  for (int sample = 0; sample <= SAMPLES; sample++) {
    double start = bench_now();
    a.upload();
    b.upload();
    check(cublasDgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, b.device, n, a.device, n,
                      &zero, c.device, n));
    c.download();
    sample_flops("gemm", sample, start, n, 2);
  }
  require_product(c.host, n);
  check(cublasDestroy(handle));
}

// Both factorisations use these, since making them takes longer than the work.
struct Solver {
  Matrix a{bench_scaled(FACTOR_ORDER), DENSE_DEFINITE};
  DeviceMemory info{sizeof(int)};
  cusolverDnHandle_t handle;
  Solver() { check(cusolverDnCreate(&handle)); }
};

static Solver &solver() {
  static Solver *shared = new Solver;
  return *shared;
}

template <typename Factor>
static void time_factor(const char *work, double cubes, bool is_triangle, int workspace_size,
                        Factor factor) {
  const Matrix &a = solver().a;
  DeviceMemory workspace((workspace_size + size_t{1}) * sizeof(double));
  for (int sample = 0; sample <= SAMPLES; sample++) {
    dense_fill(a.host, a.n, DENSE_DEFINITE);
    double start = bench_now();
    a.upload(is_triangle);
    check(factor(static_cast<double *>(workspace.data), static_cast<int *>(solver().info.data)));
    a.download(is_triangle);
    sample_flops(work, sample, start, a.n, cubes);
  }
}

static void measure_cholesky() {
  const Matrix &a = solver().a;
  const cublasFillMode_t lower = CUBLAS_FILL_MODE_LOWER;
  int size;
  check(cusolverDnDpotrf_bufferSize(solver().handle, lower, a.n, a.device, a.n, &size));
  time_factor("cholesky", 1.0 / 3, true, size, [&](double *workspace, int *info) {
    return cusolverDnDpotrf(solver().handle, lower, a.n, a.device, a.n, workspace, size, info);
  });
  require_factors(a.host, a.n, DENSE_UPPER | DENSE_TRANSPOSED, DENSE_UPPER);
}

static void measure_lu() {
  const Matrix &a = solver().a;
  int size;
  check(cusolverDnDgetrf_bufferSize(solver().handle, a.n, a.n, a.device, a.n, &size));
  time_factor("lu", 2.0 / 3, false, size, [&](double *workspace, int *info) {
    return cusolverDnDgetrf(solver().handle, a.n, a.n, a.device, a.n, workspace, nullptr, info);
  });
  require_factors(a.host, a.n, DENSE_LOWER, DENSE_UPPER | DENSE_UNIT);
}

int main(int, char **argv) {
  static const bench_work works[] = {
      {"gemm", measure_gemm}, {"cholesky", measure_cholesky}, {"lu", measure_lu}, {}};
  bench_run(works, argv + 1);
}
