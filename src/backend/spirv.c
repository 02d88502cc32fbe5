#include "backend/spirv.h"

#include "backend/source.h"
#include "backend/tool.h"
#include "base/cache.h"
#include "base/process.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* ---- Modules ---- */

enum { MAGIC = 0x07230203, HEADER_WORDS = 5, OP_FUNCTION_END = 56 };

static uint32_t word_at(const void *code, size_t index) {
  uint32_t word;
  memcpy(&word, (const char *)code + index * sizeof word, sizeof word);
  return word;
}

bool spirv_is_module(const void *code, size_t size) {
  return size >= sizeof(uint32_t) && word_at(code, 0) == MAGIC;
}

/* An instruction starts with its length in words, and its opcode. */
irt_status spirv_check(const irt_kernel_desc *kernel, const void *code, size_t size) {
  if (!spirv_is_module(code, size))
    return irt_fail(IRT_BUILD_FAILED, "the binary of kernel '%s' is not SPIR-V", kernel->name);
  size_t next = HEADER_WORDS;
  uint32_t last = 0;
  for (; next < size / sizeof last && (last = word_at(code, next)) >> 16; next += last >> 16)
    continue;
  if (next * sizeof last == size && (last & 0xFFFF) == OP_FUNCTION_END) return IRT_OK;
  return irt_fail(IRT_BUILD_FAILED, "the SPIR-V of kernel '%s' is damaged or cut short",
                  kernel->name);
}

const irt_prebuilt *spirv_find_prebuilt(const irt_kernel_version *version) {
  for (size_t i = 0; i < version->prebuilt_count; i++)
    if (strcmp(version->prebuilt[i].target, SPIRV_TARGET) == 0) return &version->prebuilt[i];
  return NULL;
}

/* ---- Compiling ---- */

enum { OLDEST_LLVM = 14, NEWEST_LLVM = 40 };

/* The driver optimises. LLVM's own passes make what SPIR-V cannot say, such as 33-bit integers, and
 * -O0 would forbid the driver to inline. Since nothing is inlined here, a function that is merely
 * `inline` needs a definition, which only GNU C89 gives it. */
static const char *const clang_flags[] = {
    "-c",      "-emit-llvm",           "--target=spir64", "-cl-std=CL1.2",
    "-O2",     "-fgnu89-inline",       "-Xclang",         "-finclude-default-header",
    "-Xclang", "-disable-llvm-passes", "-Xclang"};

/* The most that every Level Zero driver takes. */
static const char translator_flag[] = "--spirv-max-version=1.2";

static const char *const variables[] = {"CPATH", "C_INCLUDE_PATH", "CCC_OVERRIDE_OPTIONS"};

typedef struct build {
  const irt_kernel_desc *kernel;
  const irt_kernel_version *version;
  const char *extensions; /* the word that the last of clang_flags passes on */
  file_path clang, translator, directory, source_file, bitcode_file, module_file, log_file;
  blob source, key;
} build;

static bool find_pair(build *job, const char *suffix) {
  file_path name;
  return path_format(name, "llvm-spirv%s", suffix) && process_find(name, job->translator) &&
         path_format(name, "clang%s", suffix) && process_find(name, job->clang);
}

/* The translator reads the bitcode of its own LLVM, which only numbered names promise. */
static irt_status find_programs(build *job) {
  for (int version = NEWEST_LLVM; version >= OLDEST_LLVM; version--) {
    char suffix[16];
    snprintf(suffix, sizeof suffix, "-%d", version);
    if (find_pair(job, suffix)) return IRT_OK;
  }
  if (find_pair(job, "")) return IRT_OK;
  return irt_fail(IRT_BUILD_FAILED,
                  "kernel '%s' must be compiled to SPIR-V, and PATH has no clang and llvm-spirv of "
                  "one version: install both (such as clang-15 and llvm-spirv-15), or give the "
                  "kernel as a .spv file",
                  job->kernel->name);
}

