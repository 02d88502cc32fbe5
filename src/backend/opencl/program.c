/* Builds OpenCL kernels, through the cache, and launches them. */
#include "backend/opencl/opencl.h"

#include "backend/source.h"
#include "backend/spirv.h"
#include "base/cache.h"

#include <stdlib.h>
#include <string.h>

typedef struct opencl_program {
  const opencl_context *context;
  const irt_kernel_desc *desc;
  foreign_routine *foreign; /* or else the rest */
  cl_program handle;
  cl_kernel kernel; /* holds its arguments, which is safe since launches never overlap */
  cl_ulong scratch_room;
} opencl_program;

typedef struct build {
  opencl_program *program;
  const opencl_context *context;
  const irt_kernel_version *version;
  blob source, options, key, binary, log;
} build;

/* ---- Building ---- */

/* Drivers split the options at blanks, and take quotes only inside a word: -DA=1" + 2". */
static void append_option(blob *options, const char *option) {
  size_t plain = strcspn(option, " \t");
  blob_append(options, option, plain);
  if (!option[plain]) return;
  blob_append_text(options, "\"");
  blob_append_text(options, option + plain);
  blob_append_text(options, "\"");
}

static void join_options(build *job) {
  for (size_t i = 0; i < job->version->option_count; i++) {
    if (i > 0) blob_append_text(&job->options, " ");
    append_option(&job->options, job->version->options[i]);
  }
}

static void make_key(build *job) {
  /* With these, drivers add compiler options of their own or choose another target. */
  static const char *const variables[] = {"POCL_EXTRA_BUILD_FLAGS", "POCL_LLVM_CPU_NAME",
                                          "POCL_KERNELLIB_NAME", "AMD_OCL_BUILD_OPTIONS",
                                          "AMD_OCL_BUILD_OPTIONS_APPEND"};
  key_add_text(&job->key, "opencl");
  key_add(&job->key, job->context->identity.data, job->context->identity.size);
  key_add_variables(&job->key, variables, COUNT_OF(variables));
  key_add(&job->key, job->options.data, job->options.size);
  key_add(&job->key, job->source.data, job->source.size);
}

static irt_status explain_build(build *job, cl_int error) {
  const opencl_api *api = job->context->api;
  cl_program program = job->program->handle;
  cl_device_id device = job->context->device;
  size_t size = 0;
  if (program) api->clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
  bool logged = size > 1 && blob_extend(&job->log, size) &&
                api->clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, size,
                                           job->log.data, NULL) == CL_SUCCESS;
  if (!logged) opencl_fail(error, "compile it");
  return source_rejected(job->program->desc, "OpenCL", logged ? job->log.data : irt_last_error());
}

/* Replaces any earlier attempt with `created`, which came with `error`, and builds it. */
static irt_status build_created(build *job, cl_program created, cl_int error) {
  const opencl_api *api = job->context->api;
  if (job->program->handle) api->clReleaseProgram(job->program->handle);
  job->program->handle = created;
  if (error == CL_SUCCESS)
    error = api->clBuildProgram(created, 1, &job->context->device, blob_text(&job->options), NULL,
                                NULL);
  return error == CL_SUCCESS ? IRT_OK : explain_build(job, error);
}

static irt_status build_binary(build *job, const char *binary, size_t size) {
  const opencl_context *context = job->context;
  cl_int error = CL_SUCCESS;
  cl_program created = context->api->clCreateProgramWithBinary(
      context->handle, 1, &context->device, &size, (const unsigned char **)&binary, NULL, &error);
  return build_created(job, created, error);
}

static irt_status build_spirv(build *job, const void *module, size_t size) {
  const opencl_context *context = job->context;
  if (!context->clCreateProgramWithIL)
    return irt_fail(IRT_BUILD_FAILED,
                    "kernel '%s' is SPIR-V, which this OpenCL device does not take",
                    job->program->desc->name);
  TRY(spirv_check(job->program->desc, module, size));
  cl_int error = CL_SUCCESS;
  cl_program created = context->clCreateProgramWithIL(context->handle, module, size, &error);
  return build_created(job, created, error);
}

