/* Turns "this box, from that replica to this one" into the fewest rectangular copies. */
#ifndef IRT_COPY_H
#define IRT_COPY_H

#include "memory/replica.h"

typedef irt_status copy_function(void *user, const irt_copy *copy);

irt_status copy_pieces(const struct replica *to, const struct replica *from, const struct box *box,
                       copy_function *function, void *user);

/* The copy between two boxes of equal bytes, each dense in its replica. */
irt_copy copy_dense(const struct replica *to, const struct box *to_box, const struct replica *from,
                    const struct box *from_box);

/* Both work within host memory, on the calling thread. */
irt_status copy_on_host(void *unused, const irt_copy *copy);
void fill_on_host(const struct replica *replica, const struct box *box, const void *pattern);

#endif
