/* Random tensors, and an account of them that owes nothing to the library: who holds what, where
 * each entry lies, and what every byte of the local memory should be. */
#ifndef TENSOR_MODEL_H
#define TENSOR_MODEL_H

#include "oracle/numbers.h"

enum { AXES = 6, MOST_RANKS = 8 };

/* From the number of axes on, counts are 1. */
typedef struct block {
    int64_t first[AXES], count[AXES];
} block;

typedef struct wish {
    int axes;
    int64_t lengths[AXES];
    int64_t ghosts[AXES];
    plait_type type;
    bool small_values; /* whole numbers, whose sums are exact and which fit every type */
} wish;

/* All is in the axes and indices of the view. */
typedef struct model {
    wish shape;
    block held[MOST_RANKS]; /* by rank of the communicator */
    block own;
    int64_t strides[AXES];
    int64_t start; /* the element of `memory` at own.first */
    unsigned char *memory, *expected;
    int64_t bytes;
    uint64_t salt; /* of its values */

    plait_mesh *mesh;
    plait_boxes *boxes;
    plait_tensor whole, view;
    bool from_malloc;
} model;

/* About so many entries. */
wish random_wish(uint64_t *state, int64_t entries);
plait_type random_type(uint64_t *state);

/* Collective. `layout` seeds the mesh, the boxes and the view; `storage` the strides and the
 * values. The own box gets its values, and the rest of the memory noise. */
model model_create(MPI_Comm comm, wish shape, uint64_t layout, uint64_t storage);
void model_free(model *self);

bool is_empty(const block *self);
bool block_has(const block *self, const int64_t *index);
/* for (bool more = block_start(b, index); more; more = block_step(b, index)) */
bool block_start(const block *self, int64_t *index);
bool block_step(const block *self, int64_t *index);

/* The byte of `memory` and `expected` at which an entry or a ghost lies. */
int64_t model_place(const model *self, const int64_t *index);
/* Writes the first value of an entry. Other variants are for a rank's ghosts. */
void model_value(const model *self, const int64_t *index, int variant, void *entry);
void expect_memory(const model *self);

#endif
