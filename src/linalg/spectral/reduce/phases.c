/* What a step of the tridiagonal reduction waits for changes as the matrix shrinks: first for
 * memory, then for the cache, and between machines at last for the network alone. */
#include "base/tuning_linalg.h"
#include "linalg/job/memory.h"
#include "linalg/spectral/reduce/steps.h"

#include <math.h>
#include <unistd.h>

/* The orders of what is left of the matrix, from which on it is treated differently. */
typedef struct phases {
    int64_t cached; /* updated at every step, which gains nothing for complex types */
    int64_t corner; /* left to one rank, and no larger than its share */
} phases;

static int64_t cache_for_each_rank(const plait_mesh *mesh)
{
#ifdef _SC_LEVEL3_CACHE_SIZE
    const int64_t all = sysconf(_SC_LEVEL3_CACHE_SIZE);
#else
    const int64_t all = 0;
#endif
    const int64_t each = all / plait_mesh_machine_ranks(mesh);
    return plait_greatest(LEAST_CACHE, plait_least(each, MOST_CACHE));
}

/* If the user has set the width of a panel, each late phase is a few of those. */
static phases choose_phases(plait_job *job, plait_dist dist)
{
    plait_mesh *mesh = dist.mesh;
    int64_t least[] = {cache_for_each_rank(mesh), plait_mesh_machine_ranks(mesh)};
    plait_job_combine(job, PLAIT_MIN, plait_list_on(mesh, PLAIT_INT64, 2, least));
    const int64_t ranks = plait_mesh_size(mesh), width = job->tuning.width;
    const int64_t entries = least[0] / plait_type_size(job->type);
    const bool is_complex = plait_routines_for(job->type)->is_complex;
    phases p = {(int64_t)sqrt(2 * (double)(ranks * entries)),
                is_complex ? COMPLEX_CORNER : REAL_CORNER};
    if (width > 0)
        p = (phases){3 * width, width};
    if (is_complex)
        p.cached = 0;
    if (ranks == 1 || plait_chosen(job->tuning.share_panels, least[1] >= ranks))
        p.corner = 0;
    p.corner = plait_least(p.corner, plait_order_of_share(dist));
    return p;
}

/* Reduces the matrix from row and column k on, on the rank at (0, 0). */
static void reduce_corner(plait_job *job, plait_condensed *t, int64_t k, int64_t cached_order)
{
    plait_mesh *mesh = t->matrix.dist.mesh;
    const int64_t n = t->matrix.dist.rows - k, room = plait_padded_length(n);
    const plait_array lower = plait_lower(plait_view(t->matrix, k, k, n, n), 0);
    plait_condensed corner = {.diagonal = t->diagonal + k,
                              .off_diagonal = t->off_diagonal + k,
                              .left_tau = t->left_tau + k,
                              .space = plait_workspace_for(job)};
    plait_reserve(&corner.space, plait_multiscalar(mesh, 0, 0, room, room), &corner.padded);
    if (!plait_workspace_open(&corner.space))
        return;
    corner.matrix = plait_view(corner.padded, 0, 0, n, n);
    plait_job_copy(job, lower, corner.matrix);
    plait_reduce_columns(job, &corner, n, cached_order);

    const plait_array lists[] = {plait_list_on(mesh, PLAIT_DOUBLE, n, corner.diagonal),
                                 plait_list_on(mesh, PLAIT_DOUBLE, n, corner.off_diagonal),
                                 plait_list_on(mesh, PLAIT_COMPLEX_DOUBLE, n, corner.left_tau)};
    plait_small_batch batch = {0};
    plait_small_batch_add(&batch, corner.matrix, lower);
    for (size_t i = 0; i < sizeof lists / sizeof *lists; i++)
        plait_small_batch_add(&batch, plait_first_duplicate(lists[i]), lists[i]);
    plait_job_deliver(job, &batch);
    plait_workspace_close(&corner.space);
}

void plait_tridiagonalise(plait_job *job, plait_condensed *condensed)
{
    const phases p = choose_phases(job, condensed->matrix.dist);
    const int64_t shared = condensed->matrix.dist.rows - p.corner;
    plait_reduce_columns(job, condensed, shared, p.cached);
    if (p.corner > 0)
        reduce_corner(job, condensed, shared, p.cached);
}
