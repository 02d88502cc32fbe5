#include "cluster/staging.h"

#include "cluster/local.h"

/* Whoever reads one element will read its neighbours. */
enum { NEIGHBOURHOOD_BYTES = 64 << 10 };

uint64_t digest_shape(uint64_t hash, const irt_dmem *view) {
  hash = digest(hash, view->buffer->element_size);
  for (unsigned axis = 0; axis < view->box.rank; axis++)
    hash = digest(hash, box_extent(&view->box, axis));
  return hash;
}

/* Ordinary buffers have no name that ranks share. */
uint64_t digest_use(uint64_t hash, const irt_dmem *view, irt_mode mode) {
  const struct distribution *distribution = distribution_of(view);
  hash = digest(hash, mode);
  if (!distribution) return mode & IRT_WRITE ? digest_shape(hash, view) : hash;
  hash = digest(hash, distribution->name);
  for (unsigned axis = 0; axis < view->box.rank; axis++)
    hash = digest(hash + view->box.axis[axis].start, view->box.axis[axis].end);
  return hash;
}

/* ---- What this rank has of a tile ---- */

static struct regions *held_here(const struct cluster *cluster, const struct tile_cursor *cursor) {
  return parcels_held_by(&cursor->tile->holdings, cluster->rank);
}

static irt_status copy_from_tile(struct cluster *cluster, const struct tile_cursor *cursor,
                                 const struct piece *to) {
  irt_dmem *from = NULL;
  if (cursor->tile->owner == cluster->rank) {
    TRY(tile_view(cursor, &cursor->part, &from));
    return local_copy_to_piece(cluster, to, &cursor->part, from);
  }
  struct region_cursor cells;
  struct parcel **cell;
  EACH_CELL (cell, cells, held_here(cluster, cursor), &cursor->part) {
    struct box part;
    cursor_part(&cells, &part);
    TRY(piece_view(&(*cell)->piece, &part, &from));
    TRY(local_copy_to_piece(cluster, to, &part, from));
  }
  return IRT_OK;
}

/* ---- Fetching ---- */

struct request {
  struct demand demand;
  struct cluster *cluster;
  const struct tile_cursor *cursor;
};

/* Only the rank that it is for gives a parcel memory. */
static irt_status stock(const struct request *request, struct parcel *parcel) {
  const struct tile_cursor *cursor = request->cursor;
  struct cluster *cluster = request->cluster;
  TRY(ARRAY_RESERVE(cluster->stocked, 1));
  ARRAY_APPEND(cluster->stocked) = request->demand.shelf;
  if (request->demand.rank != cluster->rank) return IRT_OK;
  cluster->staged_bytes += parcel->bytes;
  return piece_create(cursor->distribution->array, &parcel->piece.box, cursor->index,
                      &parcel->piece.data);
}

static irt_status repack(struct demand *demand, struct parcel *parcel) {
  const struct request *request = CONTAINER_OF(demand, struct request, demand);
  TRY(stock(request, parcel));
  if (demand->rank != request->cluster->rank) return IRT_OK;
  return copy_from_tile(request->cluster, request->cursor, &parcel->piece);
}

static irt_status ship(struct demand *demand, struct parcel *parcel) {
  const struct request *request = CONTAINER_OF(demand, struct request, demand);
  const struct tile_cursor *cursor = request->cursor;
  struct cluster *cluster = request->cluster;
  struct piece *piece = &parcel->piece;
  TRY(stock(request, parcel));
  if (cursor->tile->owner == cluster->rank) {
    irt_dmem *view = NULL;
    TRY(tile_view(cursor, &piece->box, &view));
    return local_send(cluster, view, demand->rank);
  }
  if (demand->rank != cluster->rank) return IRT_OK;
  return local_receive(cluster, view_retain(piece->data), cursor->tile->owner);
}

static struct request request_for(struct cluster *cluster, const struct tile_cursor *cursor,
                                  unsigned rank) {
  return (struct request){.demand = {.holdings = &cursor->tile->holdings,
                                     .tile = &cursor->whole,
                                     .element_size = cursor->distribution->array->element_size,
                                     .rank = rank,
                                     .shelf = &cluster->shelves[rank],
                                     .ship = ship,
                                     .repack = repack},
                          .cluster = cluster,
                          .cursor = cursor};
}

