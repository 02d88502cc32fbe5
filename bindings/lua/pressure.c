#include "pressure.h"

#include "base/thread.h"
#include "exec/companion.h"
#include "ledger.h"
#include "raise.h"

static const size_t least_growth = (size_t)64 << 20;
static const size_t least_cohort = (size_t)128 << 20;

/* A cohort ends at this share of the host's memory, however few its buffers. */
enum { COHORT_SHARE = 8 };

/* ---- Waiting for tasks ---- */

void leave_to_tasks(struct session *session, size_t bytes) {
  struct cohort *cohort = &session->pressure.cohort;
  cohort->bytes += min_size(bytes, SIZE_MAX - cohort->bytes);
  cohort->buffers++;
}

/* With fewer buffers than tasks that can run at once, waiting would leave devices idle. */
static bool is_full(const struct cohort *cohort, const irt_runtime *runtime) {
  if (cohort->bytes < least_cohort) return false;
  return cohort->buffers >= companion_width(runtime) ||
         cohort->bytes >= host_memory_bytes() / COHORT_SHARE;
}

/* A lease may be holding the tasks up, and in a recording nothing may run. */
static void wait_for_earlier_cohort(lua_State *L, struct session *session) {
  struct cohort *cohort = &session->pressure.cohort;
  if (session->leases || session->recording || !is_full(cohort, session->runtime)) return;
  irt_status status = ledger_await(&session->ledger, cohort->begun_after);
  if (status == IRT_INTERRUPTED) raise_failure(L);
  *cohort = (struct cohort){.begun_after = ledger_latest(&session->ledger)};
}

/* ---- Collecting ---- */

void relieve_pressure(lua_State *L, struct session *session, size_t bytes) {
  struct pressure *pressure = &session->pressure;
  wait_for_earlier_cohort(L, session);
  size_t growth = pressure->live_bytes + bytes - pressure->settled_bytes;
  size_t allowed = least_growth + pressure->settled_bytes / 2;
  if (growth <= allowed || !collector_runs(L)) return;
  if (growth <= allowed + (size_t)lua_gc(L, LUA_GCCOUNT, 0) * 1024) return;
  /* Host tasks that will never run hold their arguments until they are swept. */
  ledger_sweep(L, &session->ledger);
  lua_gc(L, LUA_GCCOLLECT, 0);
  pressure->settled_bytes = pressure->live_bytes;
}

void add_pressure(struct session *session, size_t bytes) { session->pressure.live_bytes += bytes; }

void remove_pressure(struct session *session, size_t bytes) {
  struct pressure *pressure = &session->pressure;
  pressure->live_bytes -= bytes;
  if (pressure->settled_bytes > pressure->live_bytes)
    pressure->settled_bytes = pressure->live_bytes;
}
