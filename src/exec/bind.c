/* Binding a job to memory: replicas for its views, and jobs for the transfers that fill them. */
#include "exec/domain.h"
#include "exec/flow.h"
#include "exec/recovery.h"
#include "memory/borrow.h"
#include "memory/evict.h"
#include "task/order.h"

struct binder {
  struct planner planner;
  struct agenda *agenda;
  struct job *job;
  struct job *recent[2]; /* transfers that may still grow; a trip through the host takes two */
  bool starving;         /* the job waits for every transfer, since they make room for it */
};

static struct binder *binder_of(struct planner *planner) {
  return CONTAINER_OF(planner, struct binder, planner);
}

/* ---- The planner ---- */

static struct domain *domain_for(const irt_runtime *runtime, const struct transfer *transfer) {
  const struct node *node = transfer->to->node;
  if (node_is_host(node) && transfer->from) node = transfer->from->node;
  return node_is_host(node) ? NULL : runtime->machine.devices[node->index].domain;
}

static struct job *grow_recent(struct binder *binder, const struct transfer *transfer) {
  for (size_t i = 0; i < COUNT_OF(binder->recent); i++) {
    struct job *job = binder->recent[i];
    if (job && job->transfer.to == transfer->to && job->transfer.from == transfer->from &&
        box_join(&job->transfer.box, &transfer->box))
      return job;
  }
  return NULL;
}

/* It starts when the agenda is next run, so it can grow until then. */
static struct job *new_transfer(struct binder *binder, const struct transfer *transfer) {
  irt_runtime *runtime = binder->agenda->runtime;
  struct job *job = job_new(&runtime->jobs, JOB_TRANSFER);
  if (!job) return NULL;
  job->transfer = *transfer;
  replica_retain(transfer->to);
  if (transfer->from) replica_retain(transfer->from);
  ref_take(&transfer->to->buffer->refs);
  job->is.item = binder->job->is.item;
  job->is.domain = domain_for(runtime, transfer);
  job->is.stage = STAGE_AWAIT;
  job->is.is_unasked = !binder->job->is.command;
  atomic_fetch_add(&runtime->chores, 1);
  agenda_add(binder->agenda, job);
  binder->recent[1] = binder->recent[0];
  binder->recent[0] = job;
  return job;
}

static irt_status plan_transfer(struct planner *planner, const struct transfer *transfer,
                                struct ticket after, struct ticket *done) {
  struct binder *binder = binder_of(planner);
  struct job *job = grow_recent(binder, transfer);
  if (!job) job = new_transfer(binder, transfer);
  if (!job) return out_of_memory();
  irt_status status = job_follow(job, after, true);
  if (status != IRT_OK) flow_fail(job, status);
  *done = job_ticket(job);
  return status == IRT_OK && binder->starving ? job_follow(binder->job, *done, true) : status;
}

static irt_status plan_follow(struct planner *planner, struct ticket ticket, bool needs_data) {
  planner->is_tentative |= needs_data;
  return job_follow(binder_of(planner)->job, ticket, needs_data);
}

static irt_device_set device_of(const struct job *job) {
  return job_needs_device(job) ? device_as_set(job->is.device) : 0;
}

/* An accelerator may be lost, and a lease that fails must change nothing. */
static bool is_plainly_on_host(const struct job *job) {
  return !job->is.domain && job->is.kind != JOB_LEASE;
}

static struct binder binder_for(struct agenda *agenda, struct job *job) {
  return (struct binder){.planner = {.transfer = plan_transfer,
                                     .follow = plan_follow,
                                     .job = job_ticket(job),
                                     .device = device_of(job),
                                     .ends_first = is_plainly_on_host(job)},
                         .agenda = agenda,
                         .job = job};
}

/* ---- Reserving ---- */

static struct node *node_for(const struct job *job, const struct operand *access) {
  return access->on_host ? &job->runtime->store.host : job->is.device->node;
}

