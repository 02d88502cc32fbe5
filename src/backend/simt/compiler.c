#include "backend/simt/compiler.h"

#include "backend/source.h"
#include "base/cache.h"

#include <stdlib.h>
#include <string.h>

#define AWAITS_MACRO "IRIS_AWAITS_PREDECESSOR"

/* Code that awaits says so in its symbol, which goes wherever the code goes. An early launch of any
 * other would race with its predecessor. */
#define AWAITS_SUFFIX "_awaits"

typedef struct build {
  const simt_target *target;
  const irt_kernel_desc *kernel;
  const irt_kernel_version *version;
  bool native; /* written in CUDA or HIP, so its kernel may have a C++ name */
  simt_compiler compiler;
  file_path symbol; /* unless it is native */
  native_source program;
  const char **options;
  size_t option_count;
  blob source, key, log;
} build;

bool simt_awaits_predecessor(const irt_kernel_version *version, const char *symbol) {
  size_t length = strlen(version->entry);
  return version->form == IRT_FORM_TRANSLATED && strncmp(symbol, version->entry, length) == 0 &&
         strcmp(symbol + length, AWAITS_SUFFIX) == 0;
}

static void choose_symbol(build *job) {
  simt_compiler *compiler = &job->compiler;
  const irt_kernel_version *version = job->version;
  bool awaits = !job->native && compiler->can_await && strstr(job->source.data, AWAITS_MACRO);
  path_format(job->symbol, "%s%s", version->entry, awaits ? AWAITS_SUFFIX : "");
  if (!awaits) return;
  path_format(compiler->options[compiler->option_count++], "-D" AWAITS_MACRO);
  path_format(compiler->options[compiler->option_count++], "-D%s=%s", version->entry, job->symbol);
}

static irt_status gather_options(build *job) {
  const simt_compiler *compiler = &job->compiler;
  const irt_kernel_version *version = job->version;
  job->options =
      (const char **)calloc(SIMT_OWN_OPTIONS + version->option_count, sizeof *job->options);
  if (!job->options) return out_of_memory();
  size_t count = 0;
  for (size_t i = 0; i < compiler->option_count; i++) job->options[count++] = compiler->options[i];
  for (size_t i = 0; i < version->option_count; i++) job->options[count++] = version->options[i];
  job->option_count = count;
  return IRT_OK;
}

static void make_key(build *job) {
  const simt_compiler *compiler = &job->compiler;
  blob *key = &job->key;
  key_add_text(key, compiler->title);
  key_add_text(key, job->native ? "native" : "translated");
  key_add_file(key, compiler->path);
  key_add_words(key, compiler->header_names.items, compiler->header_names.count);
  key_add_words(key, compiler->header_texts.items, compiler->header_texts.count);
  key_add_variables(key, compiler->variables.items, compiler->variables.count);
  key_add_words(key, job->options, job->option_count);
  key_add_text(key, job->version->entry);
  key_add(key, job->source.data, job->source.size);
}

static irt_status explain(build *job, simt_result error) {
  const simt_compiler_calls *calls = &job->compiler.calls;
  size_t size = 0;
  if (job->program) calls->log_size(job->program, &size);
  bool logged = size > 1 && blob_extend(&job->log, size) &&
                calls->log(job->program, job->log.data) == SIMT_SUCCESS;
  return source_rejected(job->kernel, job->compiler.title,
                         logged ? job->log.data : calls->error_text(error));
}

static simt_result take_code(const build *job, blob *image) {
  const simt_compiler_calls *calls = &job->compiler.calls;
  size_t size = 0;
  simt_result error = calls->code_size(job->program, &size);
  if (error || !blob_extend(image, size)) return error;
  return calls->code(job->program, image->data);
}

/* Replaces any earlier attempt. `wanted`, if given, is a name to look up afterwards. */
static simt_result run_compiler(build *job, const char *wanted) {
  const simt_compiler *compiler = &job->compiler;
  const simt_compiler_calls *calls = &job->compiler.calls;
  if (job->program) calls->destroy(&job->program);
  simt_result error = calls->create(&job->program, job->source.data, compiler->source_name,
                                    (int)compiler->header_names.count, compiler->header_texts.items,
                                    compiler->header_names.items);
  if (!error && wanted) error = calls->add_name(job->program, wanted);
  if (error) return error;
  return calls->compile(job->program, (int)job->option_count, job->options);
}

/* Complaints about the name come first in the log and bury the cause, so try again without it. */
static irt_status explain_native(build *job) {
  simt_result error = run_compiler(job, NULL);
  if (error) return explain(job, error);
  return irt_fail(IRT_BUILD_FAILED,
                  "the %s version of kernel '%s' has no __global__ function '%s', or several",
                  job->target->vendor->title, job->kernel->name, job->version->entry);
}

static irt_status compile(build *job, blob *image) {
  const char *entry = job->version->entry, *symbol = job->symbol;
  simt_result error = run_compiler(job, job->native ? entry : NULL);
  if (!error && job->native) error = job->compiler.calls.symbol_of(job->program, entry, &symbol);
  if (error && job->native) return explain_native(job);
  if (!error) error = take_code(job, image);
  if (error) return explain(job, error);
  blob_append(image, "", 1);
  blob_append_text(image, symbol);
  return blob_status(image);
}

static irt_status compile_through_cache(build *job, blob *image) {
  const simt_target *target = job->target;
  if (!job->native && job->version->form != IRT_FORM_TRANSLATED)
    return irt_fail(IRT_INVALID, "the %s version of kernel '%s' must be source%s",
                    target->vendor->title, job->kernel->name, target->driver ? " or a binary" : "");
  TRY(target->vendor->find_compiler(target, job->version, &job->compiler));
  source_append_named(&job->source, job->kernel, job->version);
  TRY(blob_status(&job->source));
  choose_symbol(job);
  TRY(gather_options(job));
  make_key(job);
  TRY(cache_get(target->cache_dir, &job->key, image));
  if (image->size) return IRT_OK;
  TRY(compile(job, image));
  cache_put(target->cache_dir, &job->key, image);
  return IRT_OK;
}

irt_status simt_compile(const simt_target *target, const irt_kernel_desc *kernel,
                        const irt_kernel_version *version, simt_image *image) {
  build job = {.target = target,
               .kernel = kernel,
               .version = version,
               .native = version->form == IRT_FORM_SOURCE};
  irt_status status = compile_through_cache(&job, &image->code);
  if (status == IRT_OK && image->code.data)
    image->symbol = (char *)memrchr(image->code.data, '\0', image->code.size) + 1;
  if (job.program) job.compiler.calls.destroy(&job.program);
  free((void *)job.options);
  blob_free(&job.source);
  blob_free(&job.key);
  blob_free(&job.log);
  return status;
}

irt_status simt_compile_ahead(const simt_vendor *vendor, const irt_backend_config *config,
                              const irt_kernel_desc *kernel, const irt_kernel_version *version,
                              irt_prebuilt *built) {
  simt_target target = {.vendor = vendor, .arch = built->target, .cache_dir = config->cache_dir};
  simt_image image = {0};
  irt_status status = simt_compile(&target, kernel, version, &image);
  char *symbol = image.symbol ? strdup(image.symbol) : NULL;
  if (!symbol) {
    blob_free(&image.code);
    return status == IRT_OK ? out_of_memory() : status;
  }
  built->symbol = symbol;
  built->code = image.code.data;
  built->size = (size_t)(image.symbol - 1 - image.code.data);
  return IRT_OK;
}
