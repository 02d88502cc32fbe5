/* A library is always loaded from a temporary copy, so nothing that happens to the cache later can
 * reach code that is running. */
#include "backend/openmp/compiler.h"

#include "backend/openmp/cpu.h"
#include "backend/source.h"
#include "backend/tool.h"
#include "base/cache.h"
#include "base/process.h"

#include <dlfcn.h>
#include <errno.h>
#include <gnu/libc-version.h>
#include <stdlib.h>
#include <string.h>
#include <sys/statvfs.h>

/* -Bsymbolic: a kernel called `step` or `index` must not resolve to the C library's function.
 * --as-needed: only a kernel that uses OpenMP links it, which is how such kernels are known. */
static const char *const flags[] = {"-O3",     "-fopenmp",       "-fPIC",
                                    "-shared", "-Wl,-Bsymbolic", "-Wl,--as-needed"};

static const char *const variables[] = {"CPATH",       "C_INCLUDE_PATH", "LIBRARY_PATH",
                                        "LD_RUN_PATH", "COMPILER_PATH",  "GCC_EXEC_PREFIX"};

typedef struct build {
  const host_compiler *compiler;
  const irt_kernel_desc *kernel;
  const irt_kernel_version *version;
  file_path architecture; /* a flag, or empty for the compiler's default */
  file_path program, directory, source_file, library_file, log_file;
  blob source, key, image;
} build;

static irt_status cannot_write(const char *path) {
  return irt_fail(IRT_SYSTEM_FAILED, "cannot write %s: %s", path, strerror(errno));
}

static void make_key(build *job) {
  blob *key = &job->key;
  key_add_text(key, "openmp");
  key_add(key, job->compiler->target.data, job->compiler->target.size);
  key_add_text(key, gnu_get_libc_version());
  key_add_text(key, job->compiler->name); /* one file may be several compilers, by its name */
  key_add_file(key, job->program);
  key_add_variables(key, variables, COUNT_OF(variables));
  key_add_words(key, flags, COUNT_OF(flags));
  key_add_words(key, job->version->options, job->version->option_count);
  key_add(key, job->source.data, job->source.size);
}

static irt_status compile(build *job) {
  if (!file_replace(job->source_file, &job->source)) return cannot_write(job->source_file);
  const char *const architecture[] = {job->architecture};
  const char *const files[] = {"-o", job->library_file, job->source_file};
  const char *const libraries[] = {"-lm"};
  tool_call call = {.title = job->compiler->name,
                    .program = job->program,
                    .arguments = {{architecture, job->architecture[0] ? 1 : 0},
                                  TOOL_WORDS(flags),
                                  TOOL_WORDS(files),
                                  {job->version->options, job->version->option_count},
                                  TOOL_WORDS(libraries)},
                    .log_file = job->log_file,
                    .product_file = job->library_file};
  return tool_run(&call, job->kernel, &job->image);
}

static irt_status load(const build *job, void **library) {
  *library = dlopen(job->library_file, RTLD_NOW | RTLD_LOCAL);
  if (*library) return IRT_OK;
  struct statvfs mount;
  bool forbidden = statvfs(job->directory, &mount) == 0 && mount.f_flag & ST_NOEXEC;
  return irt_fail(IRT_BUILD_FAILED, "cannot load kernel '%s': %s%s", job->kernel->name, dlerror(),
                  forbidden ? "; set TMPDIR to a directory that is not mounted noexec" : "");
}

static irt_status load_image(const build *job, void **library) {
  if (!file_replace(job->library_file, &job->image)) return cannot_write(job->library_file);
  return load(job, library);
}

/* ---- A build's beginning and end ---- */

static irt_status make_directory(build *job) {
  file_path directory;
  TRY(temporary_directory_create(directory));
  path_format(job->directory, "%s", directory);
  if (!path_format(job->source_file, "%s/kernel.c", directory) ||
      !path_format(job->library_file, "%s/kernel.so", directory) ||
      !path_format(job->log_file, "%s/log", directory))
    return cannot_write(directory);
  return IRT_OK;
}

