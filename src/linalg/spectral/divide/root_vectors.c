/* The vectors of one merge, which both ways of building a tree's vectors multiply by. */
#include "linalg/spectral/divide/builder.h"

plait_poles plait_poles_of(const plait_builder *b, const plait_merge *merge, const int *marks)
{
    int64_t count = 0;
    for (int i = 0; i < merge->pole_count; i++) {
        if (marks && !marks[merge->pole_columns[i]])
            continue;
        b->poles[count] = merge->poles[i];
        b->weights[count++] = b->left ? merge->poles[i] * merge->weights[i] : merge->weights[i];
    }
    return (plait_poles){count, b->poles, b->weights, merge->singular};
}

plait_dense plait_root_vectors(const plait_builder *b, const plait_merge *merge, plait_poles poles,
                               const int *roots, int64_t count)
{
    const double *factors = b->left ? merge->left_factors : merge->right_factors;
    const int64_t room = b->panel.rows / plait_greatest(poles.count, 1);
    plait_dense u = plait_dense_view(b->panel, 0, 0, poles.count, plait_least(count, room));
    u.col_stride = poles.count;
    for (int64_t j = 0; j < u.cols && poles.count > 0; j++) {
        b->kernels->secular_vector[b->type - PLAIT_FLOAT](
            poles, plait_root_of(merge, roots[j]), factors[roots[j]], plait_dense_at(u, 0, j));
        if (b->left && poles.at[0] == 0)
            plait_dense_set(u, 0, j, -factors[roots[j]]);
    }
    return u;
}
