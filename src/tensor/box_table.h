/* The boxes that the ranks of a mesh have named, with a tree that finds those in a region. */
#ifndef PLAIT_BOX_TABLE_H
#define PLAIT_BOX_TABLE_H

#include "mesh/mesh.h"
#include "tensor/box.h"

/* No rank's box has more entries, or is longer along an axis. */
typedef struct box_bound {
    int64_t entries, extent[MOST_AXES];
} box_bound;

typedef struct box_table {
    interned kept;
    const box *boxes; /* by index among the mesh's members */
    box_bound largest;

    /* Node 1 stands for all of `filled`, and nodes 2n and 2n + 1 for the halves of node n. */
    box *hulls;
    int *filled; /* the indices of the boxes that are not empty */
    int filled_count;
} box_table;

/* Finds or makes the mesh's table of these boxes, with one more claim. NULL without memory. */
box_table *plait_box_table_intern(plait_mesh *mesh, const box *boxes);

/* Visits the boxes that meet `within`, always in the same order. Returns false if stopped. */
bool plait_box_table_visit(const box_table *self, const box *within, box_visitor *visit,
                           void *data);

/* Finds an index that no box has, if the boxes have fewer entries than `whole`. */
bool plait_box_table_find_gap(const box_table *self, box whole, int64_t *index);

#endif