static irt_status prepare_to_compile(build *job) {
  const char *name = job->compiler->name;
  if (!process_find(name, job->program))
    return irt_fail(
        IRT_BUILD_FAILED,
        "kernel '%s' needs a C compiler%s, and there is no program '%s': install gcc or "
        "clang, or name one with IRIS_CC",
        job->kernel->name,
        job->version->prebuilt_count ? ", since it was built for newer processors" : "", name);
  source_append_named(&job->source, job->kernel, job->version);
  TRY(blob_status(&job->source));
  return make_directory(job);
}

static irt_status clean_up(build *job, irt_status status) {
  if (job->directory[0]) temporary_directory_remove(job->directory);
  blob_free(&job->source);
  blob_free(&job->key);
  blob_free(&job->image);
  return status;
}

/* ---- For this processor ---- */

static irt_status compile_and_load(build *job, void **library) {
  path_format(job->architecture, "-march=native");
  TRY(prepare_to_compile(job));
  make_key(job);
  TRY(cache_get(job->compiler->cache_dir, &job->key, &job->image));
  if (job->image.size && load_image(job, library) == IRT_OK) return IRT_OK;
  /* An entry stops loading when a library that it links is replaced by another version. */
  blob_free(&job->image);
  TRY(compile(job));
  TRY(load(job, library));
  cache_put(job->compiler->cache_dir, &job->key, &job->image);
  return IRT_OK;
}

static const irt_prebuilt *best_prebuilt(const irt_kernel_version *version, unsigned most) {
  const irt_prebuilt *best = NULL;
  for (size_t i = 0; i < version->prebuilt_count; i++) {
    unsigned level = cpu_level_named(version->prebuilt[i].target);
    if (level && level <= most && (!best || level > cpu_level_named(best->target)))
      best = &version->prebuilt[i];
  }
  return best;
}

static irt_status load_prebuilt(build *job, const irt_prebuilt *built, void **library) {
  blob_append(&job->image, built->code, built->size);
  TRY(blob_status(&job->image));
  TRY(make_directory(job));
  return load_image(job, library);
}

/* A prebuilt library may be for another architecture, or need a newer C library. With no compiler
 * to turn to, that is the failure to report. */
irt_status host_compile(const host_compiler *compiler, const irt_kernel_desc *kernel,
                        const irt_kernel_version *version, void **library) {
  const build fresh = {.compiler = compiler, .kernel = kernel, .version = version};
  build job = fresh;
  const irt_prebuilt *built = best_prebuilt(version, compiler->level);
  if (built) {
    irt_status status = clean_up(&job, load_prebuilt(&job, built, library));
    if (status == IRT_OK || !process_find(compiler->name, job.program)) return status;
    job = fresh;
  }
  return clean_up(&job, compile_and_load(&job, library));
}

/* ---- For another ---- */

static irt_status compile_ahead(build *job, irt_prebuilt *built) {
  unsigned level = cpu_level_named(built->target);
  if (!level) return irt_fail(IRT_INVALID, "the host has no target '%s'", built->target);
  if (level > CPU_BASELINE) path_format(job->architecture, "-march=%s", built->target);
  TRY(prepare_to_compile(job));
  TRY(compile(job));
  built->symbol = strdup(job->version->entry);
  if (!built->symbol) return out_of_memory();
  built->code = job->image.data;
  built->size = job->image.size;
  job->image = (blob){0};
  return IRT_OK;
}

irt_status host_compile_ahead(const irt_backend_config *config, const irt_kernel_desc *kernel,
                              const irt_kernel_version *version, irt_prebuilt *built) {
  host_compiler compiler = {.name = host_compiler_name(config)};
  build job = {.compiler = &compiler, .kernel = kernel, .version = version};
  return clean_up(&job, compile_ahead(&job, built));
}
