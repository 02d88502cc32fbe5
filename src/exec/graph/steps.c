/* Dividing a graph into steps. Tasks whose device has settled are merged into stretches. */
#include "exec/domain.h"
#include "exec/graph/stretch.h"
#include "sched/builtin.h"

#include <stdlib.h>

/* `auto` has settled a task once it has sent it to one device this often in a row. */
enum { SETTLED_STREAK = 3 };

/* Reviews come after twice as many runs each time, and then this often. */
enum { MOST_RUNS_BETWEEN_REVIEWS = 256 };

/* A longer kernel gains little from merging, and would hold up what waits for its neighbours. */
static const float SHORT_SECONDS = 50e-6F;

/* About what merging saves for each kernel. */
static const float SAVED_SECONDS = 2e-6F;

void steps_destroy(struct steps *steps) {
  for (unsigned i = 0; i < steps->list.count; i++) stretch_release(steps->list.items[i].stretch);
  free(steps->list.items);
  free(steps->edges.items);
  *steps = (struct steps){0};
}

/* ---- Which tasks may be merged ---- */

static bool has_no_commands(const struct graph_task *task) {
  return !task || !task->desc.command_count;
}

/* Any other policy is asked in every run. */
static bool has_settled(const irt_graph *graph, const struct graph_task *task) {
  const irt_policy *policy = graph_policy(graph, task);
  builtin_select *select = PEEK(policy->builtin);
  irt_device_set offered = task->offered & PEEK(policy->devices);
  bool has_choice = offered & (offered - 1);
  return select && PEEK(task->streak) >= (has_choice ? SETTLED_STREAK : 1) &&
         (!has_choice || select == select_earliest);
}

static bool launches_plainly(const irt_graph *graph, const struct graph_task *task,
                             const struct device *device) {
  const struct graph_command *commands = graph_commands(graph, task);
  for (size_t i = 0; i < task->desc.command_count; i++) {
    const struct variant *variant = &commands[i].command.kernel->variants[device->hardware];
    if (!variant_built(variant) || variant->failure || variant->version->form == IRT_FORM_CALLS)
      return false;
  }
  return true;
}

/* NULL unless it may be in a stretch, if that is short. */
static struct device *settled_device(const irt_graph *graph, const struct graph_task *task) {
  const struct circumstances *now = &graph->planned_under;
  struct device *device = PEEK(task->device);
  if (!device || !task->only_launches || now->observed || now->lost & device_as_set(device) ||
      !has_settled(graph, task) || !launches_plainly(graph, task, device))
    return NULL;
  if (device_is_host(device)) return PEEK(task->tiny) ? device : NULL;
  return device->node->in_host ? NULL : device;
}

/* Then nothing waits for a part of it, and a driver's graph runs its branches side by side. */
static bool is_one_native_graph(const irt_graph *graph, struct device *const *devices) {
  const struct device *only = NULL;
  for (unsigned i = 0; i < graph->dag.vertices.count; i++) {
    if (has_no_commands(graph_task_at(graph, i))) continue;
    if (!devices[i] || (only && devices[i] != only)) return false;
    only = devices[i];
  }
  return only && only->domain->backend->graph_create;
}

/* For each vertex, where it may be merged. One with no commands goes with the one before. */
static void find_devices(const irt_graph *graph, struct device **devices) {
  unsigned count = graph->dag.vertices.count;
  for (unsigned i = 0; i < count; i++) {
    const struct graph_task *task = graph_task_at(graph, i);
    devices[i] = has_no_commands(task) ? NULL : settled_device(graph, task);
  }
  bool any_length = is_one_native_graph(graph, devices);
  for (unsigned i = 0; i < count; i++) {
    const struct graph_task *task = graph_task_at(graph, i);
    if (has_no_commands(task))
      devices[i] = i ? devices[i - 1] : NULL;
    else if (!any_length && PEEK(task->seconds) > SHORT_SECONDS)
      devices[i] = NULL;
  }
}

