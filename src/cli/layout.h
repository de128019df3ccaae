/* From text to a layout, through the library's own constructors. */
#ifndef CLI_LAYOUT_H
#define CLI_LAYOUT_H

#include "cli/parse.h"
#include "tensor/tensor.h"

/* An array of up to two axes is a matrix, whatever its kind. One of more is a tensor, and its
 * distribution is then only that of the plane which is drawn. */
typedef struct layout {
    layout_spec spec;
    plait_mesh *mesh;
    plait_dist stored; /* before the views */
    plait_dist dist;
    plait_boxes *boxes;
    plait_tensor tensor; /* after the views, without storage */
    int drawn_axes[2];
    int64_t entries; /* duplicates count once */
    char *name;      /* in the library's notation */
    int64_t *shares; /* the entries of each rank of the communicator */
} layout;

static inline bool is_tensor(const layout *self)
{
    return self->spec.axis_count > 2;
}

/* Reads one layout, or a source and a target, which may leave out what it has in common with the
 * source. `in_job`, the call is collective over MPI_COMM_WORLD and fails alike on all ranks;
 * otherwise the meshes are offline. `read` starts zeroed. After a failure, spec.mistake says where,
 * if one of the texts is at fault. */
plait_status read_layouts(int count, char *const *texts, bool in_job, layout *read);
void free_layout(layout *self);

/* Applies the layout's views to an array with its stored distribution. */
plait_array layout_view(const layout *self, plait_array stored);

plait_tensor layout_tensor_view(const layout *self, plait_tensor stored);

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

/* ---- For layout.c: in box_layout.c ---- */

/* If the status is a mistake, notes its place. */
plait_status at_place(layout_spec *spec, const char *place, plait_status status);
/* For the kinds from BLOCK on. */
plait_status make_boxes(layout *self);
/* Applies the views to the boxes, and chooses the plane to draw. */
plait_status make_tensor(layout *self);

#endif
