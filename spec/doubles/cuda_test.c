/* The double is worth having only while it is strict. Each case runs in a process of its own,
 * because the verdict is the exit status. */
#include "cuda/exports.h"
#include "gpu/support.h"

#include <dlfcn.h>
#include <pthread.h>
#include <string.h>
#include <sys/wait.h>
#include <sysexits.h>
#include <unistd.h>

#define SLOT(result, symbol, parameters) __typeof__(symbol) *(symbol);
static struct {
  CUDA_FUNCTIONS(SLOT)
  NVRTC_FUNCTIONS(SLOT)
} cu;

#define EXPECT(condition) expect(condition, #condition)
#define MUST(call) expect(cu.call == CUDA_SUCCESS, #call)

enum { COUNT = 64, BYTES = COUNT * sizeof(int), ROUNDS = 64 };

static const char source[] = "extern \"C\" __global__ void reverse(int *x, int skew) {\n"
                             "  extern __shared__ int dynamic[];\n"
                             "  __shared__ int fixed[64];\n"
                             "  if (skew < 0) __trap();\n"
                             "  dynamic[threadIdx.x] = x[threadIdx.x + skew];\n"
                             "  __syncthreads();\n"
                             "  fixed[63 - threadIdx.x] = dynamic[threadIdx.x];\n"
                             "  __syncthreads();\n"
                             "  x[threadIdx.x] = fixed[threadIdx.x];\n"
                             "}\n";

static char *image;
static CUcontext context;
static CUstream stream;
static CUdeviceptr buffer;
static int host[COUNT];

static void expect(bool condition, const char *text) {
  if (condition) return;
  printf("# expected %s\n", text);
  exit(EXIT_FAILURE);
}

static void load(void) {
  void *library = gpu_must(dlopen("libcuda.so.1", RTLD_NOW));
#define FIND(result, symbol, parameters) *(void **)&cu.symbol = gpu_must(dlsym(library, #symbol));
  CUDA_FUNCTIONS(FIND)
  library = gpu_must(dlopen("libnvrtc.so", RTLD_NOW));
  NVRTC_FUNCTIONS(FIND)
}

static void compile(void) {
  nvrtcProgram program;
  size_t size;
  MUST(nvrtcCreateProgram(&program, source, "reverse.cu", 0, NULL, NULL));
  MUST(nvrtcCompileProgram(program, 0, NULL));
  MUST(nvrtcGetPTXSize(program, &size));
  image = gpu_new(size);
  MUST(nvrtcGetPTX(program, image));
  MUST(nvrtcDestroyProgram(&program));
}

static void open_device(void) {
  MUST(cuInit(0));
  MUST(cuDevicePrimaryCtxRetain(&context, 0));
  MUST(cuCtxSetCurrent(context));
  MUST(cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));
  MUST(cuMemAlloc_v2(&buffer, BYTES));
  MUST(cuMemHostRegister_v2(host, BYTES, 0));
}

static CUresult finish(CUstream awaited) {
  CUresult result;
  while ((result = cu.cuStreamQuery(awaited)) == CUDA_ERROR_NOT_READY) continue;
  return result;
}

static CUresult reverse(int skew, unsigned grid_height) {
  CUmodule module;
  CUfunction function;
  MUST(cuModuleLoadDataEx(&module, image, 0, NULL, NULL));
  MUST(cuModuleGetFunction(&function, module, "reverse"));
  void *params[] = {&buffer, &skew};
  return cu.cuLaunchKernel(function, 1, grid_height, 1, COUNT, 1, 1, BYTES, stream, params, NULL);
}

static void runs_kernels_late(void) {
  for (int i = 0; i < COUNT; i++) host[i] = i;
  MUST(cuMemcpyHtoDAsync_v2(buffer, host, BYTES, stream));
  EXPECT(reverse(0, 1) == CUDA_SUCCESS);
  MUST(cuMemcpyDtoHAsync_v2(host, buffer, BYTES, stream));
  EXPECT(host[0] == 0);
  EXPECT(finish(stream) == CUDA_SUCCESS);
  for (int i = 0; i < COUNT; i++) EXPECT(host[i] == COUNT - 1 - i);
}

static void starts_as_garbage(void) {
  MUST(cuMemcpyDtoHAsync_v2(host, buffer, BYTES, stream));
  EXPECT(finish(stream) == CUDA_SUCCESS && host[0] != 0);
}

static int count_stale_reads(bool waits) {
  CUstream reader;
  CUevent written;
  MUST(cuStreamCreate(&reader, CU_STREAM_NON_BLOCKING));
  MUST(cuEventCreate(&written, CU_EVENT_DISABLE_TIMING));
  int stale = 0;
  for (int round = 0; round < ROUNDS; round++) {
    MUST(cuMemsetD32Async(buffer, round, COUNT, stream));
    MUST(cuEventRecord(written, stream));
    if (waits) MUST(cuStreamWaitEvent(reader, written, 0));
    MUST(cuMemcpyDtoHAsync_v2(host, buffer, BYTES, reader));
    EXPECT(finish(reader) == CUDA_SUCCESS && finish(stream) == CUDA_SUCCESS);
    stale += host[0] != round;
  }
  return stale;
}

static void exposes_a_missing_wait(void) {
  EXPECT(count_stale_reads(true) == 0);
  EXPECT(count_stale_reads(false) > ROUNDS / 2);
}

