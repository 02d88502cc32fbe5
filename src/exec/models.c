#include "exec/models.h"

#include "base/cache.h"
#include "base/library.h"
#include "sched/model_file.h"
#include "sched/tuner.h"

#include <stdlib.h>

static blob key_for(const struct domain *domain) {
  blob key = {0};
  model_key_begin(&key, domain->backend->name, domain->hardware.model,
                  domain->backend->run ? domain->runtime->host.cores : 1);
  return key;
}

static void exchange(const struct domain *domain, struct model *model, blob *key,
                     enum model_action action) {
  const char *directory = domain->runtime->model_dir;
  lock_take(&model->lock);
  struct model copy = *model; /* at exit, tasks may be teaching it still */
  lock_drop(&model->lock);
  if (action == MODEL_LOAD)
    model_load(model, directory, key);
  else
    model_save(&copy, directory, key);
  blob_free(key);
}

static const char *file_of(const irt_kernel_version *version) {
  if (version->form == IRT_FORM_FUNCTION) return library_path((const void *)version->function);
  return version->form == IRT_FORM_LIBRARY || version->form == IRT_FORM_CALLS ? version->path
                                                                              : NULL;
}

static blob kernel_key(const irt_kernel *kernel, unsigned hardware) {
  const irt_kernel_version *version = kernel->variants[hardware].version;
  blob key = key_for(kernel->runtime->domains[hardware]);
  key_add_text(&key, version->entry);
  key_add_words(&key, version->options, version->option_count);
  if (version->code) key_add(&key, version->code, version->code_size);
  if (file_of(version)) key_add_file(&key, file_of(version));
  return key;
}

static blob tuner_key(const irt_kernel *kernel, unsigned hardware) {
  blob key = kernel_key(kernel, hardware);
  key_add_text(&key, "groups 1");
  return key;
}

struct tuner *need_tuner(irt_kernel *kernel, unsigned hardware) {
  struct tuner *known = atomic_load(&kernel->variants[hardware].tuner);
  if (known) return known;
  blob key = tuner_key(kernel, hardware), stored = {0};
  if (!key.failed) cache_get(kernel->runtime->model_dir, &key, &stored);
  struct tuner *made = tuner_new(&stored);
  blob_free(&stored);
  blob_free(&key);
  if (atomic_compare_exchange_strong(&kernel->variants[hardware].tuner, &known, made)) return made;
  free(made);
  return known;
}

static void save_tuner(const irt_kernel *kernel, unsigned hardware, struct tuner *tuner) {
  blob key = tuner_key(kernel, hardware), stored = {0};
  tuner_store(tuner, &stored);
  if (stored.size && !stored.failed && !key.failed)
    cache_put(kernel->runtime->model_dir, &key, &stored);
  blob_free(&stored);
  blob_free(&key);
}

void exchange_kernel_model(const irt_kernel *kernel, unsigned hardware, enum model_action action) {
  const struct variant *variant = &kernel->variants[hardware];
  if (!variant->model || !kernel->runtime->model_dir) return;
  blob key = kernel_key(kernel, hardware);
  exchange(kernel->runtime->domains[hardware], variant->model, &key, action);
  struct tuner *tuner = atomic_load(&variant->tuner);
  if (tuner && action == MODEL_SAVE && variant->model->is_kept) save_tuner(kernel, hardware, tuner);
}

void exchange_link_models(struct domain *domain, enum model_action action) {
  static const char *const names[LINKS] = {[LINK_IN] = "link in", [LINK_OUT] = "link out"};
  for (unsigned i = 0; i < LINKS && !domain->backend->run; i++) {
    blob key = key_for(domain);
    key_add_text(&key, names[i]);
    exchange(domain, &domain->links[i], &key, action);
  }
}
