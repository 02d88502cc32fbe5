#include "exec/models.h"

#include "base/cache.h"
#include "base/library.h"
#include "sched/model_file.h"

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

void exchange_kernel_model(const irt_kernel *kernel, unsigned hardware, enum model_action action) {
  const struct variant *variant = &kernel->variants[hardware];
  if (!variant->model || !kernel->runtime->model_dir) return;
  const irt_kernel_version *version = variant->version;
  const struct domain *domain = kernel->runtime->domains[hardware];
  blob key = key_for(domain);
  key_add_text(&key, version->entry);
  key_add_words(&key, version->options, version->option_count);
  if (version->code) key_add(&key, version->code, version->code_size);
  if (file_of(version)) key_add_file(&key, file_of(version));
  exchange(domain, variant->model, &key, action);
}

void exchange_link_models(struct domain *domain, enum model_action action) {
  static const char *const names[LINKS] = {[LINK_IN] = "link in", [LINK_OUT] = "link out"};
  for (unsigned i = 0; i < LINKS && !domain->backend->run; i++) {
    blob key = key_for(domain);
    key_add_text(&key, names[i]);
    exchange(domain, &domain->links[i], &key, action);
  }
}
