/* Which stored model belongs to which kernel or link. */
#ifndef IRT_MODELS_H
#define IRT_MODELS_H

#include "exec/domain.h"

enum model_action { MODEL_LOAD, MODEL_SAVE };

void exchange_kernel_model(const irt_kernel *kernel, unsigned hardware, enum model_action action);
/* NULL if memory is short. It is saved with the model. */
struct tuner *need_tuner(irt_kernel *kernel, unsigned hardware);

void exchange_link_models(struct domain *domain, enum model_action action);

#endif
