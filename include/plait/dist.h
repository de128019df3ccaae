/*
 * Distributions say which rank holds which entry. They are plain values: making one takes no
 * communication, and none need be freed. A bad argument gives a value that remembers the fault,
 * and the call that uses it reports it; so does a value whose mesh or list has been freed. Lengths,
 * blocks and alignments go up to 2^60.
 */
#ifndef PLAIT_DIST_H
#define PLAIT_DIST_H

#include <plait/mesh.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The parts that an axis is dealt over, on a mesh of r x c ranks. */
typedef enum {
    PLAIT_WHOLE = 501,       /* one part */
    PLAIT_OVER_ROWS,         /* r parts: mesh row i holds part i */
    PLAIT_OVER_COLS,         /* c parts: mesh column j holds part j */
    PLAIT_OVER_ALL,          /* r * c parts: rank (i, j) holds part i + r * j */
    PLAIT_OVER_ALL_ROW_MAJOR /* r * c parts: rank (i, j) holds part i * c + j */
} plait_over;

/* Index g belongs to part ((align + g) / block) mod parts, and each part is stored in increasing
 * order without gaps. On an irregular axis, block is 0. Read the fields; never assign them. */
typedef struct plait_axis {
    int64_t length, block, align;
    plait_over over;
    /* private */ /* clang-format off */
    PLAIT_PRIVATE(6,
        int64_t parts_;
        struct plait_cuts *cuts_;
        union {
            plait_fault fault_;
            struct { /* only without a fault */
                const char *no_format_;
                int64_t lead_;
                union { int64_t cuts_serial_, slabs_length_; };
            };
        };
    );
    /* clang-format on */
} plait_axis;

typedef struct plait_dist {
    plait_mesh *mesh;
    int64_t rows, cols; /* global */
    /* private */       /* clang-format off */
    PLAIT_PRIVATE(29,
        plait_axis axis_[2];
        int owner_[2];
        struct plait_tiling *tiling_;
        int64_t mesh_serial_, tiling_serial_;
        bool swapped_, diagonal_, sideways_;
        plait_fault fault_;
    );
    /* clang-format on */
} plait_dist;

/* ---- Named layouts --------------------------------------------------------------------- */

/* A template deals blocks of `block` entries to the ranks in the order of PLAIT_OVER_ALL. An
 * object with alignment a has its entry g at the template's position a + g. */
typedef struct plait_template {
    plait_mesh *mesh;
    int64_t block;
} plait_template;

typedef enum { PLAIT_ONTO_COL = 401, PLAIT_ONTO_ROW } plait_onto;

/* k vectors of length n, dealt over all ranks. */
PLAIT_API plait_dist plait_multivector(plait_template t, int64_t n, int64_t k, int64_t align);

/* The same vectors gathered onto mesh column or row `owner`, or onto each with PLAIT_ALL. The
 * shape is n x k either way. */
PLAIT_API plait_dist plait_projected(plait_template t, plait_onto onto, int owner, int64_t n,
                                     int64_t k, int64_t align);

/* Rows lie as in a vector projected onto a column, and columns as in one projected onto a row. */
PLAIT_API plait_dist plait_matrix(plait_template t, int64_t m, int64_t n, int64_t row_align,
                                  int64_t col_align);

/* Not divided: each holder has all of it. Either owner may be PLAIT_ALL. */
PLAIT_API plait_dist plait_multiscalar(plait_mesh *mesh, int owner_row, int owner_col, int64_t m,
                                       int64_t n);

/* ScaLAPACK's layout, with the first block on rank (first_row, first_col). */
PLAIT_API plait_dist plait_block_cyclic(plait_mesh *mesh, int64_t m, int64_t n, int64_t row_block,
                                        int64_t col_block, int first_row, int first_col);

/* ---- Any layout, from two axes --------------------------------------------------------- */

PLAIT_API plait_axis plait_whole(int64_t length);
PLAIT_API plait_axis plait_cyclic(plait_over over, int64_t length, int64_t block, int64_t align);
/* The first block has a size of its own, smaller or larger, and belongs to first_part. */
PLAIT_API plait_axis plait_cyclic_from(plait_over over, int64_t length, int64_t block,
                                       int64_t first_block, int first_part);

/* Irregular: piece i is [cuts[i], cuts[i + 1]) and belongs to part owners[i], or to part i if
 * owners is NULL. The pieces + 1 cuts start at 0 and never decrease. The mesh keeps one copy of
 * each distinct list, until it is freed or plait_axis_free gives the list up. */
PLAIT_API plait_axis plait_cut(plait_mesh *mesh, plait_over over, int64_t pieces,
                               const int64_t *cuts, const int *owners);
/* One slab for each part; the first (length mod parts) are one longer than the others. It
 * needs no list. */
PLAIT_API plait_axis plait_slabs(plait_mesh *mesh, plait_over over, int64_t length);