static void *fill_and_check(void *unused) {
  CUstream own;
  CUdeviceptr cell;
  MUST(cuCtxSetCurrent(context));
  MUST(cuStreamCreate(&own, CU_STREAM_NON_BLOCKING));
  MUST(cuMemAlloc_v2(&cell, sizeof(int)));
  for (int round = 0, seen; round < ROUNDS; round++) {
    MUST(cuMemsetD32Async(cell, round, 1, own));
    MUST(cuMemcpyDtoHAsync_v2(&seen, cell, sizeof seen, own));
    EXPECT(finish(own) == CUDA_SUCCESS && seen == round);
  }
  return unused;
}

static void serves_threads(void) {
  pthread_t other;
  EXPECT(pthread_create(&other, NULL, fill_and_check, NULL) == 0);
  fill_and_check(NULL);
  pthread_join(other, NULL);
}

static void faults_out_of_bounds(void) {
  EXPECT(reverse(1, 1) == CUDA_SUCCESS && finish(stream) == CUDA_ERROR_ILLEGAL_ADDRESS);
}

static void traps_for_good(void) {
  EXPECT(reverse(-1, 1) == CUDA_SUCCESS && finish(stream) == CUDA_ERROR_LAUNCH_FAILED);
  EXPECT(cu.cuMemAlloc_v2(&buffer, 1) == CUDA_ERROR_LAUNCH_FAILED);
}

static void loses_the_second_kernel(void) {
  EXPECT(reverse(0, 1) == CUDA_SUCCESS && finish(stream) == CUDA_SUCCESS);
  EXPECT(reverse(0, 1) == CUDA_SUCCESS && finish(stream) == CUDA_ERROR_LAUNCH_FAILED);
}

static void refuses_one_allocation(void) {
  EXPECT(cu.cuMemAlloc_v2(&buffer, 1000) == CUDA_ERROR_OUT_OF_MEMORY);
  MUST(cuMemAlloc_v2(&buffer, 100));
}

static void releases_everything(void) {
  MUST(cuMemHostUnregister(host));
  MUST(cuMemFree_v2(buffer));
  MUST(cuStreamDestroy_v2(stream));
  MUST(cuDevicePrimaryCtxRelease_v2(0));
}

static void leaks(void) { MUST(cuDevicePrimaryCtxRelease_v2(0)); }

static void has_no_context(void) {
  MUST(cuCtxSetCurrent(NULL));
  cu.cuMemAlloc_v2(&buffer, 1);
}

static void uses_a_stale_handle(void) {
  MUST(cuStreamDestroy_v2(stream));
  cu.cuStreamQuery(stream);
}

static void frees_twice(void) {
  MUST(cuMemFree_v2(buffer));
  cu.cuMemFree_v2(buffer);
}

static void frees_what_is_in_use(void) {
  MUST(cuMemsetD8Async(buffer, 0, BYTES, stream));
  cu.cuMemFree_v2(buffer);
}

static void copies_too_much(void) { cu.cuMemcpyHtoDAsync_v2(buffer + 1, host, BYTES, stream); }

static void launches_too_tall_a_grid(void) { reverse(0, 65536); }

typedef struct test_case {
  const char *name;
  void (*run)(void);
  int status;
  char *setting;
} test_case;

#define CASE(run, status, setting)                                                                 \
  { #run, run, status, setting }
static const test_case cases[] = {
    CASE(runs_kernels_late, 0, NULL),
    CASE(starts_as_garbage, 0, NULL),
    CASE(exposes_a_missing_wait, 0, NULL),
    CASE(serves_threads, 0, NULL),
    CASE(faults_out_of_bounds, 0, NULL),
    CASE(traps_for_good, 0, NULL),
    CASE(loses_the_second_kernel, 0, "GPU_DOUBLE_LOSE=2"),
    CASE(refuses_one_allocation, 0, "GPU_DOUBLE_MEMORY=1000"),
    CASE(refuses_one_allocation, 0, "GPU_DOUBLE_FAIL=cuMemAlloc_v2:2"),
    CASE(releases_everything, 0, NULL),
    CASE(leaks, EX_SOFTWARE, NULL),
    CASE(has_no_context, EX_SOFTWARE, NULL),
    CASE(uses_a_stale_handle, EX_SOFTWARE, NULL),
    CASE(frees_twice, EX_SOFTWARE, NULL),
    CASE(frees_what_is_in_use, EX_SOFTWARE, NULL),
    CASE(copies_too_much, EX_SOFTWARE, NULL),
    CASE(launches_too_tall_a_grid, EX_SOFTWARE, NULL)};

static bool passes(const test_case *test) {
  fflush(stdout);
  pid_t child = fork();
  if (child == 0) {
    if (test->setting) putenv(test->setting);
    if (test->status != 0) gpu_must(freopen("/dev/null", "w", stderr));
    open_device();
    test->run();
    exit(EXIT_SUCCESS);
  }
  int status;
  return waitpid(child, &status, 0) == child && WIFEXITED(status) &&
         WEXITSTATUS(status) == test->status;
}

int main(void) {
  load();
  compile();
  size_t count = sizeof cases / sizeof *cases, failures = 0;
  for (size_t i = 0; i < count; i++) {
    bool passed = passes(&cases[i]);
    printf("%s %zu - %s\n", passed ? "ok" : "not ok", i + 1, cases[i].name);
    failures += !passed;
  }
  printf("1..%zu\n", count);
  return failures > 0;
}
