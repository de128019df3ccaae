/* Random index maps that every rank knows in full, so that it can work out any result alone. */
#ifndef TESTS_MAP_MODEL_H
#define TESTS_MAP_MODEL_H

#include "oracle/layouts.h"

typedef enum {
    ANY_SLOTS,
    FEW_SLOTS,
    SOME_RUNS,
    SOME_STRIDES,
    WITH_GHOSTS,  /* most of a rank's own slots in their places, and then any others */
    SORTED_SLOTS, /* this one and those after it are injective */
    SHUFFLED,     /* this one and those after it are bijective */
    SHUFFLED_RUNS,
    FEW_SWAPS,
    MAP_KINDS
} map_kind;

typedef struct model_map {
    int ranks, me;
    int64_t owned[MOST_MESH_RANKS], count[MOST_MESH_RANKS];
    plait_address *from[MOST_MESH_RANKS];
    /* Of the entries in w, and its length. Only an embedded map has them. */
    int64_t *positions[MOST_MESH_RANKS], length[MOST_MESH_RANKS];
    plait_map *handle;
} model_map;

static inline int64_t position_of(const model_map *map, int rank, int64_t i)
{
    return map->positions[rank] ? map->positions[rank][i] : i;
}

static inline int64_t length_of(const model_map *map, int rank)
{
    return map->positions[rank] ? map->length[rank] : map->count[rank];
}

/* Collective. A rank owns up to `most` slots, or else as many as `owned` lists. Some have none. */
model_map random_map(uint64_t *random, MPI_Comm comm, map_kind kind, int64_t most,
                     const int64_t *owned);
/* Collective. Turns both the model and its handle into a Kronecker product. */
void multiply_map(model_map *map, int64_t outer, int64_t inner);
/* Collective. Each entry keeps only its rank, as for plait_map_create_to_ranks. */
void use_ranks_only(model_map *map, MPI_Comm comm);
/* Collective, and the last change to a map. Most entries with a root on their own rank go there. */
void embed_map(uint64_t *random, model_map *map);
void model_free(model_map *map);

/* Collective. Notes a finding unless the map has these addresses here. */
void expect_addresses(const plait_map *map, int64_t owned, int64_t count,
                      const plait_address *from);

#endif
