#include "exec/command.h"

#include "exec/wait.h"
#include "sched/model.h"

#include <string.h>

/* ---- Operands ---- */

static const char *param_name(const struct job *job, const struct operand *operand) {
  return job->is.kernel ? job->is.kernel->desc->params[operand->first].name : "a view";
}

static irt_status check_overlap(const struct job *job, const struct operand *a,
                                const struct operand *b) {
  if (!a->mode || !b->mode || !((a->mode | b->mode) & IRT_WRITE) ||
      a->view->buffer != b->view->buffer || !box_overlaps(&a->view->box, &b->view->box))
    return IRT_OK;
  return irt_fail(IRT_INVALID, "arguments %d (%s) and %d (%s) partly overlap, and one is written",
                  a->first + 1, param_name(job, a), b->first + 1, param_name(job, b));
}

/* The same view passed twice is one access, with both modes. */
static irt_status reconcile(struct job *job, struct operand *latest) {
  struct operand *operands = job->operands.items;
  for (struct operand *other = operands; other < latest && latest->mode; other++) {
    if (!other->mode || other->view->buffer != latest->view->buffer ||
        !box_equal(&other->view->box, &latest->view->box))
      continue;
    if (other->reduction || latest->reduction)
      return irt_fail(IRT_INVALID, "argument %d is reduced into, and passed twice",
                      other->first + 1);
    other->mode |= latest->mode;
    other->commutes &= latest->commutes;
    latest->mode = 0;
    latest->first = other->first;
  }
  const struct operand *access = &operands[latest->first];
  for (const struct operand *other = operands; other < latest; other++)
    if (other != access) TRY(check_overlap(job, other, access));
  return IRT_OK;
}

static irt_status add_view(struct job *job, irt_dmem *view, irt_mode mode,
                           const irt_reduction *reduction) {
  unsigned index = job->operands.count;
  if (!view) return irt_fail(IRT_INVALID, "argument %u must be a DMEM", index + 1);
  if (view->buffer->store != &job->runtime->store)
    return irt_fail(IRT_INVALID, "argument %u belongs to another runtime", index + 1);
  if ((mode < IRT_READ || mode > IRT_READ_WRITE) && mode != IRT_COMMUTE && !reduction)
    return irt_fail(IRT_INVALID, "argument %u needs a mode", index + 1);
  struct operand *operand = &ARRAY_APPEND(job->operands);
  *operand = (struct operand){.view = view_retain(view),
                              .mode = view->bytes ? mode & IRT_READ_WRITE : 0,
                              .first = (unsigned char)index,
                              .commutes = mode == IRT_COMMUTE,
                              .reduction = reduction};
  job->is.commutes |= operand->commutes;
  for (unsigned i = 0; i < index; i++) {
    const irt_dmem *other = job->operands.items[i].view;
    if (other && other->buffer == view->buffer) return reconcile(job, operand);
  }
  return IRT_OK;
}

irt_status command_add_view(struct job *job, irt_dmem *view, irt_mode mode) {
  return add_view(job, view, mode, NULL);
}

static irt_status add_buffer(struct job *job, const irt_arg *arg) {
  if (arg->mode != IRT_REDUCE) return add_view(job, arg->dmem, arg->mode, NULL);
  const irt_reduction *reduction = arg->value;
  const irt_kernel *combine = reduction ? reduction->combine : NULL;
  if (combine && combine->runtime == job->runtime && combine->desc->param_count == 2 &&
      combine->desc->params[0].kind == IRT_PARAM_BUFFER &&
      combine->desc->params[1].kind == IRT_PARAM_BUFFER)
    return add_view(job, arg->dmem, arg->mode, reduction);
  return irt_fail(IRT_INVALID, "the reduction of argument %u needs a kernel of two buffers",
                  job->operands.count + 1);
}

static irt_status add_scalar(struct job *job, const irt_arg *arg, size_t size) {
  if (arg->dmem || !arg->value || arg->size != size || size > IRT_MAX_ELEMENT)
    return irt_fail(IRT_INVALID, "argument %u must be a scalar of %zu bytes",
                    job->operands.count + 1, min_size(size, IRT_MAX_ELEMENT));
  struct operand *operand = &ARRAY_APPEND(job->operands);
  *operand = (struct operand){.size = size};
  memcpy(operand->value, arg->value, size);
  return IRT_OK;
}

