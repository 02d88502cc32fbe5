/* One cell of a buffer's `state`: a box whose elements are all current in the same replicas.
 * Everything here needs the buffer's state lock. Private to memory/. */
#ifndef IRT_FRAGMENT_H
#define IRT_FRAGMENT_H

#include "base/array.h"
#include "base/ticket.h"
#include "memory/buffer.h"

struct holder {
  struct replica *replica;
  struct ticket ready; /* the job that is putting the data there */
};

/*   no holders, no poison   the buffer's initial value
 *   holders, no poison      current in each holder, once its ticket has finished
 *   poison                  unreadable until overwritten, whatever the holders have */
struct fragment {
  ARRAY_OF(struct holder) holders;
  struct cause *poison;
  bool written;          /* if not, the initial value can stand in for any holder */
  irt_device_set writer; /* the device that wrote it last, if any did */
};

extern const struct cell_type fragment_type;

struct holder *fragment_holder(struct fragment *fragment, const struct replica *replica);

/* `volume` is the fragment's. fragment_add needs reserved room. */
void fragment_add(struct fragment *fragment, size_t volume, struct holder holder);
void fragment_remove(struct fragment *fragment, size_t volume, struct holder *holder);

/* Leaves `kept` as the only holder, if it is one. The caller has told the others' doubts. */
void fragment_keep_only(struct fragment *fragment, size_t volume, const struct replica *kept);

/* NULL lifts the poison. */
void fragment_set_poison(struct fragment *fragment, size_t volume, struct buffer *buffer,
                         struct cause *cause);

#endif
