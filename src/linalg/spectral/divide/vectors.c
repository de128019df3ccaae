/* Chooses the way in which to build a tree's vectors, and gives it its workspace. */
#include "base/tuning_linalg.h"
#include "linalg/spectral/divide/builder.h"

/* For k of n vectors on p ranks, upward takes about (n^3 / 3 + n^2 k) / p flops. Downward takes
 * 2 n^2 k / p on one or two ranks, but further ranks would only repeat each other's work. */
static bool is_downward_faster(const plait_tree *tree, int64_t count)
{
    return count * plait_greatest(3, 2 * (int64_t)plait_mesh_size(tree->mesh) - 1) < tree->order;
}

static void list_wanted(const plait_tree *tree, int64_t first, int64_t count, int *wanted)
{
    for (int64_t j = 0; j < count && tree->merge_count > 0; j++) {
        const int64_t column = tree->singular ? tree->order - 2 - first - j : first + j;
        wanted[j] = tree->merges[tree->merge_count - 1].sources[column];
    }
}

void plait_tree_vectors(plait_job *job, const plait_tree *tree, plait_side side, int64_t first,
                        plait_array z)
{
    const int64_t n = tree->order, count = z.dist.cols;
    const plait_type type = tree->single ? PLAIT_FLOAT : PLAIT_DOUBLE;
    const bool downward = is_downward_faster(tree, count);
    const plait_dist dist =
        downward ? plait_everywhere(tree->mesh, count, n) : plait_in_slabs(tree->mesh, n, n);
    /* A merge seldom needs more than half of U's rows. */
    const int64_t width =
        plait_job_width(job, downward ? EIGENVECTOR_WIDTH / 3 : EIGENVECTOR_WIDTH, tree->slab);
    plait_workspace space = plait_workspace_for(job);
    plait_array result, spare, panel, reals, indices;
    plait_reserve_as(&space, dist, type, false, &result);
    plait_reserve_as(&space, dist, type, false, &spare);
    plait_reserve_as(&space, plait_everywhere(tree->mesh, n + n / 2 * width, 1), type, false,
                     &panel);
    plait_reserve_as(&space, plait_everywhere(tree->mesh, 2 * n, 1), PLAIT_DOUBLE, false, &reals);
    plait_reserve_as(&space, plait_everywhere(tree->mesh, 3 * n, 1), PLAIT_INT32, false, &indices);
    if (!plait_workspace_open(&space))
        return;

    void *slab = NULL;
    if (plait_span_length(tree->own_rows) > 0) {
        const plait_builder b = {.kernels = plait_spectral_kernels_select(),
                                 .tree = tree,
                                 .type = type,
                                 .left = side == PLAIT_LEFT,
                                 .count = count,
                                 .wanted = indices.data,
                                 .result = plait_dense_of(result),
                                 .spare = plait_dense_of(spare),
                                 .panel = plait_dense_of(panel),
                                 .poles = reals.data,
                                 .weights = (double *)reals.data + n,
                                 .nonzero = (int *)indices.data + n,
                                 .roots = (int *)indices.data + 2 * n};
        list_wanted(tree, first, count, indices.data);
        (downward ? plait_build_downward : plait_build_upward)(&b);
        slab = plait_dense_at(b.result, 0, downward ? tree->own_rows.first : 0);
    }
    const plait_array vectors = (downward ? plait_wrap_row_major : plait_wrap)(
        plait_in_slabs(tree->mesh, n, count), type, slab, result.col_stride);
    plait_job_copy(job, plait_rows(vectors, 0, z.dist.rows), z);
    plait_workspace_close(&space);
}
