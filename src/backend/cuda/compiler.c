#include "backend/cuda/compiler.h"

#include "backend/cuda/nvrtc.h"
#include "backend/source.h"
#include "base/cache.h"

#include <stdlib.h>
#include <string.h>

/* Files written for nvcc include C's headers, which NVRTC lacks, though it has their functions. */
#define STANDARD_HEADERS(X)                                                                        \
  X("assert.h", "")                                                                                \
  X("cuda.h", "")                                                                                  \
  X("stddef.h", "")                                                                                \
  X("stdio.h", "")                                                                                 \
  X("stdlib.h", "")                                                                                \
  X("string.h", "")                                                                                \
  X("math.h", "#pragma once\n"                                                                     \
              "#define INFINITY __int_as_float(0x7f800000)\n"                                      \
              "#define NAN __int_as_float(0x7fffffff)\n"                                           \
              "#define M_E 2.71828182845904523536\n"                                               \
              "#define M_PI 3.14159265358979323846\n")                                             \
  X("stdint.h", "typedef signed char int8_t; typedef unsigned char uint8_t;\n"                     \
                "typedef short int16_t; typedef unsigned short uint16_t;\n"                        \
                "typedef int int32_t; typedef unsigned uint32_t;\n"                                \
                "typedef long long int64_t, intptr_t;\n"                                           \
                "typedef unsigned long long uint64_t, uintptr_t;\n")

#define HEADER_NAME(name, text) (name),
#define HEADER_TEXT(name, text) (text),
static const char *const header_names[] = {STANDARD_HEADERS(HEADER_NAME)};
static const char *const header_texts[] = {STANDARD_HEADERS(HEADER_TEXT)};

enum { OWN_OPTIONS = 3, FIRST_ARCH_THAT_AWAITS = 90 };

#define AWAITS_PREDECESSOR "IRIS_AWAITS_PREDECESSOR"

typedef struct build {
  const cuda_context *context;
  const irt_kernel_desc *kernel;
  const irt_kernel_version *version;
  bool native;    /* written in CUDA, so it may use the toolkit's headers and C++ names */
  bool makes_ptx; /* the card is newer than NVRTC, so the driver finishes the job */
  bool awaits_predecessor;
  nvrtc nvrtc;
  nvrtcProgram program;
  file_path own_options[OWN_OPTIONS];
  const char **options;
  size_t option_count;
  blob source, key, log;
} build;

static irt_status gather_options(build *job) {
  const irt_kernel_version *version = job->version;
  job->options = (const char **)calloc(OWN_OPTIONS + version->option_count, sizeof *job->options);
  if (!job->options) return out_of_memory();
  size_t count = 0;
  path_format(job->own_options[count++], "--gpu-architecture=%s_%u",
              job->makes_ptx ? "compute" : "sm", job->nvrtc.arch);
  if (job->native && job->nvrtc.include[0]) {
    path_format(job->own_options[count++], "--include-path=%s", job->nvrtc.include);
    path_format(job->own_options[count++], "--include-path=%s/cccl", job->nvrtc.include);
  }
  if (job->awaits_predecessor) path_format(job->own_options[count++], "-D" AWAITS_PREDECESSOR);
  for (size_t i = 0; i < count; i++) job->options[i] = job->own_options[i];
  for (size_t i = 0; i < version->option_count; i++) job->options[count++] = version->options[i];
  job->option_count = count;
  return IRT_OK;
}

static void make_key(build *job) {
  blob *key = &job->key;
  key_add_text(key, job->native ? "cuda" : "cuda, translated");
  key_add(key, &job->context->driver->version, sizeof job->context->driver->version);
  key_add_file(key, job->nvrtc.path);
  key_add_words(key, header_names, COUNT_OF(header_names));
  key_add_words(key, header_texts, COUNT_OF(header_texts));
  key_add_words(key, job->options, job->option_count);
  key_add_text(key, job->version->entry);
  key_add(key, job->source.data, job->source.size);
}

