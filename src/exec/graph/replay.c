/* Submitting a run of a graph. Only its first and last tasks enter the order of all others, on
 * behalf of every view that it uses; the steps between them are given their edges. */
#include "exec/describe.h"
#include "exec/graph/stretch.h"
#include "exec/perform.h"
#include "exec/reduction.h"
#include "exec/submit.h"
#include "exec/wait.h"
#include "sched/predict.h"

#include <stdlib.h>

struct replay {
  irt_graph *graph;
  irt_runtime *runtime;
  const irt_run_desc *run;
  irt_dmem **views;
  struct ticket opening; /* its number is the first of the run's */
  struct job *closing;
  struct ticket *tickets; /* by step. One that has a dependent to come holds a reference */
  unsigned submitted;
  bool unbounded; /* this thread's own lease holds the run up */
  ARRAY_OF(irt_command) commands;
  ARRAY_OF(irt_arg) args;
};

/* ---- One step ---- */

static irt_arg arg_in_run(const struct replay *self, const struct graph_arg *arg) {
  if (arg->mode) return (irt_arg){.dmem = self->views[arg->index], .mode = arg->mode};
  const irt_run_desc *run = self->run;
  return (irt_arg){.value = graph_value(self->graph, arg, run->variables, run->variable_count),
                   .size = arg->size};
}

static irt_status list_commands(struct replay *self, const struct graph_task *task) {
  const struct graph_command *commands = graph_commands(self->graph, task);
  unsigned count = (unsigned)task->desc.command_count;
  unsigned arg_count = 1;
  for (unsigned i = 0; i < count; i++) arg_count += (unsigned)commands[i].command.arg_count;
  self->commands.count = self->args.count = 0;
  TRY(ARRAY_RESERVE(self->commands, count));
  TRY(ARRAY_RESERVE(self->args, arg_count));
  for (unsigned i = 0; i < count; i++) {
    irt_command *command = &ARRAY_APPEND(self->commands);
    *command = commands[i].command;
    command->args = &self->args.items[self->args.count];
    for (size_t j = 0; j < command->arg_count; j++)
      ARRAY_APPEND(self->args) = arg_in_run(self, &graph_args(self->graph, &commands[i])[j]);
  }
  return IRT_OK;
}

static irt_status describe_step(struct replay *self, const struct step *step,
                                struct ordering *jobs) {
  struct graph_task *task = graph_task_at(self->graph, step->first_vertex);
  if (step->stretch || !task) {
    TRY(describe_job(jobs, JOB_EMPTY));
    return step->stretch ? stretch_describe(step->stretch, jobs->head, self->views, self->run)
                         : IRT_OK;
  }
  TRY(list_commands(self, task));
  irt_task_desc desc = task->desc;
  desc.commands = self->commands.items;
  TRY(describe_task(self->runtime, jobs, &desc));
  for (struct job *job = jobs->head; job; job = job->next) job->is.replay.task = task;
  return IRT_OK;
}

static irt_status follow(struct job *job, struct ticket earlier, bool is_explicit) {
  TRY(is_explicit ? job_depend(job, earlier) : job_follow(job, earlier, false));
  return job->runtime->recorder ? job_note_lineage(job, earlier) : IRT_OK;
}

static irt_status add_edges(const struct replay *self, const struct step *step, struct job *head) {
  if (!step->edge_count) return follow(head, self->opening, false);
  const struct dag_edge *edges = &self->graph->steps.edges.items[step->first_edge];
  for (unsigned i = 0; i < step->edge_count; i++)
    TRY(follow(head, self->tickets[edges[i].earlier], edges[i].is_explicit));
  return IRT_OK;
}

static void release_dependencies(const struct replay *self, const struct step *step) {
  const struct steps *steps = &self->graph->steps;
  for (unsigned i = 0; i < step->edge_count; i++) {
    unsigned earlier = steps->edges.items[step->first_edge + i].earlier;
    if (steps->list.items[earlier].last_dependent == self->submitted)
      job_release(job_of_ticket(self->tickets[earlier]));
  }
}

/* The window of all tasks cannot bound a run, since others that fill it may be waiting for it.
 * An interrupt cannot take back half a run, so the rest is then submitted without waiting. */
static void keep_within_window(struct replay *self) {
  if (self->submitted < WINDOW || self->unbounded) return;
  struct ticket oldest = self->tickets[self->submitted - WINDOW];
  if (ticket_pending(oldest)) self->unbounded = wait_until_finished(oldest) != IRT_OK;
}

