/* The engine's own threads. */
#ifndef IRT_THREAD_H
#define IRT_THREAD_H

#include "base/base.h"

#include <pthread.h>

/* `name`, of at most 15 bytes, is what debuggers show. */
irt_status thread_start(pthread_t *thread, const char *name, void *(*run)(void *), void *argument);

/* Cores that this process may run on. */
unsigned usable_cores(void);

#endif