/* Its bytes go past the last operand, where they cost other launches nothing. */
static irt_status add_large_struct(struct job *job, const irt_arg *arg, size_t size,
                                   unsigned *operands_used) {
  unsigned index = job->operands.count;
  if (arg->dmem || !arg->value || arg->size != size)
    return irt_fail(IRT_INVALID, "argument %u must be a struct of %zu bytes", index + 1, size);
  unsigned first = *operands_used;
  *operands_used += (unsigned)((size - 1) / sizeof(struct operand) + 1);
  TRY(ARRAY_RESERVE(job->operands, *operands_used - index));
  ARRAY_APPEND(job->operands) =
      (struct operand){.size = size, .overflows = true, .overflow = first};
  memcpy(&job->operands.items[first], arg->value, size);
  return IRT_OK;
}

static irt_status add_scratch(struct job *job, const irt_arg *arg) {
  if (arg->dmem || arg->value || !arg->size)
    return irt_fail(IRT_INVALID, "argument %u must be a size of scratch memory",
                    job->operands.count + 1);
  ARRAY_APPEND(job->operands) = (struct operand){.size = arg->size};
  return IRT_OK;
}

static irt_status expect_args(const irt_command *command, size_t count) {
  if (command->arg_count == count) return IRT_OK;
  return irt_fail(IRT_INVALID, "%zu arguments were given, and it takes %zu", command->arg_count,
                  count);
}

/* ---- Kernels ---- */

static irt_status set_range(irt_range *range, const irt_range *given, size_t *items) {
  if (given->dims > 3) return irt_fail(IRT_INVALID, "a range has at most 3 dimensions");
  bool grouped = given->dims && given->group[0];
  *range =
      (irt_range){.dims = given->dims, .size = {1, 1, 1}, .group = {grouped, grouped, grouped}};
  *items = 1;
  for (unsigned i = 0; i < given->dims; i++) {
    size_t size = range->size[i] = given->size[i];
    size_t group = range->group[i] = given->group[i];
    range->offset[i] = given->offset[i];
    if (grouped ? !group || size % group : group)
      return irt_fail(IRT_INVALID, "a group of %zu does not divide a range of %zu", group, size);
    if (__builtin_mul_overflow(*items, size, items) || *items > PTRDIFF_MAX ||
        given->offset[i] > SIZE_MAX - size)
      return irt_fail(IRT_INVALID, "the range is too large");
  }
  return IRT_OK;
}

static irt_status add_aligned_buffer(struct job *job, const irt_arg *arg, size_t alignment) {
  TRY(add_buffer(job, arg));
  if (!alignment) return IRT_OK;
  struct operand *operands = job->operands.items;
  struct operand *first = &operands[operands[job->operands.count - 1].first];
  first->alignment = (unsigned char)max_size(first->alignment, alignment);
  return IRT_OK;
}

static void warm_views(const irt_command *command) {
  for (size_t i = 0; i < command->arg_count; i++)
    if (command->args[i].dmem) view_warm(command->args[i].dmem);
}

static irt_status add_kernel_args(struct job *job, const irt_command *command) {
  const irt_kernel_desc *desc = command->kernel->desc;
  TRY(expect_args(command, desc->param_count));
  warm_views(command);
  unsigned operands_used = (unsigned)desc->param_count;
  for (size_t i = 0; i < desc->param_count; i++) {
    const irt_arg *arg = &command->args[i];
    if (desc->params[i].kind == IRT_PARAM_BUFFER)
      TRY(add_aligned_buffer(job, arg, desc->params[i].alignment));
    else if (desc->params[i].kind == IRT_PARAM_SCRATCH)
      TRY(add_scratch(job, arg));
    else if (desc->params[i].size <= IRT_MAX_ELEMENT)
      TRY(add_scalar(job, arg, desc->params[i].size));
    else
      TRY(add_large_struct(job, arg, desc->params[i].size, &operands_used));
  }
  return IRT_OK;
}

/* An empty range touches nothing, and must not count as having overwritten anything. */
static void make_empty(struct job *job) {
  job->is.kind = JOB_EMPTY;
  irt_kernel_release(job->is.kernel);
  job->is.kernel = NULL;
  job->is.tunes_group = false;
  EACH_ACCESS (access, job) access->mode = 0;
}

static irt_status compile_kernel(struct job *job, const irt_command *command) {
  irt_kernel *kernel = command->kernel;
  if (!kernel || kernel->runtime != job->runtime)
    return irt_fail(IRT_INVALID, "a kernel command needs a kernel of this runtime");
  ref_take(&kernel->refs);
  job->is.kernel = kernel;
  job->is.kind = JOB_KERNEL;
  job->is.tunes_group = command->tunes_group && command->range.dims;
  size_t items = 0;
  irt_status status = set_range(&job->range, &command->range, &items);
  if (status == IRT_OK) status = add_kernel_args(job, command);
  if (status != IRT_OK)
    return irt_fail(status, "kernel '%s': %s", kernel->desc->name, irt_last_error());
  if (!items) make_empty(job);
  return IRT_OK;
}

