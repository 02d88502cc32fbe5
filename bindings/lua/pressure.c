#include "pressure.h"

#include "ledger.h"

static const size_t least_growth = (size_t)64 << 20;

void relieve_pressure(lua_State *L, struct session *session, size_t bytes) {
  size_t growth = session->buffer_bytes + bytes - session->settled_bytes;
  size_t allowed = least_growth + session->settled_bytes / 2;
  if (growth <= allowed || !collector_runs(L)) return;
  if (growth <= allowed + (size_t)lua_gc(L, LUA_GCCOUNT, 0) * 1024) return;
  /* Host tasks that will never run hold their arguments until they are swept. */
  ledger_sweep(L, &session->ledger);
  lua_gc(L, LUA_GCCOLLECT, 0);
  session->settled_bytes = session->buffer_bytes;
}

void add_pressure(struct session *session, size_t bytes) { session->buffer_bytes += bytes; }

void remove_pressure(struct session *session, size_t bytes) {
  session->buffer_bytes -= bytes;
  if (session->settled_bytes > session->buffer_bytes)
    session->settled_bytes = session->buffer_bytes;
}