static float long_seconds(const irt_graph *graph, struct device *const *devices, unsigned vertex) {
  const struct graph_task *task = graph_task_at(graph, vertex);
  float seconds = task && !devices[vertex] ? PEEK(task->seconds) : 0;
  return seconds > SHORT_SECONDS ? seconds : 0;
}

/* A stretch waits for all that any member does, so it could make long tasks take turns that need
 * not. A vertex's gate is 1 + the latest long one that it is or follows, and a stretch has one
 * gate. Where merging saves more than the long ones take, all gates stay 0. */
static void find_gates(const irt_graph *graph, struct device *const *devices, unsigned *gates) {
  const struct dag *dag = &graph->dag;
  double at_stake = 0;
  for (unsigned i = 0; i < dag->vertices.count; i++)
    at_stake += devices[i] ? -SAVED_SECONDS : long_seconds(graph, devices, i);
  for (unsigned i = 0; at_stake > 0 && i < dag->vertices.count; i++) {
    const struct vertex *vertex = &dag->vertices.items[i];
    gates[i] = long_seconds(graph, devices, i) > 0 ? i + 1 : 0;
    for (unsigned j = 0; j < vertex->edge_count; j++)
      gates[i] = (unsigned)max_size(gates[i], gates[dag_edges(dag, vertex)[j].earlier]);
  }
}

/* ---- Making steps ---- */

struct division {
  irt_graph *graph;
  struct steps steps;
  struct device **devices; /* by vertex, like the next two */
  unsigned *gates, *step_of;
  struct latest_edge {
    unsigned step, edge; /* the first from 1 */
  } * latest_edges;      /* that lead to each step */
  uint32_t last_launch[MOST_LAUNCHES];
};

static int priority_at(const irt_graph *graph, unsigned vertex, int otherwise) {
  const struct graph_task *task = graph_task_at(graph, vertex);
  return task ? task->desc.priority : otherwise;
}

/* A stretch of one vertex gains only if it is the whole graph, which then needs no other job. */
static irt_status merge(struct division *self, struct step *step) {
  irt_graph *graph = self->graph;
  unsigned first = step->first_vertex;
  unsigned end = first;
  step->stretch = stretch_new(graph, self->devices[first]);
  if (!step->stretch) return out_of_memory();
  int priority = priority_at(graph, first, 0);
  for (bool taken = true; taken; end += taken) {
    taken = end < graph->dag.vertices.count && self->devices[end] == self->devices[first] &&
            self->gates[end] == self->gates[first] && priority_at(graph, end, priority) == priority;
    if (taken) TRY(stretch_extend(step->stretch, first, end, self->last_launch, &taken));
  }
  if (end - first > 1 || end - first == graph->dag.vertices.count) {
    step->vertex_count = end - first;
    return IRT_OK;
  }
  stretch_release(step->stretch);
  step->stretch = NULL;
  return IRT_OK;
}

static irt_status add_edge(struct division *self, unsigned later, struct dag_edge edge) {
  struct steps *steps = &self->steps;
  unsigned earlier = self->step_of[edge.earlier];
  if (earlier == later) return IRT_OK;
  struct latest_edge *latest = &self->latest_edges[earlier];
  if (latest->step != later + 1) {
    TRY(ARRAY_RESERVE(steps->edges, 1));
    *latest = (struct latest_edge){later + 1, steps->edges.count};
    ARRAY_APPEND(steps->edges) = (struct dag_edge){.earlier = earlier};
    steps->list.items[later].edge_count++;
  }
  steps->edges.items[latest->edge].is_explicit |= edge.is_explicit;
  steps->list.items[earlier].is_followed = true;
  if (edge.is_explicit) steps->list.items[earlier].last_dependent = later;
  return IRT_OK;
}

