/* A job is the engine's unit of work. Each command of a task is one, and so are transfers, leases
 * and the joins that keep the number of edges down. */
#ifndef IRT_JOB_H
#define IRT_JOB_H

#include "base/array.h"
#include "base/heap.h"
#include "base/ticket.h"
#include "base/warm.h"
#include "memory/coherence.h"
#include "task/kernel.h"

#include <pthread.h>
#include <stdalign.h>

struct device;
struct domain;
struct graph_task;
struct irt_graph;
struct stream;
struct stretch;

enum job_kind {
  JOB_EMPTY,
  JOB_KERNEL,
  JOB_COPY,
  JOB_FILL,
  JOB_FLUSH,
  JOB_CALL,
  JOB_CALL_HERE,
  JOB_LEASE,
  JOB_FREE,
  JOB_TRANSFER,
  JOB_STRETCH, /* many kernels of a graph */
  JOB_MESSAGE  /* sends the view that it reads to another process, or receives what it writes */
};

/* What a job does next; exec/flow.c has the steps. */
enum job_stage {
  STAGE_ORDER,
  STAGE_TAKE_TURN,
  STAGE_PLACE,
  STAGE_PREPARE,
  STAGE_ADMIT,
  STAGE_BIND,
  STAGE_AWAIT,
  STAGE_START,
  STAGE_ABANDON,
  STAGE_FAIL,
  STAGE_RETREAT, /* after a device was lost; see exec/recovery.h */
  STAGE_RETRY
};

/* Where an enqueued job stands on an accelerator. */
struct spot {
  struct stream *stream;
  uint64_t position;
  const struct device *device; /* NULL for a transfer */
  uint64_t due;                /* see struct device */
};

/* Lives in the later job. While that waits, the edge is in a list of the earlier one. */
struct edge {
  struct ticket earlier;
  struct job *later;
  struct edge *next;
  bool carries_failure; /* and so holds a reference to the earlier job */
  struct spot spot;     /* the earlier job's, once it is enqueued */
};

/* One argument. Only the first mention of a view that is not empty has a mode. */
struct operand {
  irt_dmem *view;
  struct replica *replica;
  unsigned char mode;
  unsigned char first;     /* the index of that mention */
  unsigned char alignment; /* that the kernel needs of the view, or 0 */
  bool commutes;           /* its mode is then IRT_READ_WRITE */
  bool on_host;            /* wherever the job runs */
  bool at_home;            /* so it holds no reference to the replica */
  bool overflows;          /* a struct that is too large for `value` */
  size_t size;
  union {
    alignas(IRT_MAX_ELEMENT) unsigned char value[IRT_MAX_ELEMENT];
    uint64_t word;
    size_t overflow; /* of a larger struct: the index of the spare operands that hold its bytes */
    const irt_reduction *reduction; /* of a view, only while it is being submitted */
  };
};

static inline void operand_unbind(struct operand *operand) {
  if (!operand->at_home) replica_release(operand->replica);
  operand->replica = NULL;
}

/* What a kernel's time is taken to depend on. */
struct workload {
  uint64_t key; /* equal for launches of about one size */
  float items, bytes;
};

/* Which message between two processes a job is one end of. */
struct address {
  unsigned peer;
  uint64_t serial;     /* counts those that go the same way */
  uint64_t step, hash; /* where in the program it was submitted; see cluster/agreement.h */
};

struct job_shard;

/* One thread at a time carries a job through its stages, and owns every plain field meanwhile.
 * Jobs are recycled and never freed, so an old ticket may still read `slot` and take `lock`.
 *
 * `lock` is a leaf. It guards the flags and lists beside it, and the moving on of the slot.
 *
 * `verdict` goes from NULL to `job_started` or a cause, and from `job_started` to a cause. */
struct job {
  struct slot slot;
  struct lock lock;
  bool enqueued;
  bool wanted;                       /* a job waits for its end, so its domain is hurried */
  bool awaited;                      /* a thread sleeps until its end */
  _Atomic(struct edge *) on_enqueue; /* the job's own thread may peek at it */
  struct edge *on_finish;