static void make_key(build *job) {
  blob *key = &job->key;
  key_add_text(key, SPIRV_TARGET);
  key_add_file(key, job->clang);
  key_add_file(key, job->translator);
  key_add_variables(key, variables, COUNT_OF(variables));
  key_add_words(key, clang_flags, COUNT_OF(clang_flags));
  key_add_text(key, job->extensions);
  key_add_text(key, translator_flag);
  key_add_words(key, job->version->options, job->version->option_count);
  key_add(key, job->source.data, job->source.size);
}

static irt_status run_clang(const build *job) {
  const char *const rest[] = {job->extensions, "-o", job->bitcode_file, job->source_file};
  tool_call call = {.title = basename(job->clang),
                    .program = job->clang,
                    .arguments = {TOOL_WORDS(clang_flags),
                                  TOOL_WORDS(rest),
                                  {job->version->options, job->version->option_count}},
                    .log_file = job->log_file,
                    .product_file = job->bitcode_file};
  blob bitcode = {0};
  irt_status status = tool_run(&call, job->kernel, &bitcode);
  blob_free(&bitcode);
  return status;
}

static irt_status run_translator(const build *job, blob *module) {
  const char *const arguments[] = {translator_flag, "-o", job->module_file, job->bitcode_file};
  tool_call call = {.title = basename(job->translator),
                    .program = job->translator,
                    .arguments = {TOOL_WORDS(arguments)},
                    .log_file = job->log_file,
                    .product_file = job->module_file};
  return tool_run(&call, job->kernel, module);
}

static irt_status compile_in_directory(build *job, blob *module) {
  if (!path_format(job->source_file, "%s/kernel.cl", job->directory) ||
      !path_format(job->bitcode_file, "%s/kernel.bc", job->directory) ||
      !path_format(job->module_file, "%s/kernel.spv", job->directory) ||
      !path_format(job->log_file, "%s/log", job->directory) ||
      !file_replace(job->source_file, &job->source))
    return irt_fail(IRT_SYSTEM_FAILED, "cannot write in %s: %s", job->directory, strerror(errno));
  TRY(run_clang(job));
  return run_translator(job, module);
}

static irt_status compile_through_cache(build *job, const char *cache_dir, blob *module) {
  TRY(find_programs(job));
  source_append_named(&job->source, job->kernel, job->version);
  TRY(blob_status(&job->source));
  make_key(job);
  TRY(cache_get(cache_dir, &job->key, module));
  if (module->size) return IRT_OK;
  TRY(temporary_directory_create(job->directory));
  irt_status status = compile_in_directory(job, module);
  temporary_directory_remove(job->directory);
  if (status == IRT_OK) cache_put(cache_dir, &job->key, module);
  return status;
}

irt_status spirv_compile(const char *cache_dir, const irt_kernel_desc *kernel,
                         const irt_kernel_version *version, bool has_doubles, blob *module) {
  build job = {.kernel = kernel,
               .version = version,
               .extensions = has_doubles ? "-cl-ext=+cl_khr_fp64" : "-cl-ext=-cl_khr_fp64"};
  irt_status status = compile_through_cache(&job, cache_dir, module);
  blob_free(&job.source);
  blob_free(&job.key);
  return status;
}

irt_status spirv_prebuild(const irt_backend_config *config, const irt_kernel_desc *kernel,
                          const irt_kernel_version *version, irt_prebuilt *built) {
  if (strcmp(built->target, SPIRV_TARGET) != 0)
    return irt_fail(IRT_INVALID, "the %s back end compiles for '" SPIRV_TARGET "', not for '%s'",
                    version->backend, built->target);
  if (version->form != IRT_FORM_SOURCE)
    return irt_fail(IRT_INVALID, "the %s version of kernel '%s' is not OpenCL C", version->backend,
                    kernel->name);
  char *symbol = strdup(version->entry ? version->entry : kernel->name);
  blob module = {0};
  irt_status status =
      symbol ? spirv_compile(config->cache_dir, kernel, version, true, &module) : out_of_memory();
  if (status == IRT_OK) {
    *built = (irt_prebuilt){built->target, symbol, module.data, module.size};
    return IRT_OK;
  }
  free(symbol);
  blob_free(&module);
  return status;
}