static irt_status add_step(struct division *self, unsigned *vertex) {
  const struct dag *dag = &self->graph->dag;
  unsigned index = self->steps.list.count;
  TRY(ARRAY_RESERVE(self->steps.list, 1));
  struct step *step = &ARRAY_APPEND(self->steps.list);
  *step = (struct step){
      .first_vertex = *vertex, .vertex_count = 1, .first_edge = self->steps.edges.count};
  if (self->devices[*vertex]) TRY(merge(self, step));
  for (; *vertex < step->first_vertex + step->vertex_count; ++*vertex) {
    const struct vertex *member = &dag->vertices.items[*vertex];
    self->step_of[*vertex] = index;
    for (unsigned i = 0; i < member->edge_count; i++)
      TRY(add_edge(self, index, dag_edges(dag, member)[i]));
  }
  return IRT_OK;
}

static bool steps_alike(const struct steps *a, const struct steps *b) {
  if (a->list.count != b->list.count) return false;
  for (unsigned i = 0; i < a->list.count; i++) {
    const struct stretch *left = a->list.items[i].stretch;
    const struct stretch *right = b->list.items[i].stretch;
    if (a->list.items[i].vertex_count != b->list.items[i].vertex_count ||
        (left ? left->device : NULL) != (right ? right->device : NULL))
      return false;
  }
  return true;
}

/* Steps that come out the same are kept, with the graphs that drivers have made of them. */
static irt_status divide_into(struct division *self) {
  irt_graph *graph = self->graph;
  find_devices(graph, self->devices);
  find_gates(graph, self->devices, self->gates);
  for (unsigned vertex = 0; vertex < graph->dag.vertices.count;) TRY(add_step(self, &vertex));
  if (steps_alike(&graph->steps, &self->steps)) return IRT_OK;
  struct steps old = graph->steps;
  graph->steps = self->steps;
  self->steps = old;
  return IRT_OK;
}

static irt_status divide(irt_graph *graph) {
  size_t count = graph->dag.vertices.count + 1;
  struct division self = {.graph = graph,
                          .devices = (struct device **)calloc(count, sizeof(struct device *)),
                          .gates = calloc(count, sizeof(unsigned)),
                          .step_of = calloc(count, sizeof(unsigned)),
                          .latest_edges = calloc(count, sizeof(struct latest_edge))};
  bool has_room = self.devices && self.gates && self.step_of && self.latest_edges;
  irt_status status = has_room ? divide_into(&self) : out_of_memory();
  steps_destroy(&self.steps);
  free((void *)self.devices);
  free(self.gates);
  free(self.step_of);
  free(self.latest_edges);
  return status;
}

/* ---- When ---- */

static bool have_changed(irt_graph *graph) {
  irt_runtime *runtime = graph->runtime;
  struct circumstances old = graph->planned_under;
  struct circumstances now = {.usual = atomic_load(&runtime->policies.usual),
                              .definitions = PEEK(runtime->policies.definitions),
                              .lost = PEEK(runtime->machine.lost),
                              .observed = runtime->observed || runtime->check};
  graph->planned_under = now;
  return old.usual != now.usual || old.definitions != now.definitions || old.lost != now.lost ||
         old.observed != now.observed;
}

static void start_afresh(irt_graph *graph) {
  for (unsigned i = 0; i < graph->tasks.count; i++) POKE(graph->tasks.items[i].streak, 0);
  POKE(graph->in_doubt, false);
  POKE(graph->runs_ended, 0);
  graph->next_review = 0;
}

irt_status steps_review(irt_graph *graph) {
  if (have_changed(graph) || PEEK(graph->in_doubt)) start_afresh(graph);
  uint64_t runs = atomic_load(&graph->runs_ended);
  if (runs < graph->next_review) return IRT_OK;
  TRY(divide(graph));
  graph->next_review = runs + min_size(max_size(runs, 1), MOST_RUNS_BETWEEN_REVIEWS);
  return IRT_OK;
}