static irt_status build_source(build *job) {
  const char *text = job->source.data;
  cl_int error = CL_SUCCESS;
  cl_program created = job->context->api->clCreateProgramWithSource(job->context->handle, 1, &text,
                                                                    &job->source.size, &error);
  return build_created(job, created, error);
}

static void save_binary(build *job) {
  const opencl_api *api = job->context->api;
  cl_program program = job->program->handle;
  size_t size = 0;
  api->clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL);
  blob_free(&job->binary);
  char *binary = size ? blob_extend(&job->binary, size) : NULL;
  if (binary && api->clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binary, (void *)&binary,
                                      NULL) == CL_SUCCESS)
    cache_put(job->context->cache_dir, &job->key, &job->binary);
}

static irt_status build_through_cache(build *job) {
  source_append_named(&job->source, job->program->desc, job->version);
  TRY(blob_status(&job->source));
  make_key(job);
  TRY(cache_get(job->context->cache_dir, &job->key, &job->binary));
  if (job->binary.size && build_binary(job, job->binary.data, job->binary.size) == IRT_OK)
    return IRT_OK;
  TRY(build_source(job));
  if (job->context->cache_dir) save_binary(job);
  return IRT_OK;
}

static irt_status create_kernel(opencl_program *program, const char *entry) {
  const opencl_context *context = program->context;
  const opencl_api *api = context->api;
  const irt_kernel_desc *desc = program->desc;
  cl_int error = CL_SUCCESS;
  program->kernel = api->clCreateKernel(program->handle, entry, &error);
  if (error == CL_INVALID_KERNEL_NAME)
    return irt_fail(IRT_BUILD_FAILED, "the OpenCL version of kernel '%s' has no __kernel '%s'",
                    desc->name, entry);
  TRY(opencl_check(error, "create a kernel"));

  cl_uint count = 0;
  TRY(opencl_check(
      api->clGetKernelInfo(program->kernel, CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL),
      "inspect a kernel"));
  TRY(source_check_count(desc, "OpenCL", count));

  cl_ulong used = 0;
  api->clGetKernelWorkGroupInfo(program->kernel, context->device, CL_KERNEL_LOCAL_MEM_SIZE,
                                sizeof used, &used, NULL);
  program->scratch_room = context->local_memory - used;
  return source_check_local_memory(desc, used, context->local_memory);
}

static void find_group_limits(const opencl_program *program, irt_program_traits *traits) {
  const opencl_context *context = program->context;
  context->api->clGetKernelWorkGroupInfo(program->kernel, context->device,
                                         CL_KERNEL_WORK_GROUP_SIZE, sizeof traits->group_items,
                                         &traits->group_items, NULL);
  memcpy(traits->group_size, context->group_size, sizeof traits->group_size);
}

static irt_status prepare(build *job) {
  const irt_kernel_version *version = job->version;
  join_options(job);
  TRY(blob_status(&job->options));
  const irt_prebuilt *prebuilt = job->context->has_compiler ? NULL : spirv_find_prebuilt(version);
  if (prebuilt)
    TRY(build_spirv(job, prebuilt->code, prebuilt->size));
  else if (version->form == IRT_FORM_SOURCE)
    TRY(build_through_cache(job));
  else if (version->form == IRT_FORM_BINARY && spirv_is_module(version->code, version->code_size))
    TRY(build_spirv(job, version->code, version->code_size));
  else if (version->form == IRT_FORM_BINARY)
    TRY(build_binary(job, version->code, version->code_size));
  else
    return irt_fail(IRT_INVALID, "the OpenCL version of kernel '%s' must be source or a binary",
                    job->program->desc->name);
  return create_kernel(job->program, version->entry);
}

