/* The vectors of a tree, from the leaves up: Q = diag(Q1, Q2) G U, with a merge's rotations G and
 * the vectors U of its roots. A row of Q depends on no other, so each rank works on its own slab,
 * and computes the rows of U that it meets. */
#include "linalg/spectral/divide/tree.h"
#include "linalg/spectral/kernels/level1.h"

#include <string.h>

enum { PANEL = 384 };

typedef struct builder {
    const plait_spectral_kernels *kernels;
    plait_type type;
    bool left;
    plait_dense q, before; /* the slab, and a copy of the columns that a merge reads */
    plait_dense panel;     /* some columns of U */
    double *poles, *weights;
    int *nonzero; /* whether each column has entries in the rows at hand */
    int *sources, *roots;
} builder;

static plait_dense column_of(plait_dense a, int64_t col)
{
    return plait_dense_cols(a, col, 1);
}

/* Most columns are too short to repay a call of BLAS. */
static void copy_column(plait_dense from, int64_t i, plait_dense to, int64_t j)
{
    memcpy(plait_dense_at(to, 0, j), plait_dense_at(from, 0, i),
           (size_t)(to.rows * to.routines->size));
}

/* Q = Q G. The zeros of the other half are not stored until a rotation fills them. */
static void rotate(const builder *b, const plait_merge *merge, plait_dense q)
{
    for (int i = merge->singular && b->left; i < merge->rotation_count; i++) {
        const plait_rotation r = merge->rotations[i];
        if (!b->nonzero[r.kept] && !b->nonzero[r.deflated])
            continue;
        if (b->nonzero[r.kept] != b->nonzero[r.deflated])
            plait_dense_scale(0, column_of(q, b->nonzero[r.kept] ? r.deflated : r.kept));
        b->nonzero[r.kept] = b->nonzero[r.deflated] = true;
        plait_column_rotate(column_of(q, r.kept), column_of(q, r.deflated), r.c, r.s);
    }
}

/* Lists the poles whose columns are not zero, and copies those columns to the start of `before`. */
static plait_poles collect_poles(const builder *b, const plait_merge *merge, plait_dense q,
                                 plait_dense before)
{
    int64_t count = 0;
    for (int i = 0; i < merge->pole_count; i++) {
        if (!b->nonzero[merge->pole_columns[i]])
            continue;
        b->poles[count] = merge->poles[i];
        b->weights[count] = b->left ? merge->poles[i] * merge->weights[i] : merge->weights[i];
        copy_column(q, merge->pole_columns[i], before, count++);
    }
    return (plait_poles){count, b->poles, b->weights, merge->singular};
}

/* result = before * the columns of U for `roots` */
static void multiply(const builder *b, const plait_merge *merge, plait_poles poles,
                     plait_dense before, plait_dense result)
{
    const double *factors = b->left ? merge->left_factors : merge->right_factors;
    const bool has_zero_pole = b->left && poles.count > 0 && poles.at[0] == 0;
    for (int64_t first = 0; first < result.cols; first += b->panel.cols) {
        const int64_t width = plait_least(b->panel.cols, result.cols - first);
        plait_dense u = plait_dense_view(b->panel, 0, 0, poles.count, width);
        u.col_stride = poles.count;
        for (int64_t j = 0; j < width && poles.count > 0; j++) {
            const int root = b->roots[first + j];
            b->kernels->secular_vector[b->type - PLAIT_FLOAT](
                poles, plait_root_of(merge, root), factors[root], plait_dense_at(u, 0, j));
            if (has_zero_pole)
                plait_dense_set(u, 0, j, -factors[root]);
        }
        plait_dense_multiply(1, plait_dense_cols(before, 0, poles.count), u, 0,
                             plait_dense_cols(result, first, width));
    }
}

/* Merges some rows of one half. The first `count` columns of q become those that `sources` names.
 */
