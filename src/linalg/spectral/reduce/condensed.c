#include "linalg/spectral/reduce/condensed.h"

#include "linalg/job/memory.h"

#include <stdlib.h>

bool plait_condensed_open(plait_job *job, int64_t m, int64_t n, plait_condensed *condensed)
{
    const plait_axis cols =
        plait_cyclic(PLAIT_OVER_ALL, plait_padded_length(n), PLAIT_COLUMN_GROUP, 0);
    const plait_dist dist =
        plait_layout(job->operands[0].array.dist.mesh, plait_whole(plait_padded_length(m)), cols,
                     PLAIT_ALL, PLAIT_ALL);
    *condensed = (plait_condensed){.space = plait_workspace_for(job)};
    plait_reserve(&condensed->space, dist, &condensed->padded);
    if (!plait_workspace_open(&condensed->space))
        return false;
    condensed->left_tau =
        plait_allocate_lists(job, n, 3 * sizeof(plait_scalar) + 2 * sizeof(double));
    if (!condensed->left_tau) {
        plait_workspace_close(&condensed->space);
        return false;
    }
    condensed->right_tau = condensed->left_tau + n;
    condensed->qr_tau = condensed->right_tau + n;
    condensed->diagonal = (double *)(condensed->qr_tau + n);
    condensed->off_diagonal = condensed->diagonal + n;
    condensed->matrix = plait_view(condensed->padded, 0, 0, m, n);
    return true;
}

void plait_condensed_close(plait_condensed *condensed)
{
    free(condensed->left_tau);
    plait_workspace_close(&condensed->space);
}

void plait_transform_back(plait_job *job, plait_array vectors, plait_scalar *tau, bool conjugated,
                          plait_array c)
{
    const int64_t length = vectors.dist.rows;
    if (length == 0)
        return;
    plait_job_share(job,
                    plait_list_on(vectors.dist.mesh, PLAIT_COMPLEX_DOUBLE, vectors.dist.cols, tau));
    const plait_reflectors q = {.vectors = vectors, .tau = tau, .conjugated = conjugated};
    if (plait_job_ok(job))
        plait_reflect(job, q, plait_rows(c, c.dist.rows - length, length));
}