static irt_status supply(struct cluster *cluster, const struct tile_cursor *cursor, unsigned rank) {
  if (rank == cursor->tile->owner) return IRT_OK;
  struct request request = request_for(cluster, cursor, rank);
  return parcels_supply(&request.demand, &cursor->part);
}

static irt_status fetch(struct cluster *cluster, const irt_dmem *view, int user) {
  struct tile_cursor cursor;
  EACH_TILE (cursor, view->buffer->distribution, &view->box) {
    if (user != EVERY_RANK) TRY(supply(cluster, &cursor, (unsigned)user));
    for (unsigned rank = 0; user == EVERY_RANK && rank < cluster->size; rank++)
      TRY(supply(cluster, &cursor, rank));
  }
  return IRT_OK;
}

/* ---- What stands for a view on this rank ---- */

/* Leaves `view` alone unless one tile holds the whole box, or for reading one parcel. */
static irt_status find_in_place(const struct cluster *cluster, const struct tile_cursor *cursor,
                                irt_mode mode, irt_dmem **view) {
  const struct box *box = cursor->box;
  if (!box_equal(&cursor->part, box)) return IRT_OK;
  if (cursor->tile->owner == cluster->rank) return tile_view(cursor, box, view);
  if (mode != IRT_READ) return IRT_OK;
  struct region_cursor cells;
  struct parcel *parcel = *(struct parcel **)regions_first(held_here(cluster, cursor), box, &cells);
  return regions_next(&cells) ? IRT_OK : piece_view(&parcel->piece, box, view);
}

static irt_status put_together(struct cluster *cluster, struct use *use) {
  const irt_dmem *view = use->view;
  struct tile_cursor cursor;
  cluster->staged_bytes += view->bytes;
  TRY(piece_create(view->buffer, &view->box, view->tile, &use->local));
  if (!(use->mode & IRT_READ)) return IRT_OK;
  struct piece whole = {use->local, view->box};
  EACH_TILE (cursor, view->buffer->distribution, &view->box)
    TRY(copy_from_tile(cluster, &cursor, &whole));
  return IRT_OK;
}

irt_status stage_in(struct cluster *cluster, struct use *use, int user) {
  struct tile_cursor cursor;
  if (use->mode & IRT_READ) TRY(fetch(cluster, use->view, user));
  if (!runs_here(cluster, user)) return IRT_OK;
  tiles_first(&cursor, use->view->buffer->distribution, &use->view->box);
  TRY(find_in_place(cluster, &cursor, use->mode, &use->local));
  use->is_in_place = use->local != NULL;
  return use->is_in_place ? IRT_OK : put_together(cluster, use);
}

irt_status stage_element(struct cluster *cluster, struct distribution *distribution,
                         const struct box *element, irt_dmem **view) {
  struct tile_cursor cursor;
  size_t volume = NEIGHBOURHOOD_BYTES / distribution->array->element_size;
  tiles_first(&cursor, distribution, element);
  for (unsigned rank = 0; rank < cluster->size; rank++) {
    struct request request = request_for(cluster, &cursor, rank);
    if (rank != cursor.tile->owner) TRY(parcels_supply_around(&request.demand, element, volume));
  }
  return find_in_place(cluster, &cursor, IRT_READ, view);
}

/* ---- Writing back ---- */

static irt_status return_part(struct cluster *cluster, const struct tile_cursor *cursor,
                              const struct use *use, int user) {
  unsigned owner = cursor->tile->owner;
  unsigned writer = user == EVERY_RANK ? owner : (unsigned)user;
  irt_dmem *view = NULL;
  if (writer != cluster->rank) {
    if (owner != cluster->rank) return IRT_OK;
    TRY(tile_view(cursor, &cursor->part, &view));
    return local_receive(cluster, view, writer);
  }
  if (use->is_in_place) return IRT_OK;
  struct piece written = {use->local, use->view->box};
  if (owner == writer) return local_copy_to_tile(cluster, cursor, &written);
  TRY(piece_view(&written, &cursor->part, &view));
  return local_send(cluster, view, owner);
}

irt_status stage_out(struct cluster *cluster, struct use *use, int user) {
  struct tile_cursor cursor;
  if (use->mode & IRT_WRITE) {
    EACH_TILE (cursor, use->view->buffer->distribution, &use->view->box) {
      TRY(parcels_outdate(&cursor.tile->holdings, &cursor.whole, &cursor.part));
      TRY(return_part(cluster, &cursor, use, user));
    }
  }
  irt_dmem_release(use->local);
  return IRT_OK;
}
