#include "memory/borrow.h"

#include <stdlib.h>
#include <string.h>

/* A writer never finds another borrower in its way: those belong to jobs that it has waited for. */

static char *first_byte(const struct replica *host, const struct box *box) {
  return (char *)host->data + replica_offset(host, box);
}

/* The caller keeps its reference to `host`. */
static irt_status create(struct replica *host, const struct box *box, bool writes,
                         struct node *device, struct replica **created) {
  struct replica *borrower = replica_new(device, host->buffer, box, host->element_size);
  if (!borrower) return out_of_memory();
  irt_status status = device->backend->borrow(device->context, first_byte(host, box),
                                              replica_bytes(borrower), writes, &borrower->data);
  if (status != IRT_OK) {
    free(borrower);
    return status;
  }
  borrower->lender = replica_retain(host);
  list_append(&host->buffer->borrowers, &borrower->link);
  *created = borrower;
  return IRT_OK;
}

static struct replica *find_overlap(const struct replica *host, const struct box *box) {
  LIST_EACH (link, &host->buffer->borrowers) {
    struct replica *other = CONTAINER_OF(link, struct replica, link);
    if (other->lender == host && box_overlaps(&other->box, box)) return other;
  }
  return NULL;
}

/* Leaves `borrower` NULL if another is in the way. */
static irt_status borrow_in_place(struct replica *host, const struct box *box, bool writes,
                                  struct node *device, struct replica **borrower) {
  irt_status status = IRT_OK;
  *borrower = NULL;
  lock_take(&host->buffer->state_lock);
  struct replica *other = writes ? NULL : find_overlap(host, box);
  if (!other)
    status = create(host, box, writes, device, borrower);
  else if (other->node->context == device->context && box_equal(&other->box, box) &&
           ref_take_if_alive(&other->refs))
    *borrower = other;
  lock_drop(&host->buffer->state_lock);
  return status;
}

/* The copy is no part of the buffer's state, so it is a small home of its own. */
static irt_status borrow_copy(const struct replica *host, const struct box *box,
                              struct node *device, struct replica **borrower) {
  struct replica *copy;
  TRY(replica_create_home(host->node, host->buffer, box, host->element_size, NULL, &copy));
  memcpy(copy->data, first_byte(host, box), replica_bytes(copy));
  irt_status status = borrow_in_place(copy, box, false, device, borrower);
  replica_release(copy);
  return status;
}

irt_status borrow_begin(struct replica *host, const struct box *box, bool writes,
                        struct node *device, struct replica **borrower, bool *copied) {
  TRY(borrow_in_place(host, box, writes, device, borrower));
  *copied = !*borrower;
  return *copied ? borrow_copy(host, box, device, borrower) : IRT_OK;
}

void borrow_end(struct replica *borrower) {
  borrower->node->backend->release(borrower->node->context, borrower->data);
  lock_take(&borrower->buffer->state_lock);
  list_remove(&borrower->link);
  lock_drop(&borrower->buffer->state_lock);
  replica_release(borrower->lender);
}
