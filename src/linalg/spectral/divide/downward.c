/* Q = diag(Q1, Q2) G U from right to left. X is the transpose of the product so far. */
#include "linalg/spectral/divide/builder.h"

/* X = U^T, for the wanted columns of the last merge */
static void start(const plait_builder *b, const plait_merge *merge, plait_dense x)
{
    const plait_poles poles = plait_poles_of(b, merge, NULL);
    const plait_dense of_poles = plait_dense_cols(b->spare, 0, poles.count);
    for (int64_t j = 0; j < b->count && poles.count > 0; j++) {
        const plait_dense row = plait_dense_transposed(plait_dense_rows(of_poles, j, 1));
        if (b->wanted[j] >= 0)
            plait_dense_copy(plait_root_vectors(b, merge, poles, b->wanted + j, 1), row);
        else
            plait_dense_scale(0, row);
    }
    for (int j = 0; j < merge->size; j++) {
        if (merge->sources[j] < 0)
            plait_dense_scale(0, plait_column_of(x, ~merge->sources[j]));
    }
    for (int i = 0; i < merge->pole_count; i++)
        plait_copy_column(of_poles, i, x, merge->pole_columns[i]);
    for (int64_t j = 0; j < b->count; j++) {
        if (b->wanted[j] < 0)
            plait_dense_set(x, j, ~b->wanted[j], 1);
    }
}

/* X = X U^T */
static void multiply(const plait_builder *b, const plait_merge *merge, plait_dense x)
{
    const plait_poles poles = plait_poles_of(b, merge, NULL);
    const plait_dense of_poles = plait_dense_cols(b->spare, 0, poles.count);
    /* The roots' columns close up, while the deflated ones wait. */
    int64_t roots = 0, saved = poles.count;
    for (int j = 0; j < merge->size; j++) {
        if (merge->sources[j] < 0) {
            plait_copy_column(x, j, b->spare, saved++);
            continue;
        }
        if (roots < j)
            plait_copy_column(x, j, x, roots);
        b->roots[roots++] = merge->sources[j];
    }

    for (int64_t j = 0; j < roots;) {
        const plait_dense u = plait_root_vectors(b, merge, poles, b->roots + j, roots - j);
        plait_dense_multiply(1, plait_dense_cols(x, j, u.cols), plait_dense_transposed(u), j > 0,
                             of_poles);
        j += u.cols;
    }

    for (int j = merge->size - 1; j >= 0; j--) {
        if (merge->sources[j] < 0)
            plait_copy_column(b->spare, --saved, x, ~merge->sources[j]);
    }
    for (int i = 0; i < merge->pole_count; i++)
        plait_copy_column(of_poles, i, x, merge->pole_columns[i]);
}

/* X = X G^T */
static void rotate(const plait_builder *b, const plait_merge *merge, plait_dense x)
{
    for (int i = merge->rotation_count - 1; i >= plait_first_rotation(b, merge); i--) {
        const plait_rotation r = merge->rotations[i];
        plait_column_rotate(plait_column_of(x, r.kept), plait_column_of(x, r.deflated), r.c, -r.s);
    }
}

void plait_build_downward(const plait_builder *b)
{
    for (int64_t i = b->tree->merge_count - 1; i >= 0; i--) {
        const plait_merge *merge = &b->tree->merges[i];
        const plait_dense x = plait_dense_cols(b->result, merge->first, merge->size);
        (merge->size == b->tree->order ? start : multiply)(b, merge, x);
        rotate(b, merge, x);
    }
}
