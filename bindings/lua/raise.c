#include "raise.h"

#include "session.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { MESSAGE_SIZE = 1024 };

static bool is_script(const lua_Debug *frame, const char *library) {
  if (frame->currentline <= 0) return false;
  return !library || strncmp(frame->source, library, strlen(library)) != 0;
}

/* Pushes "file:line: " for the innermost Lua function that is not the library's own. */
static int push_where(lua_State *L) {
  lua_getfield(L, PRIVATE, "library");
  const char *library = lua_tostring(L, -1);
  lua_pop(L, 1);
  lua_Debug frame;
  for (int level = 1; lua_getstack(L, level, &frame); level++) {
    lua_getinfo(L, "Sl", &frame);
    if (is_script(&frame, library)) {
      lua_pushfstring(L, "%s:%d: ", frame.short_src, frame.currentline);
      return 1;
    }
  }
  lua_pushliteral(L, "");
  return 1;
}

static int do_nothing(lua_State *L) {
  (void)L;
  return 0;
}

/* A wait may have run host tasks on their own coroutine. Older LuaJITs take that for
 * the running one until a call returns, and an error would leave its traces on the wrong stack. */
static void resume_on(lua_State *L) {
  lua_pushcfunction(L, do_nothing);
  lua_call(L, 0, 0);
}

static _Noreturn void raise_text(lua_State *L, const char *text) {
  lua_pushstring(L, text);
  resume_on(L);
  push_where(L);
  lua_insert(L, -2);
  lua_concat(L, 2);
  lua_error(L);
  __builtin_unreachable();
}

void raise_error(lua_State *L, const char *format, ...) {
  char text[MESSAGE_SIZE];
  va_list args;
  va_start(args, format);
  vsnprintf(text, sizeof text, format, args);
  va_end(args);
  raise_text(L, text);
}

void raise_failure(lua_State *L) {
  struct session *session = get_session(L);
  if (session->ctrl_c == CTRL_C_OWED) session->ctrl_c = CTRL_C_RAISED;
  raise_text(L, irt_last_error());
}

static int set_library(lua_State *L) {
  lua_settop(L, 1);
  lua_setfield(L, PRIVATE, "library");
  return 0;
}

void open_raise(lua_State *L) {
  static const luaL_Reg functions[] = {
      {"where", push_where}, {"set_library", set_library}, {NULL, NULL}};
  add_functions(L, functions);
}
