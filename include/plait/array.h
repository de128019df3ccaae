/* Arrays: a distribution with local storage, passed by value. */
#ifndef PLAIT_ARRAY_H
#define PLAIT_ARRAY_H

#include <plait/dist.h>
#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A local matrix: entry (i, j) is element i * row_stride + j * col_stride of data. */
typedef struct plait_tile {
    void *data;
    int64_t row_stride, col_stride;
} plait_tile;

/* Local entry (i, j) is element i * row_stride + j * col_stride of data, which may be NULL on a
 * rank that holds nothing. Read the fields; never assign them. */
typedef struct plait_array {
    plait_dist dist;
    plait_type type;
    void *data;
    int64_t row_stride, col_stride;
    /* private */ /* clang-format off */
    PLAIT_PRIVATE(8,
        struct plait_storage *storage_;
        int64_t storage_serial_;
        const plait_tile *tiles_;
        int64_t lowest_, highest_;
        bool owning_, read_only_, conjugated_, row_major_;
    );
    /* clang-format on */
} plait_array;

/* ---- Storage --------------------------------------------------------------------------- */

/* Collective over the mesh. The array is zeroed and column-major, with col_stride >= max(1,
 * local rows). Ranks of one machine copy to and from such arrays directly, which is the fastest
 * way. An array too large for a machine's free memory is refused with PLAIT_ERR_MEMORY. */
PLAIT_API plait_status plait_array_create(plait_dist dist, plait_type type, plait_array *array);
/* Does nothing to NULL, a view, a wrap, a freed array or the output of a failed create. All copies
 * and views of the array become faulty. Its memory stays while a plan still uses it. */
PLAIT_API void plait_array_free(plait_array *array);

/* The user's own memory. ld is the distance in elements between columns, or for the row-major
 * form between rows. Wraps and views own nothing, and remember faults as distributions do. */
PLAIT_API plait_array plait_wrap(plait_dist dist, plait_type type, void *data, int64_t ld);
PLAIT_API plait_array plait_wrap_row_major(plait_dist dist, plait_type type, void *data,
                                           int64_t ld);
/* The same, for sources only: a call that would write to them is refused. */
PLAIT_API plait_array plait_wrap_const(plait_dist dist, plait_type type, const void *data,
                                       int64_t ld);
PLAIT_API plait_array plait_wrap_const_row_major(plait_dist dist, plait_type type, const void *data,
                                                 int64_t ld);
/* For plait_tiled: tiles[i + tile_rows * j] is tile (i, j), column- or row-major. Only this
 * rank's entries are read. The list must last as long as the array and its plans are used. */
PLAIT_API plait_array plait_wrap_tiles(plait_dist dist, plait_type type, const plait_tile *tiles);

/* ---- Views, which combine freely ------------------------------------------------------- */

/* The m x n window at (row, col). */
PLAIT_API plait_array plait_view(plait_array a, int64_t row, int64_t col, int64_t m, int64_t n);
/* Whole rows, and whole columns. */
PLAIT_API plait_array plait_rows(plait_array a, int64_t first, int64_t count);
PLAIT_API plait_array plait_cols(plait_array a, int64_t first, int64_t count);

PLAIT_API plait_array plait_transposed(plait_array a);
/* Reads as the complex conjugate; real types are unchanged. A complex target may not be one. */
PLAIT_API plait_array plait_conjugated(plait_array a);
/* Transposed and conjugated. */
PLAIT_API plait_array plait_adjoint(plait_array a);

/* Only the entries (i, j) with j - i >= offset (upper) or j - i <= offset (lower). Offset 0
 * includes the diagonal; plait_upper(a, 1) and plait_lower(a, -1) leave it out. A move touches
 * only the entries that both its source and its target have. */
PLAIT_API plait_array plait_upper(plait_array a, int64_t offset);
PLAIT_API plait_array plait_lower(plait_array a, int64_t offset);

/* The entries (i, j) with j - i == offset, as a column vector. Reach its entries through
 * plait_at, not through data. */
PLAIT_API plait_array plait_diagonal(plait_array a, int64_t offset);

/* Four views that meet at (row, col). */
typedef struct plait_quadrants {
    plait_array top_left, top_right, bottom_left, bottom_right;
} plait_quadrants;

PLAIT_API plait_quadrants plait_split(plait_array a, int64_t row, int64_t col);

/* Nine views for a step of a blocked algorithm. a11 is the width x width block at (k, k), made
 * smaller, but still square, where the array ends. */
typedef struct plait_blocks {
    plait_array a00, a01, a02, a10, a11, a12, a20, a21, a22;
} plait_blocks;

PLAIT_API plait_blocks plait_partition(plait_array a, int64_t k, int64_t width);

/* ---- Queries --------------------------------------------------------------------------- */

/* PLAIT_OK, or why the array cannot be used on this rank. */
PLAIT_API plait_status plait_array_check(plait_array a);

/* What the views have made of an array. It has the entries with lowest <= j - i <= highest. */
typedef struct plait_traits {
    bool read_only, conjugated;
    bool trapezoid; /* some entries are left out */
    int64_t lowest, highest;
} plait_traits;

PLAIT_API plait_traits plait_array_traits(plait_array a);

/* The address of a global entry, or NULL if the calling rank does not hold it or the array is
 * faulty. Trapezoids and conjugation make no difference here. */
PLAIT_API void *plait_at(plait_array a, int64_t row, int64_t col);

/* ---- Contents -------------------------------------------------------------------------- */

/* Sets this rank's entries to a value, which the type must be able to hold. */
PLAIT_API plait_status plait_fill(plait_array a, plait_scalar value);

/* Calls `set` for each of this rank's entries, with its global indices and its address. */
typedef void plait_setter(int64_t row, int64_t col, void *entry, void *user);
PLAIT_API plait_status plait_fill_with(plait_array a, plait_setter *set, void *user);

/* Collective over the mesh. The rank at (0, 0) writes the array to its `stream`, a row a line,
 * with enough digits to read each value back and a dot for entries outside a trapezoid. */
PLAIT_API plait_status plait_print(plait_array a, FILE *stream);

typedef struct plait_entry {
    int64_t row, col;
    plait_scalar value;
    double magnitude;
} plait_entry;

/* Collective over the mesh. Gives each of its ranks the entry of largest modulus. A NaN beats
 * every number, and of equals the first in column-major order wins. Without entries, row and col
 * are -1 and the magnitude is 0. */
PLAIT_API plait_status plait_find_largest(plait_array a, plait_entry *largest);

#ifdef __cplusplus
}
#endif

#endif
