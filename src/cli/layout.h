/* From text to a layout, through the library's own constructors. */
#ifndef CLI_LAYOUT_H
#define CLI_LAYOUT_H

#include "cli/parse.h"
#include "dist/array.h"

typedef struct layout {
    layout_spec spec;
    plait_mesh *mesh;
    plait_dist stored; /* before the views */
    plait_dist dist;
    char *name;      /* in the library's notation */
    int64_t *shares; /* the entries of each rank of the communicator */
} layout;

/* Reads one layout, or a source and a target, which may leave out what it has in common with the
 * source. `in_job`, the call is collective over MPI_COMM_WORLD and fails alike on all ranks;
 * otherwise the meshes are sketches. `read` starts zeroed. After a failure, spec.slip says where,
 * if one of the texts is at fault. */
plait_status read_layouts(int count, char *const *texts, bool in_job, layout *read);
void free_layout(layout *self);

/* Applies the layout's views to an array with its stored distribution. */
plait_array layout_view(const layout *self, plait_array stored);

/* Who holds an entry. PLAIT_ALL stands only for more than one rank. */
coords layout_holders(const layout *self, int64_t row, int64_t col);
/* The cells that a rank looks through to find its own: many for tiles and diagonals. */
int64_t layout_cells(const layout *self);

typedef struct balance {
    int64_t smallest, largest;
    double mean;
    int fullest_rank, empty_ranks;
} balance;

/* Over the ranks of the mesh. */
balance layout_balance(const layout *self);

#endif
