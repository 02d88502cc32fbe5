/* Sleeping until something changes, without missing the change:
 *
 *   unsigned heard = bell_listen(bell);      make the condition true;
 *   if (!condition) bell_wait(bell, heard);  bell_ring(bell);
 */
#ifndef IRT_BELL_H
#define IRT_BELL_H

#include <stdatomic.h>

struct bell {
  atomic_uint rings;
  atomic_uint sleepers;
};

#define BELL_FOR_EVER 0.0

static inline unsigned bell_listen(struct bell *bell) { return atomic_load(&bell->rings); }

/* May return early. */
void bell_wait(struct bell *bell, unsigned heard, double seconds);
void bell_ring(struct bell *bell);

#endif
