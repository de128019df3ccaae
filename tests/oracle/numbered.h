/* Plain arrays of doubles for tests with worked figures: entry (i, j) of m rows is i + m * j. */
#ifndef ORACLE_NUMBERED_H
#define ORACLE_NUMBERED_H

#include "support/harness.h"

enum { SENTINEL = -7 };

/* Collective. Row-major, on all ranks. A 0 for rows or cols is chosen. */
plait_mesh *new_mesh(MPI_Comm comm, int rows, int cols);
/* Collective. Row-major, on the ranks from `first` upwards. */
plait_mesh *mesh_from(MPI_Comm comm, int first, int rows, int cols);
/* Square blocks, starting on rank (0, 0). */
plait_dist in_blocks(plait_mesh *mesh, int64_t m, int64_t n, int64_t block);

/* Collective. New arrays, numbered or full of SENTINEL. */
plait_array numbered(plait_dist dist);
plait_array blank(plait_dist dist);
void number_entries(plait_array a);

/* How many of this rank's entries are not their number, and how many equal a value. */
int64_t misnumbered(plait_array a);
int64_t count_of(plait_array a, double value);
int64_t local_size(plait_array a);
/* Checked by the ranks that hold the entry. */
void expect_entry(plait_array a, int64_t row, int64_t col, double value);

/* Frees the arrays whose addresses are listed. */
#define FREE_ARRAYS(...) free_arrays((plait_array *const[]){__VA_ARGS__, NULL})
void free_arrays(plait_array *const *arrays);

#endif
