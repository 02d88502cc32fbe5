/* Models between runs. They are entries of the kernel cache, which makes them safe to share among
 * processes and drops a damaged one. docs/policies.md has the format. */
#ifndef IRT_MODEL_FILE_H
#define IRT_MODEL_FILE_H

#include "base/blob.h"
#include "sched/model.h"

/* Begins a model's key. The caller adds what the model is of, with base/cache.h. */
void model_key_begin(blob *key, const char *backend, const char *hardware, unsigned cores);

/* Neither can fail: a model that is not there is learned anew. `directory` may be NULL. */
void model_load(struct model *model, const char *directory, const blob *key);
void model_save(const struct model *model, const char *directory, const blob *key);

#endif
