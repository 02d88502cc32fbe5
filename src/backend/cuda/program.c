/* Loads CUDA kernels and launches them. */
#include "backend/cuda/compiler.h"
#include "backend/source.h"

#include <elf.h>
#include <stdlib.h>
#include <string.h>

enum { SCRATCH_ALIGNMENT = 16 };

typedef struct cuda_program {
  const cuda_context *context;
  const irt_kernel_desc *desc;
  foreign_routine *foreign; /* or else the rest */
  CUmodule module;
  CUfunction function;
  bool awaits_predecessor;
  uint32_t scratch_room; /* a multiple of SCRATCH_ALIGNMENT */
  grid_planner planner;  /* no lock, since launches never overlap */
} cuda_program;

/* ---- Loading ---- */

/* The driver is not told an image's size, and would read past the end of such a one. */
static bool is_truncated_cubin(const blob *image) {
  if (image->size < SELFMAG || memcmp(image->data, ELFMAG, SELFMAG) != 0) return false;
  Elf64_Ehdr header;
  if (image->size < sizeof header) return true;
  memcpy(&header, image->data, sizeof header);
  return header.e_shoff + (size_t)header.e_shnum * header.e_shentsize > image->size ||
         header.e_phoff + (size_t)header.e_phnum * header.e_phentsize > image->size;
}

static irt_status obtain_image(const cuda_program *program, const irt_kernel_version *version,
                               cuda_image *image) {
  const irt_kernel_desc *desc = program->desc;
  if (version->form == IRT_FORM_SOURCE || version->form == IRT_FORM_TRANSLATED)
    return cuda_compile(program->context, desc, version, image);
  if (version->form != IRT_FORM_BINARY)
    return irt_fail(IRT_INVALID, "the CUDA version of kernel '%s' must be source or a binary",
                    desc->name);
  source_append_code(&image->code, version); /* aligned, and with the NUL that PTX needs */
  image->symbol = version->entry;
  if (is_truncated_cubin(&image->code))
    return source_rejected(desc, "CUDA", "the cubin is cut short");
  return blob_status(&image->code);
}

static irt_status load_module(cuda_program *program, const blob *image) {
  const cuda_api *api = program->context->api;
  char log[2048] = "";
  CUjit_option options[] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
  void *values[] = {log, (void *)(sizeof log - 1)};
  CUmodule module = NULL;
  CUresult error =
      api->cuModuleLoadDataEx(&module, image->data, COUNT_OF(options), options, values);
  if (!error) program->module = module;
  irt_status status = cuda_check(program->context, error, "load it");
  if (status != IRT_DRIVER_FAILED) return status;
  return irt_fail(IRT_BUILD_FAILED, "kernel '%s': %s%s%s", program->desc->name, irt_last_error(),
                  log[0] ? "\n" : "", log);
}

static irt_status find_function(cuda_program *program, const char *symbol) {
  const cuda_context *context = program->context;
  CUresult error = context->api->cuModuleGetFunction(&program->function, program->module, symbol);
  if (error != CUDA_ERROR_NOT_FOUND) return cuda_check(context, error, "load a kernel");
  return irt_fail(IRT_BUILD_FAILED,
                  "the CUDA version of kernel '%s' has no extern \"C\" __global__ function '%s'",
                  program->desc->name, symbol);
}

static size_t size_on_device(const irt_param *param) {
  if (param->kind == IRT_PARAM_BUFFER) return sizeof(CUdeviceptr);
  return param->kind == IRT_PARAM_SCRATCH ? sizeof(uint32_t) : param->size;
}

