#include "exec/perform.h"

#include "exec/domain.h"
#include "exec/graph/stretch.h"
#include "memory/copy.h"
#include "sched/tuner.h"

static _Thread_local bool in_host_function;

/* All ones is a NaN in every real type. */
static const unsigned char SCRAMBLED[IRT_MAX_ELEMENT] = {
    0xFF, 0xFF, 0xFF, 0xFF, 0xFF, 0xFF, 0xFF, 0xFF, 0xFF, 0xFF, 0xFF, 0xFF, 0xFF, 0xFF, 0xFF, 0xFF};

/* Where a job's commands go: a stream, or with no back end, the calling thread. */
struct outlet {
  const irt_backend *backend;
  void *stream;
  bool *warmed_up; /* see irt_launch */
};

bool enter_host_function(void) {
  bool was_inside = in_host_function;
  in_host_function = true;
  return was_inside;
}

void leave_host_function(bool was_inside) { in_host_function = was_inside; }

irt_status refuse_in_host_function(const char *action) {
  return in_host_function ? irt_fail(IRT_INVALID, "a host task cannot %s", action) : IRT_OK;
}

/* ---- Fills ---- */

static irt_status fill(struct outlet outlet, const struct replica *replica, const struct box *box,
                       const void *pattern) {
  if (!outlet.backend) {
    fill_on_host(replica, box, pattern);
    return IRT_OK;
  }
  return outlet.backend->fill(outlet.stream, replica->data, replica_offset(replica, box),
                              box_volume(box) * replica->element_size, pattern,
                              replica->element_size);
}

static irt_status fill_operand(struct outlet outlet, const struct operand *operand,
                               const void *pattern) {
  return operand->replica ? fill(outlet, operand->replica, &operand->view->box, pattern) : IRT_OK;
}

static irt_status scramble_outputs(struct outlet outlet, const struct job *job) {
  EACH_ACCESS (access, job)
    if (access->mode == IRT_WRITE) TRY(fill_operand(outlet, access, SCRAMBLED));
  return IRT_OK;
}

/* A transfer that grew may cover more than the one unbroken run that a back end can fill. */
struct initial_fill {
  struct outlet outlet;
  const struct replica *replica;
};

static irt_status fill_rows(void *user, const irt_copy *rows) {
  const struct initial_fill *self = user;
  const struct replica *replica = self->replica;
  for (size_t slice = 0; slice < rows->slices; slice++)
    for (size_t row = 0; row < rows->rows; row++)
      TRY(self->outlet.backend->fill(
          self->outlet.stream, replica->data,
          rows->to.offset + slice * rows->to.slice_pitch + row * rows->to.row_pitch,
          rows->row_bytes, replica->buffer->initial, replica->element_size));
  return IRT_OK;
}

static irt_status fill_initial(struct outlet outlet, const struct transfer *transfer) {
  const struct replica *to = transfer->to;
  if (!outlet.backend) return fill(outlet, to, &transfer->box, to->buffer->initial);
  return copy_pieces(to, to, &transfer->box, fill_rows, &(struct initial_fill){outlet, to});
}

/* ---- Copies ---- */

bool copy_ends(const struct job *job, struct replica **to, struct replica **from) {
  if (job->is.kind == JOB_TRANSFER) {
    *to = job->transfer.to;
    *from = job->transfer.from;
  } else if (job->is.kind == JOB_COPY) {
    *to = job->operands.items[0].replica;
    *from = job->operands.items[1].replica; /* NULL if it is the same view, or empty */
  } else {
    return false;
  }
  return *from != NULL;
}

size_t copied_bytes(const struct job *job) {
  if (job->is.kind == JOB_COPY) return job->operands.items[0].view->bytes;
  return box_volume(&job->transfer.box) * job->transfer.to->element_size;
}

bool prepare_host_end(const struct job *job) {
  struct replica *to;
  struct replica *from;
  if (!copy_ends(job, &to, &from) || node_is_host(to->node) == node_is_host(from->node))
    return false;
  struct replica *host = node_is_host(to->node) ? to : from;
  struct node *device = host == to ? from->node : to->node;
  return !replica_pin(host, device, copied_bytes(job));
}

static void count_copy(const struct job *job, const struct node *to, const struct node *from) {
  if (to == from) return;
  enum direction direction = node_is_host(from) ? H2D : D2D;
  if (node_is_host(to)) direction = D2H;
  TALLY(job->runtime->copies[direction], 1);
  TALLY(job->runtime->copied_bytes[direction], copied_bytes(job));
}

static irt_status copy(struct outlet outlet, const struct job *job) {
  struct replica *to;
  struct replica *from;
  if (!copy_ends(job, &to, &from))
    return job->is.kind == JOB_TRANSFER ? fill_initial(outlet, &job->transfer) : IRT_OK;
  struct cause *lost = node_lost(from->node);
  if (lost) return irt_fail(IRT_DEVICE_LOST, "%s", lost->message);
  count_copy(job, to->node, from->node);
  copy_function *function = outlet.backend ? outlet.backend->copy : copy_on_host;
  if (job->is.kind == JOB_TRANSFER)
    return copy_pieces(to, from, &job->transfer.box, function, outlet.stream);
  const struct operand *operands = job->operands.items;
  irt_copy whole = copy_dense(to, &operands[0].view->box, from, &operands[1].view->box);
  return function(outlet.stream, &whole);
}

/* ---- Kernels and functions ---- */

