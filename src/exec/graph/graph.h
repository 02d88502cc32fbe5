/* A graph's tasks as they were added, and the steps in which they are run. */
#ifndef IRT_EXEC_GRAPH_H
#define IRT_EXEC_GRAPH_H

#include "exec/engine.h"
#include "task/analysis.h"

#include <iris/graph.h>

/* A buffer has a mode, a scalar has a value, and scratch memory has only a size. */
struct graph_arg {
  irt_mode mode;
  bool has_value;
  unsigned index;    /* in the graph's `views`, or its `values` */
  unsigned variable; /* see irt_arg */
  size_t size;
};

struct graph_command {
  irt_command command; /* without `args`; its range is complete */
  unsigned first_arg;
};

/* The atomic fields are written by whichever thread finishes one of its jobs. */
struct graph_task {
  irt_task_desc desc; /* without commands; the name and metadata are one allocation */
  unsigned first_command;
  irt_device_set offered; /* whatever the policy */
  bool only_launches;

  _Atomic(struct device *) device; /* of its latest run */
  atomic_uint streak;              /* runs in a row there */
  _Atomic float seconds;           /* predicted, for all its commands */
  atomic_bool tiny;                /* each of them */
};

/* Vertices that follow one another, and run as one job or as the jobs of one task. */
struct step {
  unsigned first_vertex, vertex_count;
  unsigned first_edge, edge_count;
  unsigned last_dependent; /* the last step to follow it explicitly, or 0 */
  bool is_followed;
  struct stretch *stretch; /* NULL for one vertex, which is submitted as it is */
};

struct steps {
  ARRAY_OF(struct step) list;
  ARRAY_OF(struct dag_edge) edges;
};

/* The user's handle and the last job of each run or stretch hold references. The tasks never change
 * once the graph has run. `mutex` is held over adding and submitting, before every other lock. */
struct irt_graph {
  atomic_uint refs;
  irt_runtime *runtime;
  struct link link;
  pthread_mutex_t mutex;

  ARRAY_OF(struct graph_task) tasks;
  ARRAY_OF(struct graph_command) commands;
  ARRAY_OF(struct graph_arg) args;
  ARRAY_OF(irt_scalar) values;
  ARRAY_OF(irt_dmem *) views; /* no two are alike */
  ARRAY_OF(irt_mode) modes;   /* of all the uses of each */
  struct dag dag;

  struct analysis *analysis; /* NULL once it has run */
  void *known_views;         /* likewise; a tsearch tree */
  bool broken;               /* by a lack of memory, half way through a task */

  /* exec/graph/steps.c */
  struct steps steps;
  struct circumstances {
    irt_policy *usual;
    unsigned definitions;
    irt_device_set lost;
    bool observed;
  } planned_under;
  _Atomic uint64_t runs_ended;
  uint64_t next_review; /* at that many */
  atomic_bool in_doubt; /* a stretch on the host took far too long */
};

static inline const struct graph_command *graph_commands(const irt_graph *graph,
                                                         const struct graph_task *task) {
  return task->desc.command_count ? &graph->commands.items[task->first_command] : NULL;
}

static inline const struct graph_arg *graph_args(const irt_graph *graph,
                                                 const struct graph_command *command) {
  return command->command.arg_count ? &graph->args.items[command->first_arg] : NULL;
}

static inline const irt_policy *graph_policy(const irt_graph *graph,
                                             const struct graph_task *task) {
  return task->desc.policy ? task->desc.policy : graph->planned_under.usual;
}

/* NULL for a join. */
static inline struct graph_task *graph_task_at(const irt_graph *graph, unsigned vertex) {
  unsigned task = graph->dag.vertices.items[vertex].task;
  return task == NO_TASK ? NULL : &graph->tasks.items[task];
}

/* What a scalar is in a run with those variables. */
static inline const void *graph_value(const irt_graph *graph, const struct graph_arg *arg,
                                      const irt_scalar *variables, size_t variable_count) {
  if (arg->variable && arg->variable <= variable_count) return &variables[arg->variable - 1];
  return arg->has_value ? &graph->values.items[arg->index] : NULL;
}

/* ---- exec/graph/build.c ---- */

/* Ends the adding of tasks. */
irt_status graph_seal(irt_graph *graph);

/* Frees a graph, whatever references it has. */
void graph_destroy(irt_graph *graph);

/* ---- exec/graph/steps.c ---- */

/* Makes the steps fit what is known now. */
irt_status steps_review(irt_graph *graph);
void steps_destroy(struct steps *steps);

/* ---- exec/graph/swap.c ---- */

/* The graph's views, in its order, as a run has them. The caller gives them to swap_undo. */
irt_status swap_apply(const irt_graph *graph, const irt_run_desc *run, irt_dmem ***views);
void swap_undo(const irt_graph *graph, irt_dmem **views);

/* ---- exec/graph/replay.c ---- */

/* For a job of a run that is about to finish. */
void replay_end_job(struct job *job);

/* For one that holds its graph. */
void replay_release(struct job *job);

#endif
