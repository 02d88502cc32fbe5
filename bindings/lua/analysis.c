#include "analysis.h"

#include "mode.h"
#include "raise.h"
#include "task/analysis.h"

#include <stdlib.h>

/* Lua may raise at any point, so a finalizer owns what the engine allocates. */
struct work {
  struct object object;
  struct analysis *analysis;
  struct dag dag;
  ARRAY_OF(size_t) after;
  irt_dmem *views[];
};

static const struct kind work_kind = {"iris.analysis", "an analysis"};

enum { BUFFERS = 1, TASKS };

/* Of the buffer on top of the stack, which is popped. */
static struct box read_box(lua_State *L) {
  lua_getfield(L, -1, "shape");
  struct box box = {.rank = (unsigned)raw_length(L, -1)};
  if (box.rank > IRT_MAX_RANK) raise_error(L, "a buffer has at most %d dimensions", IRT_MAX_RANK);
  for (unsigned i = 0; i < box.rank; i++)
    box.axis[i].end = whole_item(L, -1, i + 1, 0, PTRDIFF_MAX, "a buffer's extent");
  lua_getfield(L, -2, "first");
  for (unsigned i = 0; lua_istable(L, -1) && i < box.rank; i++) {
    box.axis[i].start = whole_item(L, -1, i + 1, 1, PTRDIFF_MAX, "a view's start") - 1;
    box.axis[i].end += box.axis[i].start;
  }
  lua_pop(L, 3);
  return box;
}

static void add_view(lua_State *L, struct work *work, size_t position) {
  push_item(L, BUFFERS, position);
  size_t parent = (size_t)integer_field(L, lua_gettop(L), "parent");
  size_t root = parent ? parent : position;
  struct box box = read_box(L);
  push_item(L, BUFFERS, root);
  struct box whole = read_box(L);
  if (box.rank != whole.rank || !box_contains(&whole, &box))
    raise_error(L, "a view of a graph does not fit its parent");
  check_status(L, analysis_view(work->analysis, root, &whole, &box, &work->views[position - 1]));
}

/* The task is on top of the stack. */
static void add_task(lua_State *L, struct work *work, size_t position) {
  for (size_t i = 1, length = raw_length(L, -1); i < length; i += 2) {
    irt_dmem *view = work->views[whole_item(L, -1, i, 1, raw_length(L, BUFFERS), "a buffer") - 1];
    push_item(L, -1, i + 1);
    check_status(L, analysis_access(work->analysis, view, mode_named(lua_tostring(L, -1))));
    lua_pop(L, 1);
  }
  lua_getfield(L, -1, "after");
  size_t count = raw_length(L, -1);
  check_status(L, ARRAY_RESERVE(work->after, (unsigned)count));
  for (size_t i = 0; i < count; i++)
    work->after.items[i] =
        whole_item(L, -1, i + 1, 1, position - 1, "a task that another follows") - 1;
  check_status(L, analysis_end_task(work->analysis, work->after.items, count));
  lua_pop(L, 1);
}

/* Joins are numbered after all the tasks. */
static void push_edges(lua_State *L, const struct dag *dag) {
  size_t *positions = push_bare_userdata(L, dag->vertices.count * sizeof *positions);
  size_t last = dag->vertex_of_task.count;
  lua_createtable(L, (int)dag->vertices.count, 0);
  for (unsigned i = 0; i < dag->vertices.count; i++) {
    const struct vertex *vertex = &dag->vertices.items[i];
    positions[i] = vertex->task == NO_TASK ? ++last : vertex->task + 1;
    lua_createtable(L, (int)vertex->edge_count, 0);
    for (unsigned j = 0; j < vertex->edge_count; j++) {
      lua_pushinteger(L, (lua_Integer)positions[dag_edges(dag, vertex)[j].earlier]);
      set_item(L, -2, j + 1);
    }
    set_item(L, -2, positions[i]);
  }
}

static void end_work(struct work *work) {
  analysis_destroy(work->analysis);
  dag_destroy(&work->dag);
  free(work->after.items);
  *work = (struct work){.object = work->object};
}

static int work_gc(lua_State *L) {
  end_work(lua_touserdata(L, 1));
  return 0;
}

static int analyse(lua_State *L) {
  lua_settop(L, TASKS);
  size_t view_count = raw_length(L, BUFFERS);
  struct work *work = push_object(L, &work_kind, sizeof *work + view_count * sizeof(irt_dmem *));
  work->analysis = analysis_new(&work->dag);
  if (!work->analysis) check_status(L, out_of_memory());
  for (size_t i = 1; i <= view_count; i++) add_view(L, work, i);
  for (size_t i = 1, count = raw_length(L, TASKS); i <= count; i++) {
    push_item(L, TASKS, i);
    add_task(L, work, i);
    lua_pop(L, 1);
  }
  push_edges(L, &work->dag);
  end_work(work);
  return 1;
}

void open_analysis(lua_State *L) {
  static const luaL_Reg metamethods[] = {{"__gc", work_gc}, {NULL, NULL}};
  static const luaL_Reg functions[] = {{"analyse", analyse}, {NULL, NULL}};
  define_kind(L, &work_kind, metamethods);
  add_functions(L, functions);
}