  atomic_uint refs; /* one until it finishes, and one for each handle and failure-carrying edge */
  atomic_uint blockers;
  _Atomic(struct cause *) verdict;
  _Atomic(struct device *) chosen; /* of a task's head: where its commands run */
  _Atomic uint64_t visit;          /* of the latest search for a deadlock */

  struct job_fields {
    enum job_kind kind;
    enum job_stage stage;
    struct heap_item item; /* its sequence is the task's number */

    /* The host's pool reads these under its lock, so they share a cache line with `item`. */
    float predicted;
    unsigned weight;  /* cores that it would like, which count in its device's load */
    unsigned cores;   /* that it leased on the host */
    bool brief;       /* a kernel that is run by whichever thread finds it ready */
    bool small;       /* see prediction_is_small */
    bool may_be_long; /* too long for a waiter that can be interrupted to run */

    struct job *head; /* the task's first job; the others hold references to it */
    struct job *lead; /* of a head, or a job that moves: what the policy is shown */
    irt_device_set offered;
    irt_policy *policy; /* of a head */
    irt_kernel *kernel;
    const char *name; /* of a head, in `text` after its metadata */
    size_t held_bytes;
    unsigned meta_size;
    unsigned command; /* counts its task's from 1; 0 if it is none */
    irt_command_kind command_kind;
    struct workload workload;

    struct device *device; /* NULL for a transfer */
    struct domain *domain; /* NULL on the host */
    struct spot spot;
    double start; /* this and `seconds` are known only if `timed` */
    float seconds;
    unsigned first_edge;           /* of those that the next wait is for */
    bool is_task;                  /* the last job of a task, which stands for it */
    bool admitted;                 /* counted in its domain's look-ahead */
    bool unpinned;                 /* a copy to or from host memory that is not pinned */
    bool launched;                 /* all of it is in a stream */
    bool has_fetched;              /* of a kernel that borrows host memory */
    bool must_claim, has_claimed;  /* the writes that binding left unrecorded */
    bool misses_input;             /* a transfer for it went down with a device */
    bool commutes;                 /* on any of its accesses */
    bool tunes_group, tries_group; /* the second if its time goes to the tuner */
    bool timed;
    bool teaches;    /* its time goes to a model */
    bool is_unasked; /* a transfer that no task caused */
    bool is_shared;  /* of a head: other processes count on it, so it cannot be cancelled */
    bool is_errand;  /* of a head: it serves distributed data, and is none of the user's tasks */
    bool reports;    /* of a head: its policy's `done` is told `task_seconds` */
    float task_seconds;

    /* In a run of a graph. */
    struct {
      struct irt_graph *graph; /* held by a stretch, and by the job that closes the run */
      struct job *closing;     /* which fails if this does */
      struct graph_task *task;
    } replay;
  } is;

  ARRAY_OF(struct operand) operands;
  ARRAY_OF(struct edge) edges;
  ARRAY_OF(char) text;
  ARRAY_OF(uint64_t) lineage; /* for a trace: the tasks that it follows, finished or not */

  /* While it is in a stream, under the domain's lock. */
  struct job *next, *next_marked;
  void *start_event, *end_event;

  irt_runtime *runtime;
  struct job_shard *shard;
  pthread_t maker; /* of its present life */
  uint64_t lives;

  union {
    irt_range range;
    struct transfer transfer;
    struct address address;
    struct {
      irt_host_function *function;
      void *user;
      struct inbox *inbox;
    } call;
    struct {
      struct link link;
      pthread_t holder;
    } lease;
    struct {
      struct stretch *which;
      size_t variable_count; /* in `text` */
    } stretch;
  };
  struct job *next_made;
};

enum { JOB_SHARDS = 8 };

