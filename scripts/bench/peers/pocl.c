/* ../kernels/portable.cl on PoCL's CPU device. The engine's declarations of OpenCL stand in for
 * Khronos's headers, which a machine may lack. */
#include "portable_peer.h"

#include "backend/opencl/functions.h"
#include "backend/opencl/types.h"

// NOLINTNEXTLINE(bugprone-macro-parentheses): these are parts of a declaration
#define DECLARE(result, symbol, parameters) result symbol parameters;
OPENCL_FUNCTIONS(DECLARE)

enum { MAX_PLATFORMS = 16 };

static cl_context context;
static cl_command_queue queue;
static cl_program program;
static cl_kernel timed;

static void check(cl_int error) {
  if (error == CL_SUCCESS) return;
  fprintf(stderr, "OpenCL error %d\n", error);
  exit(EXIT_FAILURE);
}

static cl_device_id find_pocl(void) {
  cl_platform_id platforms[MAX_PLATFORMS];
  cl_uint count = 0;
  clGetPlatformIDs(MAX_PLATFORMS, platforms, &count);
  for (cl_uint i = 0; i < count && i < MAX_PLATFORMS; i++) {
    char version[1024];
    cl_device_id device;
    check(clGetPlatformInfo(platforms[i], CL_PLATFORM_VERSION, sizeof version, version, NULL));
    if (strcasestr(version, "pocl") &&
        clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_CPU, 1, &device, NULL) == CL_SUCCESS)
      return device;
  }
  return NULL;
}

static void build(cl_device_id device) {
  const char *source = "#include \"portable.cl\"";
  cl_int error;
  context = clCreateContext(NULL, 1, &device, NULL, NULL, &error);
  check(error);
  queue = clCreateCommandQueue(context, device, 0, &error);
  check(error);
  program = clCreateProgramWithSource(context, 1, &source, NULL, &error);
  check(error);
  check(clBuildProgram(program, 1, &device, "-I scripts/bench/kernels", NULL, NULL));
}

typedef struct argument {
  size_t size;
  const void *value;
} argument;

#define ARGUMENT(variable)                                                                         \
  { sizeof(variable), &(variable) }

/* `arguments` ends with zeros. */
static cl_kernel bound_kernel(const char *name, const argument *arguments) {
  cl_int error;
  cl_kernel kernel = clCreateKernel(program, name, &error);
  check(error);
  for (cl_uint i = 0; arguments[i].size; i++)
    check(clSetKernelArg(kernel, i, arguments[i].size, arguments[i].value));
  return kernel;
}

static void run(int work, size_t side, shape group, int calls) {
  bool is_square = work == STENCIL || work == PRODUCT;
  size_t range[] = {is_square ? side : side * side / (work == REDUCTION ? 2 : 1), side};
  size_t local[] = {group.x, group.y};
  for (int call = 0; call < calls; call++)
    check(clEnqueueNDRangeKernel(queue, timed, is_square ? 2 : 1, NULL, range,
                                 group.x ? local : NULL, 0, NULL, NULL));
  check(clFinish(queue));
}

static void prepare(const cl_mem arrays[3], size_t count) {
  const argument arguments[] = {ARGUMENT(arrays[0]), ARGUMENT(arrays[1]), ARGUMENT(arrays[2]), {0}};
  cl_kernel kernel = bound_kernel("prepare", arguments);
  size_t group = (size_t)SIDE_STEP * SIDE_STEP;
  check(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &count, &group, 0, NULL, NULL));
  check(clFinish(queue));
  check(clReleaseKernel(kernel));
}

static void verify(int work, size_t side, cl_mem out) {
  size_t count = result_count(work, side);
  float *results = malloc(count * sizeof *results);
  bench_require(results != NULL, "out of memory");
  check(clEnqueueReadBuffer(queue, out, true, 0, count * sizeof *results, results, 0, NULL, NULL));
  for (unsigned i = 0; i < count; i++)
    bench_require(results[i] == expected(work, i, (unsigned)side), "the result is wrong");
  free(results);
}

static const shape groups[][6] = {{{0, 0}, {256, 1}, {1024, 1}, {4096, 1}},
                                  {{0, 0}, {64, 16}, {512, 8}, {1024, 1}, {4096, 1}},
                                  {{GROUP, 1}},
                                  {{TILE, TILE}}};

static void measure(int work) {
  size_t side = scaled_side(work == PRODUCT ? 768 : 4096);
  cl_mem arrays[3];
  for (int i = 0; i < 3; i++) {
    cl_int error;
    arrays[i] =
        clCreateBuffer(context, CL_MEM_READ_WRITE, side * side * sizeof(float), NULL, &error);
    check(error);
  }
  float factor = FACTOR;
  cl_int int_side = (cl_int)side;
  argument out = ARGUMENT(arrays[0]), x = ARGUMENT(arrays[1]), y = ARGUMENT(arrays[2]);
  const argument arguments[][5] = {{out, ARGUMENT(factor), x, y},
                                   {out, x, ARGUMENT(int_side)},
                                   {out, x},
                                   {out, x, y, ARGUMENT(int_side)}};
  timed = bound_kernel(works[work].name, arguments[work]);
  prepare(arrays, side * side);
  shape group = fastest_group(work, side, groups[work]);
  prepare(arrays, side * side);
  print_samples(work, side, group);
  verify(work, side, arrays[0]);
  check(clReleaseKernel(timed));
  for (int i = 0; i < 3; i++) check(clReleaseMemObject(arrays[i]));
}

/* Without works, it only says by its status whether PoCL is there. */
int main(int argc, char **argv) {
  cl_device_id device = find_pocl();
  bench_require(device != NULL, "PoCL has no CPU device here");
  if (argc > 1) build(device);
  while (*++argv) measure(work_named(*argv));
}