/* ---- The other commands ---- */

static irt_status compile_copy(struct job *job, const irt_command *command) {
  job->is.kind = JOB_COPY;
  TRY(expect_args(command, 2));
  TRY(command_add_view(job, command->args[0].dmem, IRT_WRITE));
  TRY(command_add_view(job, command->args[1].dmem, IRT_READ));
  struct operand *to = &job->operands.items[0];
  struct operand *from = &job->operands.items[1];
  to->on_host = command->kind == IRT_COMMAND_D2H;
  from->on_host = command->kind == IRT_COMMAND_H2D;
  if (to->view->bytes == from->view->bytes) return IRT_OK;
  return irt_fail(IRT_INVALID, "cannot copy %zu bytes to %zu", from->view->bytes, to->view->bytes);
}

static irt_status compile_fill(struct job *job, const irt_command *command) {
  job->is.kind = JOB_FILL;
  TRY(expect_args(command, 2));
  TRY(command_add_view(job, command->args[0].dmem, IRT_WRITE));
  return add_scalar(job, &command->args[1], command->args[0].dmem->buffer->element_size);
}

static irt_status compile_flush(struct job *job, const irt_command *command) {
  job->is.kind = JOB_FLUSH;
  TRY(expect_args(command, 1));
  return command_add_view(job, command->args[0].dmem, IRT_READ);
}

static irt_status compile_call(struct job *job, const irt_command *command) {
  if (!command->function) return irt_fail(IRT_INVALID, "a call command needs a function");
  job->is.kind = command->kind == IRT_COMMAND_CALL ? JOB_CALL : JOB_CALL_HERE;
  job->call.function = command->function;
  job->call.user = command->user;
  for (const irt_arg *arg = command->args; job->operands.count < command->arg_count; arg++)
    TRY(arg->dmem ? add_buffer(job, arg) : add_scalar(job, arg, arg->size));
  return job->is.kind == JOB_CALL ? IRT_OK : inbox_of_this_thread(job->runtime, &job->call.inbox);
}

static irt_status compile_kind(struct job *job, const irt_command *command) {
  switch (command->kind) {
  case IRT_COMMAND_KERNEL:
    return compile_kernel(job, command);
  case IRT_COMMAND_COPY:
  case IRT_COMMAND_H2D:
  case IRT_COMMAND_D2H:
    return compile_copy(job, command);
  case IRT_COMMAND_FILL:
    return compile_fill(job, command);
  case IRT_COMMAND_FLUSH:
    return compile_flush(job, command);
  case IRT_COMMAND_CALL:
  case IRT_COMMAND_CALL_HERE:
    return compile_call(job, command);
  default:
    return irt_fail(IRT_INVALID, "%d is no kind of command", (int)command->kind);
  }
}

irt_status command_compile(struct job *job, const irt_command *command) {
  if (command->arg_count > IRT_MAX_ARGS)
    return irt_fail(IRT_INVALID, "a command has at most %d arguments, not %zu", IRT_MAX_ARGS,
                    command->arg_count);
  TRY(ARRAY_RESERVE(job->operands, (unsigned)command->arg_count));
  TRY(compile_kind(job, command));
  workload_measure(job);
  return IRT_OK;
}

/* ---- Where it can run ---- */

static irt_status narrow_by_memory(const struct job *job, irt_device_set *devices) {
  const struct machine *machine = &job->runtime->machine;
  size_t bytes = 0;
  EACH_ACCESS (access, job)
    if (!access->on_host) bytes += access->view->bytes;
  if (bytes <= machine->least_memory) return IRT_OK;
  const struct device *largest = NULL;
  EACH_DEVICE (index, *devices) {
    const struct device *device = &machine->devices[index];
    if (device_is_host(device) || bytes <= device->node->limit) continue;
    *devices &= ~BIT(index);
    if (!largest || device->node->limit > largest->node->limit) largest = device;
  }
  if (*devices || !largest) return IRT_OK;
  return irt_fail(IRT_NO_MEMORY, "%s%s%s needs %zu bytes of memory at once, and %s has %zu",
                  job->is.kernel ? "kernel '" : "the task",
                  job->is.kernel ? job->is.kernel->desc->name : "", job->is.kernel ? "'" : "",
                  bytes, largest->name, largest->node->limit);
}

irt_status command_narrow(const struct job *job, irt_device_set *devices) {
  const irt_kernel *kernel = job->is.kernel;
  if (kernel && !(*devices &= kernel->devices))
    return irt_fail(IRT_NO_DEVICE, "kernel '%s' has no version for a device that its task may use",
                    kernel->desc->name);
  return narrow_by_memory(job, devices);
}
