/* Opening a context and compiling take up to seconds, so a thread of the domain's own does both
 * while the jobs that need them are parked. */
#include "exec/domain.h"

#include "base/thread.h"

static void build_variant(const struct domain *domain, irt_kernel *kernel,
                          struct variant *variant) {
  irt_status status = domain->backend->build(domain->context, kernel->desc, variant->version,
                                             &variant->program, &variant->traits);
  if (status != IRT_OK) variant->failure = cause_capture(status);
  atomic_store_explicit(&variant->built, true, memory_order_release);
}

irt_status builder_build(struct domain *domain, irt_kernel *kernel, unsigned hardware) {
  struct variant *variant = kernel ? &kernel->variants[hardware] : NULL;
  pthread_mutex_lock(&domain->build_mutex);
  irt_status status = domain_open(domain);
  if (status == IRT_OK && variant && !variant_built(variant))
    build_variant(domain, kernel, variant);
  pthread_mutex_unlock(&domain->build_mutex);
  return status;
}

static struct job *next_parked(struct domain *domain) {
  lock_take(&domain->parking_lock);
  struct job *job = job_of_item(heap_pop(&domain->parked));
  lock_drop(&domain->parking_lock);
  return job;
}

static void *keep_building(void *argument) {
  struct domain *domain = argument;
  for (;;) {
    unsigned heard = bell_listen(&domain->builder.bell);
    for (struct job *job; (job = next_parked(domain));) {
      irt_status status = builder_build(domain, job->is.kernel, job->is.device->hardware);
      if (status != IRT_OK) flow_fail(job, status);
      flow_resume(job);
    }
    if (atomic_load(&domain->builder.stopping)) return NULL;
    bell_wait(&domain->builder.bell, heard, BELL_FOR_EVER);
  }
}

static irt_status park(struct domain *domain, struct job *job) {
  struct service *builder = &domain->builder;
  job->is.stage = STAGE_PREPARE;
  lock_take(&domain->parking_lock);
  irt_status status = IRT_OK;
  if (!builder->started) {
    status = thread_start(&builder->thread, "iris builder", keep_building, domain);
    builder->started = status == IRT_OK;
  }
  if (status == IRT_OK) heap_push(&domain->parked, &job->is.item);
  lock_drop(&domain->parking_lock);
  bell_ring(&builder->bell);
  return status;
}

bool builder_prepare(struct job *job) {
  if (job->is.kernel) {
    const struct variant *variant = job_variant(job);
    if (variant_built(variant)) {
      if (variant->failure) job_fail(job, variant->failure);
      return true;
    }
  } else if (!job->is.domain || atomic_load(&job->is.domain->open)) {
    return true;
  }
  irt_status status = park(job->is.device->domain, job);
  if (status != IRT_OK) flow_fail(job, status);
  return status != IRT_OK;
}