/* Whether the kernel is told how far apart the view's rows are, wherever it is an argument. */
static bool takes_pitch(const struct job *job, const struct operand *access) {
  if (job->is.kind != JOB_KERNEL || access->view->box.rank != 2) return false;
  const uint64_t *pitched = job_variant(job)->traits.pitched;
  for (unsigned i = 0; i < job->operands.count; i++) {
    const struct operand *mention = &job->operands.items[i];
    if (mention->view && mention->first == access->first && !(pitched[i / 64] & BIT(i % 64)))
      return false;
  }
  return true;
}

/* Nothing changes state until all is reserved, so a job's inputs cannot evict each other. */
static irt_status reserve(struct job *job) {
  bool any_pitch = job->is.kind == JOB_FILL || job->is.kind == JOB_FLUSH;
  EACH_ACCESS (access, job) {
    if (access->replica) continue;
    bool in_place = any_pitch || (!access->view->dense && takes_pitch(job, access));
    TRY(coherence_reserve(access->view, node_for(job, access), in_place, access->alignment,
                          &access->replica));
    access->at_home = !access->replica->block;
    if (!access->at_home) POKE(access->replica->last_use, job_number(job));
  }
  return IRT_OK;
}

static void unreserve(struct job *job) {
  EACH_ACCESS (access, job) operand_unbind(access);
}

static size_t unreserved_bytes(const struct job *job) {
  size_t bytes = 0;
  EACH_ACCESS (access, job)
    if (!access->replica && !access->on_host) bytes += access->view->bytes;
  return bytes;
}

/* The loss of the job's own device is not yet the job's failure. */
static void fail_to_bind(struct job *job, irt_status status, struct cause *poison) {
  if (!poison && status == IRT_DEVICE_LOST && job->is.domain) domain_lose(job->is.domain);
  if (is_stranded(job))
    job->is.stage = STAGE_RETREAT;
  else if (poison)
    job_fail(job, poison);
  else
    flow_fail(job, status);
  cause_release(poison);
}

/* ---- Making room ---- */

static irt_status evict_from(struct binder *binder, struct node *node, size_t bytes,
                             bool *dropped_any) {
  unsigned dropped = 0;
  irt_status status = evict(node, bytes, order_next_use, &binder->planner, &dropped);
  if (!node_is_host(node)) TALLY(binder->agenda->runtime->evictions, dropped);
  *dropped_any = dropped > 0;
  return status;
}

/* The driver may refuse while the node's own limit still leaves room. */
static size_t shortfall(const struct job *job, struct node *node) {
  size_t wanted = unreserved_bytes(job);
  size_t room = node->limit - node_used(node);
  return wanted > room ? wanted - room : wanted;
}

/* Leaves the job with all its replicas, or with none. In that case it has edges to the write-backs
 * that will make room, if any could be started. */
static irt_status reserve_by_evicting(struct binder *binder, bool *reserved) {
  struct job *job = binder->job;
  struct node *node = job->is.device->node;
  irt_status status = IRT_NO_MEMORY;
  binder->starving = true;
  for (bool dropped = true; dropped && status == IRT_NO_MEMORY;) {
    TRY(evict_from(binder, node, shortfall(job, node), &dropped));
    if (!dropped && job->edges.count == job->is.first_edge && gate_is_alone(job)) {
      unreserve(job); /* a view may be holding a replica much larger than itself */
      TRY(evict_from(binder, node, shortfall(job, node), &dropped));
    }
    status = reserve(job);
  }
  binder->starving = false;
  *reserved = status == IRT_OK;
  if (!*reserved) unreserve(job);
  return status == IRT_NO_MEMORY ? IRT_OK : status;
}

/* True if the job can go on at once. */
static bool wait_for_room(struct job *job) {
  job->is.stage = STAGE_BIND;
  if (job->edges.count > job->is.first_edge) return await_edges(job, UNTIL_FINISHED);
  if (gate_is_alone(job) && !node_used(job->is.device->node)) {
    /* Whatever held memory a moment ago is gone, so this answer is final. */
    irt_status status = reserve(job);
    if (status != IRT_OK) fail_to_bind(job, status, NULL);
    return true;
  }
  gate_turn_back(job);
  return false;
}

