/* Loads kernels and launches them. */
#include "backend/simt/module.h"
#include "backend/source.h"

#include <stdlib.h>

enum { SCRATCH_ALIGNMENT = 16 };

typedef struct simt_program {
  const simt_context *context;
  const irt_kernel_desc *desc;
  foreign_routine *foreign; /* or else the rest */
  simt_module module;
  uint32_t scratch_room; /* a multiple of SCRATCH_ALIGNMENT */
  grid_planner planner;  /* no lock, since launches never overlap */
} simt_program;

/* ---- Loading ---- */

static size_t size_on_device(const irt_param *param) {
  if (param->kind == IRT_PARAM_BUFFER) return sizeof(void *);
  return param->kind == IRT_PARAM_SCRATCH ? sizeof(uint32_t) : param->size;
}

/* A launch reads as many arguments as the code has, of the sizes that it has. */
static irt_status check_parameters(const simt_program *program) {
  const simt_driver *driver = program->context->driver;
  const irt_kernel_desc *desc = program->desc;
  if (!driver->calls.function_parameter) return IRT_OK;
  native_function function = program->module.function;
  size_t count = 0, offset = 0, size = 0;
  simt_result error = SIMT_SUCCESS;
  while (!(error = driver->calls.function_parameter(function, count, &offset, &size))) {
    if (count < desc->param_count && size != size_on_device(&desc->params[count]))
      return irt_fail(
          IRT_BUILD_FAILED, "parameter %zu of kernel '%s' has %zu bytes, but %zu in its %s version",
          count + 1, desc->name, size_on_device(&desc->params[count]), size, driver->vendor->title);
    count++;
  }
  if (error != SIMT_INVALID_VALUE) return simt_fail(driver, error, "inspect a kernel");
  size_t expected = desc->param_count + !program->planner.native;
  if (count == expected) return IRT_OK;
  return irt_fail(IRT_BUILD_FAILED,
                  "the parameters of kernel '%s' number %zu, but %zu in its %s version", desc->name,
                  expected, count, driver->vendor->title);
}

static simt_result settle_limits(simt_program *program) {
  const simt_calls *calls = program->context->calls;
  native_function function = program->module.function;
  int threads = 0, used = 0;
  simt_result error = calls->function_attribute(&threads, SIMT_FUNCTION_THREADS, function);
  program->planner.limits.threads = (uint32_t)threads;
  if (error || !source_scratch_name(program->desc)) return error;
  error = calls->function_attribute(&used, SIMT_FUNCTION_SHARED_BYTES, function);
  if (error) return error;
  uint32_t room = program->context->device->shared_memory - (uint32_t)used;
  program->scratch_room = room - room % SCRATCH_ALIGNMENT;
  const simt_vendor *vendor = program->context->vendor;
  if (!vendor->allow_scratch) return SIMT_SUCCESS;
  return vendor->allow_scratch(program->context, function, program->scratch_room);
}

static irt_status prepare(simt_program *program, const irt_kernel_version *version) {
  const char *scratch = source_scratch_name(program->desc);
  if (scratch && program->planner.native)
    return irt_fail(IRT_INVALID,
                    "native kernel '%s' cannot take scratch '%s': use a __shared__ array",
                    program->desc->name, scratch);
  TRY(simt_module_load(program->context, program->desc, version, &program->module));
  TRY(check_parameters(program));
  return simt_check(program->context, settle_limits(program), "inspect a kernel");
}

static irt_status prepare_calls(simt_program *program, const irt_kernel_version *version,
                                irt_program_traits *traits) {
  const simt_driver *driver = program->context->driver;
  if (driver->vendor->check_library) TRY(driver->vendor->check_library(driver, version->path));
  return foreign_build(program->desc, version, &program->foreign, traits);
}

