/* The options that say where and when a task runs, in the form that the engine takes. */
#ifndef IRIS_LUA_PLACEMENT_H
#define IRIS_LUA_PLACEMENT_H

#include "task.h"

/* Its uservalue, the table it was made from, keeps the name, the notes and the tasks alive. */
struct placement {
  struct object object;
  irt_task_desc desc; /* without commands or dependencies */
  size_t after_count;
  struct task **after;
  irt_task handles[]; /* room for those of `after` that the engine still knows */
};

extern const struct kind placement_kind;

/* As submit_task. */
void submit_placed(lua_State *L, struct session *session, struct task *task,
                   struct placement *placement, const irt_command *commands, size_t count);

void open_placement(lua_State *L);

#endif