static int priority_of(const struct replay *self, const struct step *step) {
  const struct graph_task *task = graph_task_at(self->graph, step->first_vertex);
  return task ? task->desc.priority : 0;
}

static irt_status submit_step(struct replay *self) {
  const struct step *step = &self->graph->steps.list.items[self->submitted];
  struct ordering jobs = {.pool = &self->runtime->jobs};
  keep_within_window(self);
  irt_status status = describe_step(self, step, &jobs);
  if (status == IRT_OK) status = add_edges(self, step, jobs.head);
  if (status != IRT_OK) return describe_discard(&jobs, status);
  release_dependencies(self, step);
  uint64_t number = self->opening.generation + 1 + self->submitted;
  job_set_generation(jobs.tail, number);
  for (struct job *job = jobs.head; job; job = job->next) job->is.replay.closing = self->closing;
  self->tickets[self->submitted++] = job_ticket(jobs.tail);
  irt_task held;
  submit_ordered(&jobs, &(irt_task_desc){.priority = priority_of(self, step)}, number,
                 step->last_dependent ? &held : NULL);
  return IRT_OK;
}

/* ---- The two ends ---- */

static irt_status add_footprint(const struct replay *self, struct job *job) {
  TRY(ARRAY_RESERVE(job->operands, self->graph->views.count));
  for (unsigned i = 0; i < self->graph->views.count; i++) {
    irt_dmem *view = self->views[i];
    if (view->bytes)
      ARRAY_APPEND(job->operands) =
          (struct operand){.view = view_retain(view), .mode = self->graph->modes.items[i]};
  }
  return IRT_OK;
}

static void drop_footprint(struct job *job) {
  EACH_ACCESS (access, job) irt_dmem_release(access->view);
  job->operands.count = 0;
}

/* The first is given the edges to earlier tasks, and later ones follow the second. */
static irt_status order_ends(struct replay *self, struct ordering *ends) {
  TRY(describe_job(ends, JOB_EMPTY));
  ends->tail = ends->head->next = job_new(ends->pool, JOB_EMPTY);
  if (!ends->tail) return out_of_memory();
  ends->tail->next = NULL;
  ends->head->is.name = "start of a graph";
  ends->tail->is.name = "end of a graph";
  TRY(add_footprint(self, ends->tail));
  return submit_number(self->runtime, ends, self->graph->steps.list.count + 2,
                       &self->opening.generation);
}

static irt_status open_run(struct replay *self) {
  struct ordering ends = {.pool = &self->runtime->jobs};
  irt_status status = order_ends(self, &ends);
  if (status != IRT_OK) return describe_discard(&ends, status);
  self->closing = ends.tail;
  self->closing->is.replay.graph = self->graph;
  ref_take(&self->graph->refs);
  ends.head->next = NULL;
  ends.tail = ends.head;
  job_set_generation(ends.head, self->opening.generation);
  self->opening = job_ticket(ends.head);
  submit_ordered(&ends, &(irt_task_desc){0}, self->opening.generation, NULL);
  return IRT_OK;
}

/* Waiting takes no memory. */
static void follow_somehow(struct job *job, struct ticket earlier) {
  if (follow(job, earlier, false) != IRT_OK) wait_to_the_end(earlier);
}

/* What the missing steps would have written is poisoned, through the closing task's footprint. */
static void cut_short(struct replay *self, irt_status status) {
  const struct steps *steps = &self->graph->steps;
  struct cause *cause = cause_capture(status);
  job_fail(self->closing, cause);
  for (unsigned i = 0; i < self->submitted; i++) {
    follow_somehow(self->closing, self->tickets[i]);
    if (steps->list.items[i].last_dependent >= self->submitted)
      job_release(job_of_ticket(self->tickets[i]));
  }
  follow_somehow(self->closing, self->opening);
  submit_refuse(self->runtime, steps->list.count - self->submitted);
  cause_raise(cause);
  cause_release(cause);
}

static void close_run(struct replay *self, irt_status status, irt_task *handle) {
  const struct steps *steps = &self->graph->steps;
  if (status == IRT_OK) {
    drop_footprint(self->closing);
    for (unsigned i = 0; i < self->submitted; i++)
      if (!steps->list.items[i].is_followed) follow_somehow(self->closing, self->tickets[i]);
  } else {
    cut_short(self, status);
  }
  submit_ordered(&(struct ordering){.head = self->closing, .tail = self->closing},
                 &(irt_task_desc){0}, job_ticket(self->closing).generation,
                 status == IRT_OK ? handle : NULL);
}

