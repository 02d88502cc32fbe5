#include "pocl.h"

#include "../gpu/support.h"
#include "base/file.h"
#include "base/process.h"

#include <string.h>

/* Of the LLVM that Debian 12's PoCL is built on. */
#define TRANSLATOR "llvm-spirv-15"
#define CLANG "/usr/bin/clang-15" /* a test takes it off PATH */

/* The built-in functions that this PoCL lacks under their SPIR names. Its copies by a work-group
 * are over when they return. */
static const char LACKING[] =
    "#define BUILTIN __attribute__((overloadable))\n"
    "BUILTIN void barrier(unsigned flags);\n"
    "BUILTIN float half_recip(float x) { return 1 / x; }\n"
    "BUILTIN void mem_fence(unsigned flags) {}\n"
    "BUILTIN void wait_group_events(int count, generic event_t *events) { barrier(3); }\n";

static struct {
  cl_device_id device;
  cl_context context;
  cl_command_queue queue;
} pocl;

static void start(void) {
  cl_platform_id platforms[8];
  cl_uint count = 0;
  clGetPlatformIDs(COUNT_OF(platforms), platforms, &count);
  for (cl_uint i = 0; i < count && !pocl.device; i++) {
    char name[256] = "";
    clGetPlatformInfo(platforms[i], CL_PLATFORM_NAME, sizeof name, name, NULL);
    if (strstr(name, "Portable"))
      clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_CPU, 1, &pocl.device, NULL);
  }
  gpu_require(pocl.device, "gpu double: PoCL");
  pocl.context = gpu_must(clCreateContext(NULL, 1, &pocl.device, NULL, NULL, NULL));
  pocl.queue = gpu_must(clCreateCommandQueue(pocl.context, pocl.device, 0, NULL));
}

static bool succeeds(const char **argv, const char *log) {
  file_path program;
  gpu_require(process_find(argv[0], program), "gpu double: " TRANSLATOR " and " CLANG);
  argv[0] = program;
  int status = 0;
  gpu_require(process_run(argv, log, &status) == IRT_OK, "gpu double: a process");
  return status == 0;
}

bool pocl_translate(const void *spirv, size_t size, blob *bitcode, blob *log) {
  file_path folder, input, translated, lacking, output, messages;
  gpu_require(temporary_directory_create(folder) == IRT_OK, "gpu double: a folder");
  path_format(input, "%s/in.spv", folder);
  path_format(translated, "%s/in.bc", folder);
  path_format(lacking, "%s/lacking.cl", folder);
  path_format(output, "%s/out.bc", folder);
  path_format(messages, "%s/log", folder);
  file_replace(input, &(blob){.data = (char *)spirv, .size = size});
  file_replace(lacking, &(blob){.data = (char *)LACKING, .size = strlen(LACKING)});
  const char *translate[] = {TRANSLATOR, "-r", input, "-o", translated, NULL};
  const char *link[] = {CLANG,
                        "-cc1",
                        "-triple",
                        "spir64",
                        "-cl-std=CL2.0",
                        "-emit-llvm-bc",
                        "-no-opaque-pointers",
                        "-disable-llvm-passes",
                        "-mlink-bitcode-file",
                        translated,
                        lacking,
                        "-o",
                        output,
                        NULL};
  bool made = succeeds(translate, messages) && succeeds(link, messages);
  file_read(made ? output : messages, made ? bitcode : log);
  temporary_directory_remove(folder);
  return made;
}

cl_program pocl_build(const blob *bitcode, blob *log) {
  if (!pocl.device) start();
  const unsigned char *bytes = (const unsigned char *)bitcode->data;
  cl_program program =
      clCreateProgramWithBinary(pocl.context, 1, &pocl.device, &bitcode->size, &bytes, NULL, NULL);
  if (!program ||
      clBuildProgram(program, 0, NULL, "-x spir -spir-std=1.2", NULL, NULL) == CL_SUCCESS)
    return program;
  char text[4096] = "";
  clGetProgramBuildInfo(program, pocl.device, CL_PROGRAM_BUILD_LOG, sizeof text, text, NULL);
  blob_append_text(log, text);
  clReleaseProgram(program);
  return NULL;
}

size_t pocl_local_bytes(cl_kernel kernel) {
  cl_ulong bytes = 0;
  clGetKernelWorkGroupInfo(kernel, pocl.device, CL_KERNEL_LOCAL_MEM_SIZE, sizeof bytes, &bytes,
                           NULL);
  return bytes;
}

/* Level Zero is not told the number of dimensions, and Intel's driver infers it so. */
static cl_uint dimensions(const pocl_range *range) {
  cl_uint count = 3;
  while (count > 1 && range->size[count - 1] == 1 && range->offset[count - 1] == 0) count--;
  return count;
}

bool pocl_run(cl_kernel kernel, const pocl_arg *args, unsigned count, const pocl_range *range) {
  cl_mem buffers[IRT_MAX_ARGS] = {0};
  cl_int error = CL_SUCCESS;
  for (unsigned i = 0; i < count && !error; i++) {
    if (args[i].bytes)
      buffers[i] = gpu_must(
          clCreateBuffer(pocl.context, CL_MEM_USE_HOST_PTR, args[i].size, args[i].bytes, NULL));
    error = buffers[i] ? clSetKernelArg(kernel, i, sizeof(cl_mem), (void *)&buffers[i])
                       : clSetKernelArg(kernel, i, args[i].size, args[i].value);
  }
  if (!error)
    error = clEnqueueNDRangeKernel(pocl.queue, kernel, dimensions(range), range->offset,
                                   range->size, range->group, 0, NULL, NULL);
  if (!error) error = clFinish(pocl.queue);
  for (unsigned i = 0; i < count; i++)
    if (buffers[i]) clReleaseMemObject(buffers[i]);
  if (error) fprintf(stderr, "gpu double: PoCL refused a launch with error %d\n", error);
  return !error;
}