static irt_launch_arg launch_arg(const struct job *job, struct operand *operand) {
  if (!operand->view)
    return (irt_launch_arg){.data = job_scalar(job, operand), .size = operand->size};
  const struct replica *replica = job->operands.items[operand->first].replica;
  if (!replica) return (irt_launch_arg){0};
  const irt_dmem *view = operand->view;
  return (irt_launch_arg){replica->data, view->whole ? 0 : replica_offset(replica, &view->box),
                          view->bytes};
}

void launch_args(const struct job *job, irt_launch_arg *args) {
  for (unsigned i = 0; i < job->operands.count; i++)
    args[i] = launch_arg(job, &job->operands.items[i]);
}

static irt_shape shape_of(const struct job *job, unsigned index) {
  const struct operand *operand = &job->operands.items[index];
  const struct box *box = &operand->view->box;
  size_t element = job->is.kernel->desc->params[index].size;
  if (box->rank < 2)
    return (irt_shape){element ? operand->view->bytes / element : box_volume(box), 1, 1};
  unsigned last = box->rank - 1;
  const struct replica *replica = job->operands.items[operand->first].replica;
  irt_shape shape = {.rows = 1, .columns = box_extent(box, last)};
  for (unsigned axis = 0; axis < last; axis++) shape.rows *= box_extent(box, axis);
  shape.pitch =
      max_size(1, replica && shape.rows > 1 ? box_extent(&replica->box, last) : shape.columns);
  return shape;
}

static const irt_shape *find_shapes(const struct job *job, irt_shape *shapes) {
  for (unsigned i = 0; i < job->is.kernel->desc->param_count; i++)
    if (job->operands.items[i].view) shapes[i] = shape_of(job, i);
  return shapes;
}

static irt_status launch(struct outlet outlet, const struct job *job) {
  irt_launch_arg args[IRT_MAX_ARGS];
  launch_args(job, args);
  if (job->runtime->check) TRY(scramble_outputs(outlet, job));
  const struct device *device = job->is.device;
  const struct variant *variant = job_variant(job);
  void *program = variant->program;
  irt_shape shapes[IRT_MAX_ARGS];
  irt_launch launch = {.range = &job->range,
                       .args = args,
                       .threads = job->is.cores,
                       .shapes = variant->traits.takes_shapes ? find_shapes(job, shapes) : NULL,
                       .warmed_up = outlet.warmed_up};
  return outlet.backend ? outlet.backend->launch(outlet.stream, program, &launch)
                        : device->domain->backend->run(program, &launch);
}

static irt_status launch_stretch(struct outlet outlet, const struct job *job) {
  irt_launch_arg buffers[IRT_MAX_ARGS];
  launch_args(job, buffers);
  return stretch_perform(job, buffers, outlet.stream);
}

static irt_status call(const struct job *job) {
  void *data[IRT_MAX_ARGS];
  for (unsigned i = 0; i < job->operands.count; i++) {
    irt_launch_arg arg = launch_arg(job, &job->operands.items[i]);
    data[i] = arg.data ? (char *)arg.data + arg.offset : NULL;
  }
  if (job->runtime->check) TRY(scramble_outputs((struct outlet){0}, job));
  irt_fail(IRT_OK, "a host function failed and gave no reason");
  bool was_inside = enter_host_function();
  irt_status status = job->call.function(job->call.user, data);
  leave_host_function(was_inside);
  return status;
}

static irt_status perform(struct outlet outlet, const struct job *job) {
  switch (job->is.kind) {
  case JOB_KERNEL:
    return launch(outlet, job);
  case JOB_STRETCH:
    return launch_stretch(outlet, job);
  case JOB_COPY:
  case JOB_TRANSFER:
    return copy(outlet, job);
  case JOB_FILL:
    return fill_operand(outlet, &job->operands.items[0], job->operands.items[1].value);
  case JOB_CALL:
  case JOB_CALL_HERE:
    return call(job);
  default:
    return IRT_OK;
  }
}

/* A brief kernel holds up the thread that submitted it, and is seldom timed. The coarse clock costs
 * almost nothing, and cannot miss a run that has become long. */
static irt_status perform_briefly(const struct job *job) {
  long tick = coarse_tick();
  irt_status status = launch((struct outlet){0}, job);
  if (coarse_tick() != tick) POKE(job_model(job)->in_doubt, true);
  return status;
}

static bool was_surprising(const struct job *job) {
  float seconds = job->is.seconds, predicted = job->is.predicted;
  if (job->is.brief) return seconds > 100 * predicted;
  return job->is.kernel && (seconds > 1.5F * predicted || predicted > 1.5F * seconds);
}

irt_status perform_on_host(struct job *job) {
  if (!job->is.timed)
    return job->is.brief && job->is.kernel ? perform_briefly(job)
                                           : perform((struct outlet){0}, job);
  job->is.start = irt_now();
  irt_status status = perform((struct outlet){0}, job);
  job->is.seconds = (float)(irt_now() - job->is.start);
  job->is.teaches |= was_surprising(job);
  return status;
}

irt_status perform_in_stream(struct job *job, const irt_backend *backend, void *stream) {
  bool warmed_up = false;
  irt_status status;
  do status = perform((struct outlet){backend, stream, &warmed_up}, job);
  while (status == IRT_INVALID && job->is.tunes_group &&
         tuner_choose_again(job_variant(job)->tuner, job));
  if (warmed_up)
    job->is.teaches = false; /* or the device would look slow, and not be tried again */
  return status;
}