/* ---- Runs ---- */

/* Users count the graph's own tasks, however many were numbered. */
static void count_tasks(const struct replay *self, uint64_t numbered) {
  TALLY(self->runtime->uncounted, numbered - self->graph->tasks.count);
}

static irt_status run_steps(struct replay *self, irt_task *handle) {
  unsigned count = self->graph->steps.list.count;
  self->tickets = calloc(count + 1, sizeof *self->tickets);
  if (!self->tickets) return out_of_memory();
  TRY(open_run(self));
  irt_status status = IRT_OK;
  while (status == IRT_OK && self->submitted < count) status = submit_step(self);
  if (status == IRT_OK) count_tasks(self, count + 2);
  close_run(self, status, handle);
  return status;
}

/* One job is ordered like any other, so an accelerator is fed the next run ahead of time. */
static irt_status run_lone_stretch(struct replay *self, const struct step *step, irt_task *handle) {
  struct ordering jobs = {.pool = &self->runtime->jobs};
  uint64_t number = 0;
  irt_status status = describe_step(self, step, &jobs);
  if (status == IRT_OK) status = submit_number(self->runtime, &jobs, 1, &number);
  if (status != IRT_OK) return describe_discard(&jobs, status);
  count_tasks(self, 1);
  submit_ordered(&jobs, &(irt_task_desc){.priority = priority_of(self, step)}, number, handle);
  return IRT_OK;
}

static irt_status run_locked(struct replay *self, irt_task *handle) {
  irt_graph *graph = self->graph;
  TRY(graph_seal(graph));
  TRY(steps_review(graph));
  irt_status status = swap_apply(graph, self->run, &self->views);
  const struct step *first = graph->steps.list.items;
  if (status == IRT_OK)
    status = graph->steps.list.count == 1 && first->stretch ? run_lone_stretch(self, first, handle)
                                                            : run_steps(self, handle);
  swap_undo(graph, self->views);
  return status;
}

irt_status irt_graph_run(irt_graph *graph, const irt_run_desc *run, irt_task *task) {
  TRY(refuse_in_host_function("submit"));
  if (run && run->variable_count > IRT_MAX_VARIABLES)
    return irt_fail(IRT_INVALID, "a run has at most %d variables", IRT_MAX_VARIABLES);
  TRY(wait_for_room_in_window(graph->runtime, 0));
  struct replay self = {
      .graph = graph, .runtime = graph->runtime, .run = run ? run : &(irt_run_desc){0}};
  pthread_mutex_lock(&graph->mutex);
  irt_status status = run_locked(&self, task);
  pthread_mutex_unlock(&graph->mutex);
  free(self.tickets);
  free(self.commands.items);
  free(self.args.items);
  if (status == IRT_OK) tell_witness(graph->runtime, NULL, task ? task->generation : 0);
  return status;
}

/* ---- Learning from them ---- */

static bool is_tiny(const struct job *job) {
  return (job->is.brief || job->is.small) && job->is.predicted < TINY_SECONDS;
}

static void note_placement(struct graph_task *task, const struct job *job) {
  bool is_first = job->is.head == job;
  bool stayed = PEEK(task->device) == job->is.device;
  if (is_first) POKE(task->streak, stayed ? PEEK(task->streak) + 1 : 1);
  POKE(task->device, job->is.device);
  POKE(task->tiny, is_tiny(job) && (is_first || PEEK(task->tiny)));
  POKE(task->seconds, job->is.predicted + (is_first ? 0 : PEEK(task->seconds)));
}

void replay_end_job(struct job *job) {
  struct cause *cause = job_cause(job);
  if (cause && job->is.replay.closing) job_fail(job->is.replay.closing, cause);
  if (!cause && job->is.replay.task) note_placement(job->is.replay.task, job);
  if (job->is.replay.graph && !job->is.replay.closing) TALLY(job->is.replay.graph->runs_ended, 1);
}

void replay_release(struct job *job) {
  if (job->is.kind == JOB_STRETCH) stretch_release(job->stretch.which);
  irt_graph_release(job->is.replay.graph);
}