/* Threads draw on different shards, and a job returns to the one that made it. */
struct job_pool {
  struct job_shard {
    alignas(CACHE_LINE) struct lock lock;
    struct job *idle, *made;
    alignas(CACHE_LINE) _Atomic(struct job *) returned; /* by other threads, which need no lock */
  } shards[JOB_SHARDS];
  irt_runtime *runtime;
};

/* NULL if memory is short. The job has one reference. */
struct job *job_new(struct job_pool *pool, enum job_kind kind);
void job_release(struct job *job);
void job_pool_destroy(struct job_pool *pool);

/* For a job that this thread is about to work on. */
static inline void job_warm(const struct job *job) {
  warm_bytes_to_write(job, offsetof(struct job, range) + sizeof job->range);
}

static inline struct job *job_retain(struct job *job) {
  ref_take(&job->refs);
  return job;
}

static inline struct job *job_of_item(struct heap_item *item) {
  return item ? CONTAINER_OF(item, struct job, is.item) : NULL;
}

static inline struct job *job_of_ticket(struct ticket ticket) { return (struct job *)ticket.slot; }

/* Only while the job is unfinished. */
static inline struct ticket job_ticket(struct job *job) {
  return (struct ticket){&job->slot, PEEK(job->slot.generation)};
}

/* The generation of a task's last job is the task's number. Any other job's has this bit. */
#define NOT_A_TASK BIT(63)

static inline void job_set_generation(struct job *job, uint64_t generation) {
  atomic_store_explicit(&job->slot.generation, generation, memory_order_release);
}

static inline uint64_t job_number(const struct job *job) { return job->is.item.sequence; }

static inline void *job_scalar(const struct job *job, struct operand *scalar) {
  if (scalar->overflows) return &job->operands.items[scalar->overflow];
  return scalar->value;
}

/* The other kinds run on the host, wherever their task was placed. */
static inline bool job_needs_device(const struct job *job) {
  enum job_kind kind = job->is.kind;
  return kind == JOB_KERNEL || kind == JOB_COPY || kind == JOB_FILL || kind == JOB_STRETCH;
}

/* The operands that touch data. */
// NOLINTBEGIN(bugprone-macro-parentheses): `access` is declared here
#define EACH_ACCESS(access, job)                                                                   \
  for (struct operand *access = (job)->operands.items,                                             \
                      *access##_end = access ? access + (job)->operands.count : NULL;              \
       access != access##_end; access++)                                                           \
    if (access->mode)
// NOLINTEND(bugprone-macro-parentheses)

/* ---- Edges ---- */

irt_status job_follow_pending(struct job *job, struct ticket earlier, bool carries_failure);

/* Only while none of the job's edges is in a list, since they may move. */
static inline irt_status job_follow(struct job *job, struct ticket earlier, bool carries_failure) {
  return ticket_pending(earlier) ? job_follow_pending(job, earlier, carries_failure) : IRT_OK;
}

/* The same for a job that the caller holds, which may have failed already. */
irt_status job_depend(struct job *job, struct ticket earlier);

irt_status job_note_lineage(struct job *job, struct ticket earlier);

void job_drop_edges(struct job *job);

/* Drops those that later stages have no use for, once all lead to enqueued or finished jobs. */
void job_prune_edges(struct job *job);

/* ---- Outcome ---- */

extern const struct cause job_started;

/* NULL unless it has failed or was cancelled. */
static inline struct cause *job_cause(const struct job *job) {
  struct cause *verdict = atomic_load_explicit(&job->verdict, memory_order_acquire);
  return verdict == &job_started ? NULL : verdict;
}

/* Of these two, only the first to be called succeeds. */
bool job_try_start(struct job *job);
bool job_try_cancel(struct job *job, struct cause *cause);

/* The first cause stays. */
void job_fail(struct job *job, struct cause *cause);

/* Fails the job if an edge carries a failure to it, and says whether it has a cause now. It
 * only sets `misses_input` for a transfer that was lost, since the data may be elsewhere too. */
bool job_inherit_failure(struct job *job);

#endif
