#include "exec/batch.h"

#include "exec/perform.h"

#include <stdlib.h>
#include <string.h>

enum { LONGEST_BATCH = 32, MOST_OPERANDS = 16 };

/* Jobs are held after this many repeats in one burst, so that short bursts are never delayed. */
enum { REPEATS_BEFORE_HOLDING = 64 };

/* A graph takes as long to make as some hundred launches, so one is made only for many more. */
enum { MISSES_BEFORE_RECORDING = 1024 };

/* Longer than submitting a job takes, and shorter than waiting for one. */
static const double QUIET_SECONDS = 2e-6;

/* All that tells one launch from another, with no padding to compare. */
struct fingerprint {
  uint64_t hash;
  const irt_kernel *kernel;
  size_t count;
  uint64_t words[1 + 3 * 3 + 2 * MOST_OPERANDS]; /* the range, and then the arguments */
};

struct batch {
  uint64_t recent[LONGEST_BATCH]; /* a ring of hashes */
  uint64_t seen;                  /* how many have gone into it */
  unsigned period;                /* of the loop that they seem to be in */
  uint64_t repeats;               /* launches that have kept to that period, in this burst */
  unsigned misses;                /* such launches that the graph did not have */

  void *graph; /* sealed once `recorded` reaches `length` */
  unsigned recorded, length, graph_period;
  struct fingerprint launches[LONGEST_BATCH];

  struct job *first_held;
  unsigned held;
  bool has_failed; /* to launch a held job */

  uint64_t seen_by_poll;
  double quiet_since;
};

/* ---- Seeing a loop ---- */

static bool may_be_batched(const struct job *job) {
  if (job->is.kind != JOB_KERNEL || job->operands.count > MOST_OPERANDS || job->runtime->check)
    return false;
  for (unsigned i = 0; i < job->operands.count; i++)
    if (job->operands.items[i].overflows) return false;
  return job_variant(job)->version->form != IRT_FORM_CALLS;
}

static void describe_argument(uint64_t words[2], irt_param_kind kind, irt_launch_arg arg) {
  _Static_assert(IRT_MAX_ELEMENT <= 2 * sizeof *words, "a scalar must fit");
  words[0] = words[1] = 0;
  if (kind == IRT_PARAM_BUFFER) {
    words[0] = (uintptr_t)arg.data;
    words[1] = arg.offset;
  } else if (kind == IRT_PARAM_SCRATCH) {
    words[0] = arg.size;
  } else {
    memcpy(words, arg.data, arg.size);
  }
}

static void take_fingerprint(const struct job *job, struct fingerprint *print) {
  const irt_kernel_desc *desc = job->is.kernel->desc;
  uint64_t *word = print->words;
  *word++ = job->range.dims;
  for (unsigned axis = 0; axis < job->range.dims; axis++) {
    *word++ = job->range.size[axis];
    *word++ = job->range.offset[axis];
    *word++ = job->range.group[axis];
  }
  irt_launch_arg args[MOST_OPERANDS];
  launch_args(job, args);
  for (unsigned i = 0; i < desc->param_count; i++, word += 2)
    describe_argument(word, desc->params[i].kind, args[i]);
  print->kernel = job->is.kernel;
  print->count = (size_t)(word - print->words);
  print->hash = (uintptr_t)print->kernel;
  for (size_t i = 0; i < print->count; i++) print->hash = scramble(print->hash + print->words[i]);
}

static bool is_same_launch(const struct fingerprint *a, const struct fingerprint *b) {
  return a->kernel == b->kernel && a->count == b->count &&
         !memcmp(a->words, b->words, a->count * sizeof *a->words);
}

static uint64_t hash_before(const struct batch *batch, unsigned launches) {
  return batch->recent[(batch->seen - launches) % LONGEST_BATCH];
}

static void observe(struct batch *batch, uint64_t hash) {
  if (batch->period && hash_before(batch, batch->period) == hash) {
    batch->repeats++;
  } else {
    batch->repeats = 0;
    batch->period = 0;
    for (unsigned period = LONGEST_BATCH; period > 0; period--)
      if (hash_before(batch, period) == hash) batch->period = period;
  }
  batch->recent[batch->seen++ % LONGEST_BATCH] = hash;
}

/* Whether the latest launch, which is the graph's first, follows the rest of a turn. */
static bool is_in_step(const struct batch *batch) {
  for (unsigned i = 1; i < batch->graph_period; i++)
    if (hash_before(batch, batch->graph_period + 1 - i) != batch->launches[i].hash) return false;
  return true;
}

/* ---- Making the graph ---- */

static bool is_sealed(const struct batch *batch) {
  return batch->graph && batch->recorded == batch->length;
}

/* The driver lets a graph that is running go on to its end. */
static void drop_graph(struct batch *batch, const irt_backend *backend) {
  if (batch->graph) backend->graph_destroy(batch->graph);
  batch->graph = NULL;
  batch->recorded = 0;
}