static irt_status explain(build *job, nvrtcResult error) {
  const nvrtc_api *api = &job->nvrtc.api;
  size_t size = 0;
  if (job->program) api->nvrtcGetProgramLogSize(job->program, &size);
  bool logged = size > 1 && blob_extend(&job->log, size) &&
                api->nvrtcGetProgramLog(job->program, job->log.data) == NVRTC_SUCCESS;
  return source_rejected(job->kernel, "NVRTC",
                         logged ? job->log.data : api->nvrtcGetErrorString(error));
}

static nvrtcResult take_code(const build *job, blob *image) {
  const nvrtc_api *api = &job->nvrtc.api;
  size_t size = 0;
  nvrtcResult error =
      (job->makes_ptx ? api->nvrtcGetPTXSize : api->nvrtcGetCUBINSize)(job->program, &size);
  if (error || !blob_extend(image, size)) return error;
  return (job->makes_ptx ? api->nvrtcGetPTX : api->nvrtcGetCUBIN)(job->program, image->data);
}

/* Replaces any earlier attempt. `wanted`, if given, is a name to look up afterwards. */
static nvrtcResult run_nvrtc(build *job, const char *wanted) {
  const nvrtc_api *api = &job->nvrtc.api;
  if (job->program) api->nvrtcDestroyProgram(&job->program);
  nvrtcResult error = api->nvrtcCreateProgram(&job->program, job->source.data, "kernel.cu",
                                              COUNT_OF(header_names), header_texts, header_names);
  if (!error && wanted) error = api->nvrtcAddNameExpression(job->program, wanted);
  if (error) return error;
  return api->nvrtcCompileProgram(job->program, (int)job->option_count, job->options);
}

/* Complaints about the name come first in the log and bury the cause, so try again without it. */
static irt_status explain_native(build *job) {
  nvrtcResult error = run_nvrtc(job, NULL);
  if (error) return explain(job, error);
  return irt_fail(IRT_BUILD_FAILED,
                  "the CUDA version of kernel '%s' has no __global__ function '%s', or several",
                  job->kernel->name, job->version->entry);
}

static irt_status compile(build *job, blob *image) {
  const char *entry = job->version->entry, *symbol = entry;
  nvrtcResult error = run_nvrtc(job, job->native ? entry : NULL);
  if (!error && job->native)
    error = job->nvrtc.api.nvrtcGetLoweredName(job->program, entry, &symbol);
  if (error && job->native) return explain_native(job);
  if (!error) error = take_code(job, image);
  if (error) return explain(job, error);
  blob_append(image, "", 1);
  blob_append_text(image, symbol);
  return blob_status(image);
}

static irt_status compile_through_cache(build *job, blob *image) {
  const cuda_driver *driver = job->context->driver;
  TRY(nvrtc_find(driver->version, job->context->device->arch, &job->nvrtc));
  job->makes_ptx = job->nvrtc.arch != job->context->device->arch;
  job->awaits_predecessor = !job->native && driver->optional.cuLaunchKernelEx &&
                            job->nvrtc.arch >= FIRST_ARCH_THAT_AWAITS &&
                            strstr(job->version->code, AWAITS_PREDECESSOR);
  TRY(gather_options(job));
  source_append_named(&job->source, job->kernel, job->version);
  TRY(blob_status(&job->source));
  make_key(job);
  TRY(cache_get(driver->cache_dir, &job->key, image));
  if (image->size) return IRT_OK;
  TRY(compile(job, image));
  cache_put(driver->cache_dir, &job->key, image);
  return IRT_OK;
}

irt_status cuda_compile(const cuda_context *context, const irt_kernel_desc *kernel,
                        const irt_kernel_version *version, cuda_image *image) {
  build job = {.context = context,
               .kernel = kernel,
               .version = version,
               .native = version->form == IRT_FORM_SOURCE};
  irt_status status = compile_through_cache(&job, &image->code);
  if (status == IRT_OK)
    image->symbol = (char *)memrchr(image->code.data, '\0', image->code.size) + 1;
  image->awaits_predecessor = job.awaits_predecessor;
  if (job.program) job.nvrtc.api.nvrtcDestroyProgram(&job.program);
  free((void *)job.options);
  blob_free(&job.source);
  blob_free(&job.key);
  blob_free(&job.log);
  return status;
}