/* A launch reads as many arguments as the code has, of the sizes that it has. */
static irt_status check_parameters(const cuda_program *program) {
  const cuda_driver *driver = program->context->driver;
  const irt_kernel_desc *desc = program->desc;
  if (!driver->optional.cuFuncGetParamInfo) return IRT_OK;
  size_t count = 0, offset = 0, size = 0;
  CUresult error = CUDA_SUCCESS;
  while (!(error = driver->optional.cuFuncGetParamInfo(program->function, count, &offset, &size))) {
    if (count < desc->param_count && size != size_on_device(&desc->params[count]))
      return irt_fail(IRT_BUILD_FAILED,
                      "parameter %zu of kernel '%s' has %zu bytes, but %zu in its CUDA version",
                      count + 1, desc->name, size_on_device(&desc->params[count]), size);
    count++;
  }
  if (error != CUDA_ERROR_INVALID_VALUE) return cuda_fail(&driver->api, error, "inspect a kernel");
  size_t expected = desc->param_count + !program->planner.native;
  if (count == expected) return IRT_OK;
  return irt_fail(IRT_BUILD_FAILED,
                  "the parameters of kernel '%s' number %zu, but %zu in its CUDA version",
                  desc->name, expected, count);
}

static CUresult settle_limits(cuda_program *program) {
  const cuda_api *api = program->context->api;
  CUfunction function = program->function;
  int threads = 0, used = 0;
  CUresult error =
      api->cuFuncGetAttribute(&threads, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, function);
  program->planner.limits.threads = (uint32_t)threads;
  if (error || !source_scratch_name(program->desc)) return error;
  error = api->cuFuncGetAttribute(&used, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, function);
  if (error) return error;
  uint32_t room = program->context->device->shared_memory - (uint32_t)used;
  program->scratch_room = room - room % SCRATCH_ALIGNMENT;
  /* Without this a kernel gets only 48 KiB. */
  return api->cuFuncSetAttribute(function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                 (int)program->scratch_room);
}

static irt_status prepare(cuda_program *program, const irt_kernel_version *version,
                          cuda_image *image) {
  const char *scratch = source_scratch_name(program->desc);
  if (scratch && program->planner.native)
    return irt_fail(IRT_INVALID,
                    "native kernel '%s' cannot take scratch '%s': use a __shared__ array",
                    program->desc->name, scratch);
  TRY(obtain_image(program, version, image));
  program->awaits_predecessor = image->awaits_predecessor;
  TRY(load_module(program, &image->code));
  TRY(find_function(program, image->symbol));
  TRY(check_parameters(program));
  return cuda_check(program->context, settle_limits(program), "inspect a kernel");
}

irt_status cuda_build(void *handle, const irt_kernel_desc *kernel,
                      const irt_kernel_version *version, void **built, irt_program_traits *traits) {
  const cuda_context *context = handle;
  cuda_program *program = malloc(sizeof *program);
  if (!program) return out_of_memory();
  *program = (cuda_program){.context = context,
                            .desc = kernel,
                            .planner = {.kernel = kernel->name,
                                        .limits = context->device->limits,
                                        .native = version->form != IRT_FORM_TRANSLATED}};
  *traits = (irt_program_traits){0};
  cuda_image image = {0};
  CUcontext before = cuda_enter(context);
  irt_status status = version->form == IRT_FORM_CALLS
                          ? foreign_build(kernel, version, &program->foreign, traits)
                          : prepare(program, version, &image);
  cuda_leave(context, before);
  blob_free(&image.code);
  if (status == IRT_OK)
    *built = program;
  else
    cuda_discard(handle, program);
  return status;
}

void cuda_discard(void *handle, void *built) {
  const cuda_context *context = handle;
  cuda_program *program = built;
  CUcontext before = cuda_enter(context);
  if (program->module) context->api->cuModuleUnload(program->module);
  cuda_leave(context, before);
  foreign_release(program->foreign);
  free(program);
}

/* ---- Launching ---- */

typedef struct arguments {
  void *pointers[IRT_MAX_ARGS + 1];
  union {
    CUdeviceptr address;
    uint32_t scratch_offset;
  } values[IRT_MAX_ARGS];
  uint32_t scratch_bytes;
} arguments;