/* The axes may not use the same mesh dimension. Along a dimension that neither uses, the owner
 * names the mesh row or column that holds the data, or is PLAIT_ALL. The owner of a dimension
 * that an axis uses must be PLAIT_ALL. */
PLAIT_API plait_dist plait_layout(plait_mesh *mesh, plait_axis rows, plait_axis cols, int owner_row,
                                  int owner_col);

/* A grid of tiles, cut as in plait_cut. Tile (i, j) belongs to the rank whose number in the mesh
 * (see plait_mesh_rank) is owners[i + tile_rows * j]. Each tile has storage of its own, so the
 * local counts below are 0: see plait_wrap_tiles and plait_at. */
PLAIT_API plait_dist plait_tiled(plait_mesh *mesh, int64_t tile_rows, const int64_t *row_cuts,
                                 int64_t tile_cols, const int64_t *col_cuts, const int *owners);

/* A program that makes ever new lists, as in load balancing, gives up the old ones with these:
 * once for each call of plait_cut, plait_tiled, plait_slabs_from_counts, plait_dist_on,
 * plait_dist_share or plait_array_share. Arrays that plait allocated, and plans, keep their lists
 * alive; distributions and wraps do not. A value without a list stays as it is, and any other
 * becomes faulty. NULL is ignored. */
PLAIT_API void plait_axis_free(plait_axis *axis);
/* For the distribution's tiles, or for both of its axes. */
PLAIT_API void plait_dist_free(plait_dist *dist);

/* ---- Layouts derived from another ------------------------------------------------------ */

typedef enum { PLAIT_ROWS = 451, PLAIT_COLS } plait_along;

/* k vectors as long as dist has rows (or columns), whose entries lie where those rows (or
 * columns) do. `owner` picks the holder along the mesh dimension that is left, or is PLAIT_ALL;
 * where both are left, it holds for both. Not for tiles or diagonals. */
PLAIT_API plait_dist plait_aligned_projected(plait_dist dist, plait_along along, int owner,
                                             int64_t k);
/* The same vectors with one holder for each entry, and each rank's entries among those that it
 * has in the duplicated projection. They use all ranks unless the axis is irregular. */
PLAIT_API plait_dist plait_aligned_multivector(plait_dist dist, plait_along along, int64_t k);

/* The m x n window at (row, col), and the transpose, with each entry left where it is. */
PLAIT_API plait_dist plait_dist_view(plait_dist dist, int64_t row, int64_t col, int64_t m,
                                     int64_t n);
PLAIT_API plait_dist plait_dist_transposed(plait_dist dist);

/* ---- Queries --------------------------------------------------------------------------- */

/* PLAIT_OK, or why dist cannot be used. */
PLAIT_API plait_status plait_dist_check(plait_dist dist);
/* Whether each rank keeps its share as one local matrix: false for tiles and diagonals. */
PLAIT_API bool plait_dist_is_grid(plait_dist dist);
/* True only if two grids on one mesh give every rank the same entries. It sees through the names
 * of layouts, but may miss a match by chance, as of cuts that imitate blocks. All ranks get the
 * same answer. */
PLAIT_API bool plait_dist_same(plait_dist a, plait_dist b);
/* An axis, for plait_layout or to read. */
PLAIT_API plait_axis plait_dist_axis(plait_dist dist, plait_along along);
/* The owners, as plait_layout takes them. */
PLAIT_API plait_position plait_dist_owners(plait_dist dist);

/* The calling rank's share. On a holder each count depends on its own axis alone, so the share
 * may be 0 x 4. On any other rank both are 0. */
PLAIT_API int64_t plait_local_rows(plait_dist dist);
PLAIT_API int64_t plait_local_cols(plait_dist dist);
/* The share of the rank at any position. */
PLAIT_API int64_t plait_rows_at(plait_dist dist, plait_position position);
PLAIT_API int64_t plait_cols_at(plait_dist dist, plait_position position);

/* From local to global indices, relative to the view that dist describes; -1 if out of range. */
PLAIT_API int64_t plait_global_row(plait_dist dist, int64_t local_row);
PLAIT_API int64_t plait_global_col(plait_dist dist, int64_t local_col);
/* And back; -1 if the calling rank does not hold the row or column. */
PLAIT_API int64_t plait_local_row(plait_dist dist, int64_t global_row);
PLAIT_API int64_t plait_local_col(plait_dist dist, int64_t global_col);

/* Where an entry lies. A coordinate of the owner is PLAIT_ALL if the entry is duplicated along
 * it. row and col are its indices in the holder's share (for tiles and diagonals, -1). Out of
 * range, the owner is PLAIT_NONE and the indices are -1. */
typedef struct plait_location {
    plait_position owner;
    int64_t row, col;
} plait_location;

PLAIT_API plait_location plait_locate(plait_dist dist, int64_t row, int64_t col);

#ifdef __cplusplus
}
#endif

#endif