irt_status opencl_build(void *handle, const irt_kernel_desc *kernel,
                        const irt_kernel_version *version, void **built,
                        irt_program_traits *traits) {
  opencl_program *program = malloc(sizeof *program);
  if (!program) return out_of_memory();
  *program = (opencl_program){.context = handle, .desc = kernel};
  *traits = (irt_program_traits){0};
  build job = {.program = program, .context = handle, .version = version};
  irt_status status = version->form == IRT_FORM_CALLS
                          ? foreign_build(kernel, version, &program->foreign, traits)
                          : prepare(&job);
  if (program->kernel) find_group_limits(program, traits);
  blob *const blobs[] = {&job.source, &job.options, &job.key, &job.binary, &job.log};
  for (size_t i = 0; i < COUNT_OF(blobs); i++) blob_free(blobs[i]);
  if (status == IRT_OK)
    *built = program;
  else
    opencl_discard(handle, program);
  return status;
}

void opencl_discard(void *handle, void *built) {
  const opencl_context *context = handle;
  opencl_program *program = built;
  if (program->kernel) context->api->clReleaseKernel(program->kernel);
  if (program->handle) context->api->clReleaseProgram(program->handle);
  foreign_release(program->foreign);
  free(program);
}

/* ---- Launching ---- */

static cl_int set_argument(const opencl_program *program, cl_uint index,
                           const irt_launch_arg *arg) {
  const opencl_api *api = program->context->api;
  switch (program->desc->params[index].kind) {
  case IRT_PARAM_BUFFER:
    return api->clSetKernelArg(program->kernel, index, sizeof(cl_mem), (const void *)&arg->data);
  case IRT_PARAM_SCRATCH:
    return api->clSetKernelArg(program->kernel, index, max_size(arg->size, 1), NULL);
  default:
    return api->clSetKernelArg(program->kernel, index, arg->size, arg->data);
  }
}

static irt_status set_arguments(const opencl_program *program, const irt_launch_arg *args) {
  const irt_kernel_desc *desc = program->desc;
  /* PoCL aborts the process rather than refuse too much. */
  TRY(source_check_scratch(desc, args, program->scratch_room));
  for (cl_uint i = 0; i < desc->param_count; i++) {
    cl_int error = set_argument(program, i, &args[i]);
    if (error == CL_SUCCESS) continue;
    irt_status status = opencl_fail(error, "set it");
    return irt_fail(status, "argument %u: %s", i + 1, irt_last_error());
  }
  return IRT_OK;
}

static irt_status explain_launch(const opencl_program *program, const size_t group[3],
                                 cl_int error) {
  const opencl_context *context = program->context;
  if (error != CL_INVALID_WORK_GROUP_SIZE && error != CL_INVALID_WORK_ITEM_SIZE)
    return opencl_fail(error, "launch it");
  size_t most = 0;
  context->api->clGetKernelWorkGroupInfo(program->kernel, context->device,
                                         CL_KERNEL_WORK_GROUP_SIZE, sizeof most, &most, NULL);
  return irt_fail(IRT_INVALID,
                  "the group %zu x %zu x %zu is too large for kernel '%s', or not the one that it "
                  "requires: this device allows it %zu work-items",
                  group[0], group[1], group[2], program->desc->name, most);
}

static irt_status enqueue_kernel(const opencl_stream *stream, const opencl_program *program,
                                 const irt_launch *launch) {
  const irt_range *range = launch->range;
  TRY(set_arguments(program, launch->args));
  cl_int error = stream->api->clEnqueueNDRangeKernel(
      stream->queue, program->kernel, range->dims ? range->dims : 1, range->offset, range->size,
      range->group[0] ? range->group : NULL, 0, NULL, NULL);
  return error == CL_SUCCESS ? IRT_OK : explain_launch(program, range->group, error);
}

irt_status opencl_launch(void *handle, void *built, const irt_launch *launch) {
  opencl_stream *stream = handle;
  const opencl_program *program = built;
  TRY(program->foreign ? foreign_run(&stream->foreign, program->foreign, launch)
                       : enqueue_kernel(stream, program, launch));
  for (size_t i = 0; program->context->has_borrowed && i < program->desc->param_count; i++)
    if (program->desc->params[i].kind == IRT_PARAM_BUFFER && launch->args[i].data)
      TRY(opencl_publish(stream, &launch->args[i]));
  return IRT_OK;
}
