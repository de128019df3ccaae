/* Q = diag(Q1, Q2) G U from left to right, for the rows of one half at a time. The zeros of the
 * other half's columns are not stored until a rotation fills them. */
#include "linalg/spectral/divide/builder.h"

/* Q = Q G */
static void rotate(const plait_builder *b, const plait_merge *merge, plait_dense q)
{
    for (int i = plait_first_rotation(b, merge); i < merge->rotation_count; i++) {
        const plait_rotation r = merge->rotations[i];
        if (!b->nonzero[r.kept] && !b->nonzero[r.deflated])
            continue;
        if (b->nonzero[r.kept] != b->nonzero[r.deflated])
            plait_dense_scale(0, plait_column_of(q, b->nonzero[r.kept] ? r.deflated : r.kept));
        b->nonzero[r.kept] = b->nonzero[r.deflated] = true;
        plait_column_rotate(plait_column_of(q, r.kept), plait_column_of(q, r.deflated), r.c, r.s);
    }
}

/* Q = Q U, where the first `count` columns become those that `sources` names. */
static void multiply(const plait_builder *b, const plait_merge *merge, plait_dense q,
                     const int *sources, int64_t count)
{
    const plait_dense before = plait_dense_view(b->spare, 0, 0, q.rows, q.cols);
    int64_t roots = 0, saved = 0;
    for (int i = 0; i < merge->pole_count; i++) {
        if (b->nonzero[merge->pole_columns[i]])
            plait_copy_column(q, merge->pole_columns[i], before, saved++);
    }
    for (int64_t j = 0; j < count; j++) {
        if (sources[j] >= 0)
            b->roots[roots++] = sources[j];
        else if (b->nonzero[~sources[j]])
            plait_copy_column(q, ~sources[j], before, saved++);
    }

    const plait_poles poles = plait_poles_of(b, merge, b->nonzero);
    for (int64_t j = 0; j < roots;) {
        const plait_dense u = plait_root_vectors(b, merge, poles, b->roots + j, roots - j);
        plait_dense_multiply(1, plait_dense_cols(before, 0, u.rows), u, 0,
                             plait_dense_cols(q, j, u.cols));
        j += u.cols;
    }

    /* The roots' columns move right, to let the deflated ones in. */
    for (int64_t j = count - 1; j >= roots; j--) {
        if (sources[j] >= 0)
            plait_copy_column(q, --roots, q, j);
        else if (b->nonzero[~sources[j]])
            plait_copy_column(before, --saved, q, j);
        else
            plait_dense_scale(0, plait_column_of(q, j));
    }
}

static void merge_half(const plait_builder *b, const plait_merge *merge, plait_span half)
{
    const plait_span own = b->tree->own_rows;
    const plait_span rows =
        plait_span_common(own, (plait_span){merge->first + half.first, merge->first + half.end});
    if (plait_span_length(rows) == 0)
        return;
    const plait_dense q = plait_dense_view(b->result, rows.first - own.first, merge->first,
                                           plait_span_length(rows), merge->size);
    for (int j = 0; j < merge->size; j++)
        b->nonzero[j] = half.first <= j && j < half.end;
    rotate(b, merge, q);
    if (merge->size == b->tree->order)
        multiply(b, merge, q, b->wanted, b->count);
    else
        multiply(b, merge, q, merge->sources, merge->size);
}

void plait_build_upward(const plait_builder *b)
{
    const plait_span own = b->tree->own_rows;
    for (int64_t i = own.first; i < own.end; i++)
        plait_dense_set(b->result, i - own.first, i, 1);
    for (int64_t i = 0; i < b->tree->merge_count; i++) {
        const plait_merge *merge = &b->tree->merges[i];
        merge_half(b, merge, (plait_span){0, merge->left_size});
        merge_half(b, merge, (plait_span){merge->left_size, merge->size});
    }
}
