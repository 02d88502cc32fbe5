#include "cluster/poller.h"

#include <math.h>

/* Each waking takes a core from a kernel, so naps grow with the time since anything happened. With
 * no messages at all it wakes only to compare steps with its neighbours. */
static const double SHORTEST_NAP = 50e-6;
static const double LONGEST_NAP = 1e-3;
static const double RELIEVED_NAP = 2 * COURIER_BUSY_SECONDS;
static const double NAP_SHARE = 1.0 / 4;
static const double DOZE_SECONDS = 20e-3;

static double nap_for(struct poller *poller, double quiet_seconds) {
  if (atomic_exchange(&poller->was_relieved, false)) return RELIEVED_NAP;
  if (!PEEK(poller->host->free_cores)) return COURIER_BUSY_SECONDS;
  return fmin(fmax(quiet_seconds * NAP_SHARE, SHORTEST_NAP), LONGEST_NAP);
}

static void *keep_polling(void *argument) {
  struct poller *poller = argument;
  for (double quiet_since = irt_now(); !poller->service.stopping;) {
    unsigned heard = bell_listen(&poller->service.bell);
    poller->is_dozing = true;
    struct traffic traffic = world_poll(poller->world);
    bool is_idle = !traffic.expected && !traffic.moving;
    if (!is_idle) poller->is_dozing = false;
    if (traffic.progress) quiet_since = irt_now();
    if (poller->service.stopping) break;
    bell_wait(&poller->service.bell, heard,
              is_idle ? DOZE_SECONDS : nap_for(poller, irt_now() - quiet_since));
    if (is_idle) quiet_since = irt_now();
  }
  return NULL;
}

irt_status poller_start(struct poller *poller, struct world *world, const struct host_pool *host) {
  poller->world = world;
  poller->host = host;
  return service_start(&poller->service, "iris messages", keep_polling, poller);
}