static irt_status begin_graph(struct batch *batch, const struct domain *domain) {
  drop_graph(batch, domain->backend);
  batch->graph_period = batch->period;
  batch->length = LONGEST_BATCH - LONGEST_BATCH % batch->period;
  return domain->backend->graph_create(domain->context, &batch->graph);
}

static irt_status extend_graph(struct batch *batch, const struct job *job) {
  const irt_backend *backend = job->is.domain->backend;
  irt_launch_arg args[MOST_OPERANDS];
  launch_args(job, args);
  irt_launch launch = {.range = &job->range, .args = args, .threads = 1};
  uint32_t before = batch->recorded - 1;
  TRY(backend->graph_add(batch->graph, job_variant(job)->program, &launch, &before,
                         batch->recorded > 0));
  take_fingerprint(job, &batch->launches[batch->recorded++]);
  return is_sealed(batch) ? backend->graph_seal(batch->graph) : IRT_OK;
}

/* For a job that was launched by itself. Without a graph, so are those after it. */
static irt_status learn_from(struct batch *batch, const struct job *job) {
  bool in_loop = batch->repeats >= REPEATS_BEFORE_HOLDING;
  bool recording = batch->graph && !is_sealed(batch);
  batch->misses += in_loop && !job->is.timed;
  if (!recording && batch->misses < MISSES_BEFORE_RECORDING) return IRT_OK;
  batch->misses = 0;
  irt_status status = recording ? IRT_OK : begin_graph(batch, job->is.domain);
  if (status == IRT_OK && in_loop) status = extend_graph(batch, job);
  if (status != IRT_OK || !in_loop) drop_graph(batch, job->is.domain->backend);
  return status == IRT_DEVICE_LOST ? status : IRT_OK;
}

void batch_forget(struct stream *stream, const irt_kernel *kernel) {
  struct batch *batch = stream->batch;
  for (unsigned i = 0; batch && i < batch->recorded; i++)
    if (batch->launches[i].kernel == kernel) drop_graph(batch, stream->domain->backend);
}

/* ---- Holding and launching ---- */

bool batch_is_holding(const struct stream *stream) { return stream->batch && stream->batch->held; }

irt_status batch_flush(struct stream *stream) {
  struct batch *batch = stream->batch;
  if (!batch) return IRT_OK;
  const struct domain *domain = stream->domain;
  for (struct job *job = batch->first_held; batch->held > 0; batch->held--, job = job->next)
    if (!batch->has_failed && !domain->lost)
      batch->has_failed = perform_in_stream(job, domain->backend, stream->handle) != IRT_OK;
  return batch->has_failed ? IRT_DEVICE_LOST : IRT_OK;
}

irt_status batch_flush_if_quiet(struct stream *stream) {
  struct batch *batch = stream->batch;
  if (!batch || !batch->repeats) return batch_flush(stream);
  double now = irt_now();
  if (batch->seen_by_poll != batch->seen) batch->quiet_since = now;
  batch->seen_by_poll = batch->seen;
  if (now - batch->quiet_since < QUIET_SECONDS) return IRT_OK;
  batch->repeats = 0;
  return batch_flush(stream);
}

static bool fits_graph(const struct batch *batch, const struct fingerprint *print) {
  return batch->repeats >= REPEATS_BEFORE_HOLDING && is_sealed(batch) &&
         is_same_launch(print, &batch->launches[batch->held]) && (batch->held || is_in_step(batch));
}

static irt_status hold(struct stream *stream) {
  struct batch *batch = stream->batch;
  if (!batch->held++) batch->first_held = stream->last;
  if (batch->held < batch->length) return IRT_OK;
  irt_status status = stream->domain->backend->graph_launch(stream->handle, batch->graph);
  if (status != IRT_OK && status != IRT_DEVICE_LOST) return batch_flush(stream);
  batch->held = batch->misses = 0;
  return status;
}

static irt_status perform_alone(struct stream *stream) {
  TRY(batch_flush(stream));
  return perform_in_stream(stream->last, stream->domain->backend, stream->handle);
}

irt_status batch_perform(struct stream *stream, bool is_short) {
  const struct job *job = stream->last;
  bool eligible = is_short && stream->domain->backend->graph_create && may_be_batched(job);
  if (eligible && !stream->batch) stream->batch = calloc(1, sizeof *stream->batch);
  struct batch *batch = stream->batch;
  if (batch && !eligible) batch->repeats = 0;
  if (!batch || !eligible) return perform_alone(stream);
  struct fingerprint print;
  take_fingerprint(job, &print);
  observe(batch, print.hash);
  if (!job->is.timed && fits_graph(batch, &print)) return hold(stream);
  TRY(perform_alone(stream));
  return learn_from(batch, job);
}
