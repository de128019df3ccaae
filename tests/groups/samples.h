/* Random meshes, layouts and views of every kind, for the tests of groups and assembly. */
#ifndef TESTS_SAMPLES_H
#define TESTS_SAMPLES_H

#include "support/harness.h"

enum { MOST_SAMPLE_RANKS = 64 };

typedef struct arrangement {
    int rows, cols;
    plait_order order;
    int ranks[MOST_SAMPLE_RANKS];
} arrangement;

/* Some of the ranks 0 .. size - 1, and often all, in any order. */
arrangement sample_arrangement(uint64_t *seed, int size);

/* Regular, irregular or tiled; with owners or duplicates. */
plait_dist sample_layout(uint64_t *seed, plait_mesh *mesh, int64_t rows, int64_t cols);

/* Collective. A zeroed array, and a rows x cols view of it: a window, perhaps transposed, and for
 * one column perhaps a diagonal. */
typedef struct sample {
    plait_array whole, view;
} sample;

sample sample_array(uint64_t *seed, plait_mesh *mesh, plait_type type, int64_t rows, int64_t cols);

/* Entry (i, j) of these arrays of doubles is i + rows * j. */
void fill_with_indices(plait_array a);
void expect_indices(plait_array a);

#endif