/* Packed views are only a convenience, so no job waits for them to go. */
static irt_status trim_packed_views(struct binder *binder) {
  struct node *host = &binder->agenda->runtime->store.host;
  size_t used = node_used(host);
  bool dropped;
  return used > host->limit ? evict_from(binder, host, used - host->limit, &dropped) : IRT_OK;
}

/* ---- Lending host memory to an accelerator ---- */

static irt_status lend(struct job *job, struct operand *access) {
  struct replica *borrower;
  bool copied;
  TRY(borrow_begin(access->replica, &access->view->box, access->mode & IRT_WRITE,
                   job->is.device->node, &borrower, &copied));
  operand_unbind(access);
  access->replica = borrower;
  access->at_home = false;
  TALLY(job->runtime->copies[H2D], copied);
  TALLY(job->runtime->copied_bytes[H2D], copied ? access->view->bytes : 0);
  return IRT_OK;
}

static irt_status lend_all(struct job *job) {
  TRY(bind_claim(job));
  EACH_ACCESS (access, job) TRY(lend(job, access));
  return IRT_OK;
}

/* ---- Binding ---- */

/* Comes back to this stage when all that the job follows has finished. */
static bool await_data(struct job *job) {
  job->is.has_fetched = true;
  job->is.stage = STAGE_BIND;
  job->is.first_edge = 0;
  return await_edges(job, UNTIL_FINISHED);
}

static irt_status access_all(struct binder *binder) {
  bool packed = false;
  EACH_ACCESS (access, binder->job) {
    binder->recent[0] = binder->recent[1] = NULL;
    TRY(coherence_access(access->replica, &access->view->box, access->mode, &binder->planner));
    packed |= access->replica->block && node_is_host(access->replica->node);
  }
  binder->job->is.must_claim = binder->planner.owes_write;
  return packed ? trim_packed_views(binder) : IRT_OK;
}

irt_status bind_claim(struct job *job) {
  struct binder binder = binder_for(NULL, job);
  job->is.must_claim = false;
  job->is.has_claimed = true;
  EACH_ACCESS (access, job)
    if (access->mode & IRT_WRITE)
      TRY(coherence_access(access->replica, &access->view->box, IRT_WRITE, &binder.planner));
  return IRT_OK;
}

static irt_status salvage(struct binder *binder) {
  struct buffer *buffer = binder->job->operands.items[0].view->buffer;
  return buffer->borrowed ? coherence_salvage(buffer, &binder->planner) : IRT_OK;
}

static irt_status bind_views(struct binder *binder, bool *reserved) {
  struct job *job = binder->job;
  if (job->is.has_fetched) return lend_all(job);
  irt_status status = reserve(job);
  if (status == IRT_NO_MEMORY && job->is.domain) {
    job->is.first_edge = job->edges.count;
    status = reserve_by_evicting(binder, reserved);
  }
  return status == IRT_OK && *reserved ? access_all(binder) : status;
}

static bool bind_to_resting_homes(struct job *job) {
  irt_device_set device = device_of(job);
  EACH_ACCESS (access, job) {
    if (access->replica) return false; /* it is bound again, after a device was lost */
    access->replica = coherence_resting_home(access->view, access->mode, access->alignment, device);
    if (!access->replica) return false;
    access->at_home = true;
  }
  return true;
}

bool bind_memory(struct agenda *agenda, struct job *job) {
  if (is_plainly_on_host(job) && job->is.kind != JOB_FREE && bind_to_resting_homes(job))
    return true;
  struct binder binder = binder_for(agenda, job);
  binder.planner.is_tentative = !is_plainly_on_host(job);
  bool reserved = true;
  irt_status status = job->is.kind == JOB_FREE ? salvage(&binder) : bind_views(&binder, &reserved);
  if (binder.planner.poison || status != IRT_OK) {
    fail_to_bind(job, status, binder.planner.poison);
  } else if (!reserved) {
    return wait_for_room(job);
  } else if (job->is.admitted) {
    gate_admit_next(agenda, job->is.domain);
    if (node_borrows(job->is.device->node) && !job->is.has_fetched) return await_data(job);
  }
  return true;
}