irt_status simt_build(void *handle, const irt_kernel_desc *kernel,
                      const irt_kernel_version *version, void **built, irt_program_traits *traits) {
  const simt_context *context = handle;
  simt_program *program = malloc(sizeof *program);
  if (!program) return out_of_memory();
  const simt_device *device = context->device;
  bool native = version->form != IRT_FORM_TRANSLATED;
  *program = (simt_program){.context = context,
                            .desc = kernel,
                            .planner = {.kernel = kernel->name,
                                        .limits = native ? device->native_limits : device->limits,
                                        .native = native}};
  *traits = (irt_program_traits){0};
  uintptr_t before = simt_enter(context);
  irt_status status = version->form == IRT_FORM_CALLS ? prepare_calls(program, version, traits)
                                                      : prepare(program, version);
  simt_leave(context, before);
  if (!program->foreign) grid_publish_limits(&program->planner.limits, traits);
  if (status == IRT_OK)
    *built = program;
  else
    simt_discard(handle, program);
  return status;
}

void simt_discard(void *handle, void *built) {
  const simt_context *context = handle;
  simt_program *program = built;
  uintptr_t before = simt_enter(context);
  simt_module_clear(context, &program->module);
  simt_leave(context, before);
  foreign_release(program->foreign);
  free(program);
}

/* ---- Launching ---- */

typedef struct arguments {
  void *pointers[IRT_MAX_ARGS + 1];
  union {
    void *address;
    uint32_t scratch_offset;
  } values[IRT_MAX_ARGS];
  uint32_t scratch_bytes;
} arguments;

static irt_status pack(const simt_program *program, const irt_launch *launch, arguments *packed) {
  const irt_kernel_desc *desc = program->desc;
  packed->scratch_bytes = 0;
  for (size_t i = 0; i < desc->param_count; i++) {
    const irt_launch_arg *arg = &launch->args[i];
    packed->pointers[i] = &packed->values[i];
    if (desc->params[i].kind == IRT_PARAM_BUFFER) {
      packed->values[i].address = simt_address(arg->data, arg->offset);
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

static simt_result launch_one(const simt_stream *stream, const simt_program *program,
                              const simt_geometry *geometry, void **params) {
  const simt_context *context = stream->context;
  native_function function = program->module.function;
  if (program->module.awaits_predecessor)
    return context->vendor->launch_early(stream, function, geometry, params);
  const uint32_t *grid = geometry->grid, *block = geometry->block;
  return context->calls->launch(function, grid[0], grid[1], grid[2], block[0], block[1], block[2],
                                geometry->shared_bytes, stream->handle, params, NULL);
}

static simt_result launch_pieces(const simt_stream *stream, const simt_program *program,
                                 const irt_range *range, const grid_shape *shape,
                                 arguments *packed) {
  irt_grid grid = grid_first_piece(range, shape);
  /* A native kernel has no parameter for it, so the driver does not look. */
  packed->pointers[program->desc->param_count] = &grid;
  const grid_limits *limits = &program->planner.limits;
  const uint64_t *first = grid.first_group;
  simt_result error = SIMT_SUCCESS;
  do {
    simt_geometry geometry = {.shared_bytes = packed->scratch_bytes};
    for (int axis = 0; axis < 3; axis++) {
      geometry.grid[axis] = grid_piece(limits, shape, first, axis);
      geometry.block[axis] = shape->block[axis];
    }
    error = launch_one(stream, program, &geometry, packed->pointers);
  } while (!error && grid_advance(limits, shape, &grid));
  return error;
}

static irt_status launch_foreign(simt_stream *stream, foreign_routine *routine,
                                 const irt_launch *launch) {
  uintptr_t before = simt_enter(stream->context);
  irt_status status = foreign_run(&stream->foreign, routine, launch);
  simt_leave(stream->context, before);
  return status;
}

irt_status simt_launch(void *handle, void *built, const irt_launch *launch) {
  simt_stream *stream = handle;
  simt_program *program = built;
  if (program->foreign) return launch_foreign(stream, program->foreign, launch);
  const grid_shape *shape = NULL;
  arguments packed;
  TRY(grid_plan(&program->planner, launch->range, &shape));
  TRY(pack(program, launch, &packed));
  uintptr_t before = simt_enter(stream->context);
  simt_result error = launch_pieces(stream, program, launch->range, shape, &packed);
  simt_leave(stream->context, before);
  return error ? simt_fail(stream->context->driver, error, "launch it") : IRT_OK;
}
