/* Householder's reduction of a symmetric matrix, unblocked: nothing but calls of levels 1 and 2. */
#include "problem.h"

#include <math.h>

void tridiagonalise(workings *w, const level_2_steps *steps)
{
    for (int j = 0; j + 1 < w->given->m; j++) {
        double head = 0;
        const double norm = steps->measure_v(w, j, &head), beta = -copysign(norm, head);
        double *first = plait_at(w->a, j + 1, j);
        if (first)
            *first -= beta;
        w->off_diagonal[j] = beta;
        /* With v of length 1, A22 = (I - 2 v v^T) A22 (I - 2 v v^T) */
        steps->scale_v(w, j, 1 / sqrt(2 * norm * (norm + fabs(head))));
        steps->make_w(w, j);
        steps->update(w, j);
    }
}