static void merge_rows(const builder *b, const plait_merge *merge, plait_span half, plait_dense q,
                       const int *sources, int64_t count)
{
    for (int j = 0; j < merge->size; j++)
        b->nonzero[j] = half.first <= j && j < half.end;
    rotate(b, merge, q);

    plait_dense before = plait_dense_view(b->before, 0, 0, q.rows, q.cols);
    const plait_poles poles = collect_poles(b, merge, q, before);
    int64_t roots = 0, saved = poles.count;
    for (int64_t j = 0; j < count; j++) {
        if (sources[j] >= 0)
            b->roots[roots++] = sources[j];
        else if (b->nonzero[~sources[j]])
            copy_column(q, ~sources[j], before, saved++);
    }
    multiply(b, merge, poles, before, plait_dense_cols(q, 0, roots));

    /* The roots' columns move right, to let the deflated ones in. */
    for (int64_t j = count - 1; j >= roots; j--) {
        if (sources[j] >= 0)
            copy_column(q, --roots, q, j);
        else if (b->nonzero[~sources[j]])
            copy_column(before, --saved, q, j);
        else
            plait_dense_scale(0, column_of(q, j));
    }
}

/* The last merge makes only the columns that are wanted. */
static void build(const builder *b, const plait_tree *tree, int64_t first, int64_t count)
{
    const plait_span own = tree->own_rows;
    for (int64_t i = own.first; i < own.end; i++)
        plait_dense_set(b->q, i - own.first, i, 1);
    for (const plait_merge *merge = tree->merges; merge < tree->merges + tree->merge_count;
         merge++) {
        const bool last = merge->size == tree->order;
        for (int64_t j = 0; last && j < count; j++)
            b->sources[j] =
                merge->sources[tree->singular ? tree->order - 2 - first - j : first + j];
        const plait_span halves[] = {{0, merge->left_size}, {merge->left_size, merge->size}};
        for (int h = 0; h < 2; h++) {
            const plait_span rows = plait_span_common(
                own, (plait_span){merge->first + halves[h].first, merge->first + halves[h].end});
            const plait_dense q = plait_dense_view(b->q, rows.first - own.first, merge->first,
                                                   plait_span_length(rows), merge->size);
            if (q.rows > 0)
                merge_rows(b, merge, halves[h], q, last ? b->sources : merge->sources,
                           last ? count : merge->size);
        }
    }
}

void plait_tree_vectors(plait_job *job, const plait_tree *tree, plait_side side, int64_t first,
                        plait_array z)
{
    const int64_t n = tree->order;
    const bool single = job->type == PLAIT_FLOAT || job->type == PLAIT_COMPLEX_FLOAT;
    const plait_type type = single ? PLAIT_FLOAT : PLAIT_DOUBLE;
    const plait_dist slabs =
        plait_layout(tree->mesh, plait_cyclic(PLAIT_OVER_ALL, n, tree->slab, 0), plait_whole(n),
                     PLAIT_ALL, PLAIT_ALL);
    const int64_t width = plait_job_width(job, PANEL, tree->slab);
    plait_workspace space = plait_workspace_for(job);
    plait_array q, before, panel, reals, indices;
    plait_reserve_as(&space, slabs, type, false, &q);
    plait_reserve_as(&space, slabs, type, false, &before);
    plait_reserve_as(&space, plait_everywhere(tree->mesh, n, width), type, false, &panel);
    plait_reserve_as(&space, plait_everywhere(tree->mesh, 2 * n, 1), PLAIT_DOUBLE, false, &reals);
    plait_reserve_as(&space, plait_everywhere(tree->mesh, 3 * n, 1), PLAIT_INT32, false, &indices);
    if (!plait_workspace_open(&space))
        return;
    if (plait_span_length(tree->own_rows) > 0) {
        const builder b = {.kernels = plait_spectral_kernels_select(),
                           .type = type,
                           .left = side == PLAIT_LEFT,
                           .q = plait_dense_of(q),
                           .before = plait_dense_of(before),
                           .panel = plait_dense_of(panel),
                           .poles = reals.data,
                           .weights = (double *)reals.data + n,
                           .nonzero = indices.data,
                           .sources = (int *)indices.data + n,
                           .roots = (int *)indices.data + 2 * n};
        build(&b, tree, first, z.dist.cols);
    }
    plait_job_copy(job, plait_view(q, 0, 0, z.dist.rows, z.dist.cols), z);
    plait_workspace_close(&space);
}
