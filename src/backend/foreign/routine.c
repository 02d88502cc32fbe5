/* Finds a routine's functions, and prepares their calls. */
#include "backend/foreign/routine.h"

#include "backend/scalar.h"
#include "base/library.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

static irt_status find_function(foreign_routine *routine, unsigned index, const char *path) {
  const foreign_step *step = &routine->steps[index];
  struct foreign_function *function = &routine->functions[index];
  function->address = (void (*)(void))dlsym(routine->library, step->symbol);
  if (!function->address)
    return irt_fail(IRT_BUILD_FAILED, "%s has no function %s", path, step->symbol);
  if (step->operation == FOREIGN_CALL &&
      ffi_prep_cif(&function->cif, FFI_DEFAULT_ABI, step->b, routine->types[index],
                   &routine->types[index - step->b]) != FFI_OK)
    return irt_fail(IRT_BUILD_FAILED, "libffi cannot call %s", step->symbol);
  return IRT_OK;
}

static irt_status prepare(foreign_routine *routine, const char *path, irt_program_traits *traits) {
  routine->library = library_open(path);
  if (!routine->library) return irt_fail(IRT_BUILD_FAILED, "%s", dlerror());
  for (unsigned i = 0; i < routine->count; i++) {
    const foreign_step *step = &routine->steps[i];
    routine->types[i] = step->size ? scalar_ffi_type(step->kind, step->size) : &ffi_type_void;
    if (step->operation == FOREIGN_CLOSING) routine->closing = i;
    if (step->operation == FOREIGN_RUNNING) routine->running = i;
    if (step->operation == FOREIGN_PITCH) traits->pitched[step->a / 64] |= BIT(step->a % 64);
    routine->takes_range |= step->operation == FOREIGN_RANGE;
    if (step->symbol[0]) TRY(find_function(routine, i, path));
  }
  return IRT_OK;
}

irt_status foreign_build(const irt_kernel_desc *kernel, const irt_kernel_version *version,
                         foreign_routine **built, irt_program_traits *traits) {
  size_t count = version->code_size / sizeof(foreign_step);
  if (!count || count > FOREIGN_MAX_STEPS || version->code_size % sizeof(foreign_step))
    return irt_fail(IRT_INVALID, "the calls of kernel '%s' are not compiled", kernel->name);
  foreign_routine *routine = calloc(1, sizeof *routine + count * sizeof *routine->functions);
  if (!routine) return out_of_memory();
  routine->refs = 1;
  routine->count = (unsigned)count;
  routine->steps = malloc(version->code_size);
  routine->types = (ffi_type **)calloc(count, sizeof(ffi_type *));
  if (routine->steps) memcpy(routine->steps, version->code, version->code_size);
  *traits = (irt_program_traits){.takes_shapes = true};
  irt_status status =
      routine->steps && routine->types ? prepare(routine, version->path, traits) : out_of_memory();
  if (status == IRT_OK) {
    *built = routine;
    return IRT_OK;
  }
  foreign_release(routine);
  return irt_fail(status, "kernel '%s': %s", kernel->name, irt_last_error());
}

void foreign_release(foreign_routine *routine) {
  if (!routine || !ref_drop(&routine->refs)) return;
  if (routine->library) dlclose(routine->library);
  free((void *)routine->types);
  free(routine->steps);
  free(routine);
}