static irt_status pack(const cuda_program *program, const irt_launch *launch, arguments *packed) {
  const irt_kernel_desc *desc = program->desc;
  packed->scratch_bytes = 0;
  for (size_t i = 0; i < desc->param_count; i++) {
    const irt_launch_arg *arg = &launch->args[i];
    packed->pointers[i] = &packed->values[i];
    if (desc->params[i].kind == IRT_PARAM_BUFFER) {
      packed->values[i].address = cuda_address(arg->data, arg->offset);
    } else if (desc->params[i].kind == IRT_PARAM_SCRATCH) {
      if (arg->size > program->scratch_room - packed->scratch_bytes)
        return source_excess_scratch(desc, program->scratch_room);
      packed->values[i].scratch_offset = packed->scratch_bytes;
      packed->scratch_bytes += ((uint32_t)arg->size + SCRATCH_ALIGNMENT - 1) & -SCRATCH_ALIGNMENT;
    } else {
      packed->pointers[i] = arg->data;
    }
  }
  return IRT_OK;
}

/* The driver takes a sixth less time over a launch that it need not order itself. */
static CUresult launch_one(const cuda_program *program, CUlaunchConfig *config, void **params) {
  static const CUlaunchAttribute early = {.id =
                                              CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION,
                                          .value.programmaticStreamSerializationAllowed = 1};
  const cuda_driver *driver = program->context->driver;
  if (!program->awaits_predecessor)
    return driver->api.cuLaunchKernel(program->function, config->gridDimX, config->gridDimY,
                                      config->gridDimZ, config->blockDimX, config->blockDimY,
                                      config->blockDimZ, config->sharedMemBytes, config->hStream,
                                      params, NULL);
  config->attrs = (CUlaunchAttribute *)&early;
  config->numAttrs = 1;
  return driver->optional.cuLaunchKernelEx(config, program->function, params, NULL);
}

static CUresult launch_pieces(const cuda_stream *stream, const cuda_program *program,
                              const irt_range *range, const grid_shape *shape, arguments *packed) {
  irt_grid grid = grid_first_piece(range, shape);
  /* A native kernel has no parameter for it, so the driver does not look. */
  packed->pointers[program->desc->param_count] = &grid;
  const grid_limits *limits = &program->planner.limits;
  const uint64_t *first = grid.first_group;
  CUresult error = CUDA_SUCCESS;
  do {
    CUlaunchConfig config = {.gridDimX = grid_piece(limits, shape, first, 0),
                             .gridDimY = grid_piece(limits, shape, first, 1),
                             .gridDimZ = grid_piece(limits, shape, first, 2),
                             .blockDimX = shape->block[0],
                             .blockDimY = shape->block[1],
                             .blockDimZ = shape->block[2],
                             .sharedMemBytes = packed->scratch_bytes,
                             .hStream = stream->handle};
    error = launch_one(program, &config, packed->pointers);
  } while (!error && grid_advance(limits, shape, &grid));
  return error;
}

static irt_status launch_foreign(cuda_stream *stream, foreign_routine *routine,
                                 const irt_launch *launch) {
  CUcontext before = cuda_enter(stream->context);
  irt_status status = foreign_run(&stream->foreign, routine, launch);
  cuda_leave(stream->context, before);
  return status;
}

irt_status cuda_launch(void *handle, void *built, const irt_launch *launch) {
  cuda_stream *stream = handle;
  cuda_program *program = built;
  if (program->foreign) return launch_foreign(stream, program->foreign, launch);
  const grid_shape *shape = NULL;
  arguments packed;
  TRY(grid_plan(&program->planner, launch->range, &shape));
  TRY(pack(program, launch, &packed));
  CUcontext before = cuda_enter(stream->context);
  CUresult error = launch_pieces(stream, program, launch->range, shape, &packed);
  cuda_leave(stream->context, before);
  return error ? cuda_fail(stream->context->api, error, "launch it") : IRT_OK;
}
