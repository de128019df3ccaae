#include "linalg/spectral/reduce/steps.h"

#include "base/tuning_linalg.h"

#include <complex.h>
#include <math.h>
#include <string.h>

static plait_dense cleared(plait_array a)
{
    const plait_dense share = plait_dense_of(a);
    plait_dense_scale(0, share);
    return share;
}

bool plait_reduction_open(plait_job *job, const plait_condensed *condensed, int vectors,
                          plait_reduction *r)
{
    const plait_dist dist = condensed->padded.dist;
    const plait_position here = plait_mesh_position(dist.mesh);
    const int64_t m = condensed->matrix.dist.rows, n = condensed->matrix.dist.cols;
    const int parts = plait_parts_along(dist, PLAIT_COLS);
    /* A wide panel makes a fast update, but slows each step. */
    const int64_t width = plait_job_width(job, n < MODEST_ORDER ? 16 : 32, n);
    *r = (plait_reduction){
        .job = job,
        .kernels = plait_spectral_kernels_select(),
        .rows = m,
        .cols = n,
        .width = width,
        .part = parts > 1 ? here.row + plait_mesh_rows(dist.mesh) * here.col : 0,
        .parts = parts,
        .arrays.a = condensed->padded,
        .space = plait_workspace_for(job),
    };
    plait_reserve(&r->space, plait_everywhere(dist.mesh, dist.rows, 2 * plait_greatest(width, 2)),
                  &r->arrays.left);
    plait_reserve(&r->space, plait_beside(dist, PLAIT_COLS, 2 * width), &r->arrays.right);
    plait_reserve(&r->space, plait_everywhere(dist.mesh, dist.rows, 1), &r->arrays.column);
    plait_reserve(&r->space, plait_everywhere(dist.mesh, dist.rows, vectors), &r->arrays.terms);
    plait_reserve(&r->space, plait_everywhere(dist.mesh, dist.rows, vectors), &r->arrays.sums);
    plait_reserve(&r->space, plait_beside(dist, PLAIT_COLS, 1), &r->arrays.beside_cols);
    plait_reserve(&r->space, plait_everywhere(dist.mesh, 2 * width, 1), &r->arrays.beside_panel);
    if (!plait_workspace_open(&r->space))
        return false;
    r->a = plait_dense_of(r->arrays.a);
    r->left = cleared(r->arrays.left);
    r->right = cleared(r->arrays.right);
    r->column = cleared(r->arrays.column);
    r->terms = cleared(r->arrays.terms);
    r->sums = parts > 1 ? cleared(r->arrays.sums) : r->terms;
    r->beside_cols = cleared(r->arrays.beside_cols);
    r->beside_panel = cleared(r->arrays.beside_panel);
    plait_job_copy(job, plait_cols(condensed->matrix, 0, 1), plait_rows(r->arrays.column, 0, m));
    return true;
}

void plait_reduction_close(plait_reduction *r)
{
    plait_plan_free(r->sum);
    plait_workspace_close(&r->space);
}

/* A plan has a fixed length, so it serves until a good part of that is no longer needed. */
void plait_sum_terms(plait_reduction *r, int64_t first)
{
    const int64_t count = r->rows - first;
    if (r->parts == 1)
        return;
    if (plait_job_ok(r->job) && (!r->sum || first - r->sum_from > 64 + count / 8)) {
        plait_plan_free(r->sum);
        r->sum_from = first;
        plait_job_record(r->job,
                         plait_plan_reduce(plait_rows(r->arrays.terms, first, count), PLAIT_SUM,
                                           plait_rows(r->arrays.sums, first, count), &r->sum));
    }
    if (plait_job_ok(r->job))
        plait_job_record(r->job, plait_run(r->sum));
}

plait_householder plait_make_reflector(plait_dense x, plait_dense v)
{
    const plait_dense rest = plait_dense_rows(x, 1, x.rows - 1);
    const plait_scalar alpha = plait_dense_get(x, 0, 0);
    const double re = creal(alpha), im = cimag(alpha);
    const double unwanted = creal(plait_column_dot(rest, rest)) + im * im;
    plait_householder h = {.beta = re};
    /* Smaller squares may have lost digits to underflow, and are far below the rounding errors. */
    if (unwanted > 0x1p24 * x.routines->tiny) {
        h.beta = -copysign(sqrt(re * re + unwanted), re);
        h.tau = plait_complex((h.beta - re) / h.beta, -im / h.beta);
        const double gap = re - h.beta, square = gap * gap + im * im;
        h.scale = plait_complex(gap / square, -im / square);
    }
    plait_column_combine(h.scale, x, 0, x, v);
    plait_dense_set(v, 0, 0, 1);
    return h;
}

plait_dense plait_offer_column(const plait_reduction *r, int64_t k, int64_t vector)
{
    const plait_dense term = plait_segment(r->terms, vector, k, r->rows);
    if (plait_holds_column(r, k))
        plait_dense_copy(plait_segment(r->a, plait_columns_before(r, k), k, r->rows), term);
    else
        plait_dense_scale(0, term);
    return term;
}

plait_column_groups plait_groups_from(const plait_reduction *r, int64_t first)
{
    const int64_t skipped = plait_columns_before(r, first) / PLAIT_COLUMN_GROUP;
    const int64_t end =
        (plait_columns_before(r, r->cols) + PLAIT_COLUMN_GROUP - 1) / PLAIT_COLUMN_GROUP;
    const int64_t period = (int64_t)r->parts * PLAIT_COLUMN_GROUP;
    return (plait_column_groups){
        .data = skipped < end ? plait_dense_at(r->a, 0, skipped * PLAIT_COLUMN_GROUP) : NULL,
        .ld = r->a.col_stride,
        .order = r->rows,
        .count = end - skipped,
        .first = skipped * period + (int64_t)r->part * PLAIT_COLUMN_GROUP,
        .period = period,
    };
}

void plait_copy_groups(const plait_reduction *r, plait_direction direction, int64_t first,
                       plait_dense whole, plait_dense beside_cols)
{
    /* A copy of a fixed size is one instruction. */
    enum { UNIT = PLAIT_COLUMN_GROUP * sizeof(float) };
    const plait_column_groups groups = plait_groups_from(r, first);
    const int64_t size = whole.routines->size, skipped = groups.first / groups.period;
    for (int64_t at = 0; at < PLAIT_COLUMN_GROUP * size; at += UNIT) {
        for (int64_t g = 0; g < groups.count; g++) {
            char *among_all = whole.data + (groups.first + g * groups.period) * size + at;
            char *own = beside_cols.data + (skipped + g) * PLAIT_COLUMN_GROUP * size + at;
            if (direction == PLAIT_PICK)
                memcpy(own, among_all, UNIT);
            else
                memcpy(among_all, own, UNIT);
        }
    }
}
