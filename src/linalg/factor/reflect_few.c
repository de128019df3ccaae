/*
 * Q times a few columns, at the cost of reading the reflectors once. Here they are the large
 * operand, so they stay in place, and c travels: it lies beside their rows, in the mesh column that
 * holds the next panel. If a rank has whole columns, it applies them one by one. Otherwise a small
 * group shares one sum over the ranks, of V^H [V C], from which the effect of each on the next ones
 * follows.
 */
#include "base/tuning_linalg.h"
#include "linalg/factor/factor.h"

#include <complex.h>

typedef struct reflection {
    plait_job *job;
    plait_reflectors q;
    bool conjugated;
    int64_t group;
    plait_array v;          /* room for a panel */
    plait_array c, spare;   /* beside the rows. Only the holder's duplicate of c counts. */
    plait_array terms, sum; /* on every rank */
    plait_position holder;
} reflection;

/* The triangle of V^H V that pairs each reflector with those applied before it. It is so narrow
 * that gemm would take longer to pack V than gemv takes for all of it. The rest is zeroed, since it
 * is summed too. */
static void find_gram(const reflection *r, plait_dense v, plait_dense gram)
{
    plait_dense_scale(0, gram);
    for (int64_t j = 0; j < v.cols; j++) {
        const int64_t first = r->q.transposed ? j + 1 : 0,
                      count = r->q.transposed ? v.cols - first : j;
        if (count > 0)
            plait_dense_multiply(1, plait_dense_adjoint(plait_dense_cols(v, first, count)),
                                 plait_dense_cols(v, j, 1), 0,
                                 plait_dense_view(gram, first, j, count, 1));
    }
}

/* Turns Y = V^H C into the Z for which the group's reflectors, in their order, make C - V Z. */
static void find_weights(const reflection *r, const plait_scalar *tau, plait_dense gram,
                         plait_dense y)
{
    const int64_t w = y.rows;
    for (int64_t done = 0; done < w; done++) {
        const int64_t j = r->q.transposed ? done : w - 1 - done,
                      first = r->q.transposed ? 0 : j + 1;
        const plait_dense row = plait_dense_rows(y, j, 1);
        if (done > 0)
            plait_dense_multiply(-1, plait_dense_view(gram, j, first, 1, done),
                                 plait_dense_rows(y, first, done), 1, row);
        plait_dense_scale(r->q.conjugated ? conj(tau[j]) : tau[j], row);
    }
}

static void reflect_one_by_one(const reflection *r, const plait_scalar *tau, plait_dense v,
                               plait_dense c)
{
    const plait_dense y = plait_dense_view(plait_dense_of(r->sum), 0, 0, 1, c.cols);
    for (int64_t done = 0; done < v.cols; done++) {
        const int64_t j = r->q.transposed ? done : v.cols - 1 - done;
        const plait_dense vector = plait_dense_cols(v, j, 1);
        /* C -= tau v (v^H C) */
        plait_dense_multiply(1, plait_dense_adjoint(vector), c, 0, y);
        plait_dense_multiply(r->q.conjugated ? -conj(tau[j]) : -tau[j], vector, y, 1, c);
    }
}

/* Ranks that do not hold the panel pass no rows. */
static void reflect_group(const reflection *r, const plait_scalar *tau, plait_dense v,
                          plait_dense c)
{
    const int64_t w = v.cols, n = c.cols;
    const plait_dense terms = plait_dense_of(r->terms), sum = plait_dense_of(r->sum);
    if (!plait_dense_is_empty(terms)) {
        plait_dense_multiply(1, plait_dense_adjoint(v), c, 0, plait_dense_view(terms, 0, 0, w, n));
        find_gram(r, v, plait_dense_view(terms, 0, n, w, w));
    }
    plait_job_sum(r->job, 1, r->terms, 0, r->sum);
    if (!plait_job_ok(r->job) || v.rows == 0)
        return;
    const plait_dense z = plait_dense_view(sum, 0, 0, w, n);
    find_weights(r, tau, plait_dense_view(sum, 0, n, w, w), z);
    plait_dense_multiply(-1, v, z, 1, c);
}

static void move_c_to(reflection *r, plait_position holder)
{
    const plait_array from = plait_duplicate_at(r->c, r->holder), left = r->c;
    const plait_array to = plait_duplicate_at(r->spare, holder);
    if (plait_dist_same(from.dist, to.dist))
        return;
    plait_job_copy(r->job, from, to);
    r->c = r->spare;
    r->spare = left;
    r->holder = holder;
}

static void reflect_panel(reflection *r, plait_span panel)
{
    const int64_t k = panel.first, w = plait_span_length(panel), m = r->c.dist.rows - k;
    const plait_array stored = plait_view(r->q.vectors, k, k, m, w);
    const plait_position first = plait_locate(stored.dist, 0, 0).owner;
    const plait_position last = plait_locate(stored.dist, 0, w - 1).owner;
    if (first.row == last.row && first.col == last.col)
        move_c_to(r, first);
    const plait_array v = plait_view(plait_duplicate_at(r->v, r->holder), k, 0, m, w);
    plait_job_copy(r->job, r->conjugated ? plait_conjugated(stored) : stored, v);
    if (!plait_job_ok(r->job))
        return;
    plait_complete_vectors(v);

    plait_dense vectors = plait_dense_of(v);
    plait_dense c = plait_dense_of(plait_rows(r->c, k, m));
    if (plait_parts_along(v.dist, PLAIT_ROWS) == 1) {
        reflect_one_by_one(r, r->q.tau + k, vectors, c);
        return;
    }
    c.rows = vectors.rows;
    c.cols = r->c.dist.cols;
    vectors.cols = w;
    const int64_t last_group = (w - 1) / r->group * r->group;
    for (int64_t done = 0; done < w; done += r->group) {
        const int64_t j = r->q.transposed ? done : last_group - done;
        reflect_group(r, r->q.tau + k + j,
                      plait_dense_cols(vectors, j, plait_least(r->group, w - j)), c);
    }
}

/* Panels that end with the layout's blocks stay where they are. */
static plait_span panel_around(plait_dist dist, int64_t col, int64_t width, int64_t count)
{
    const plait_axis axis = plait_dist_axis(dist, PLAIT_COLS);
    plait_span block = {0, count};
    if (plait_parts_along(dist, PLAIT_COLS) > 1 && axis.block >= SHORTEST_REFLECTED_BLOCK) {
        const int64_t start = col - ((axis.align + col) % axis.block + axis.block) % axis.block;
        block = plait_span_common(block, (plait_span){start, start + axis.block});
    }
    const int64_t first = block.first + (col - block.first) / width * width;
    return (plait_span){first, plait_least(first + width, block.end)};
}

static void reflect_with_room(plait_job *job, plait_reflectors q, plait_array c)
{
    const plait_dist dist = q.vectors.dist;
    const int64_t count = plait_least(dist.rows, dist.cols), n = c.dist.cols;
    const int64_t width = plait_panel_width(job, dist, FEW_REFLECTED_WIDTH, count);
    plait_workspace space = plait_workspace_for(job);
    /* The transpose of Q is the adjoint of its conjugate. */
    reflection r = {.job = job,
                    .q = q,
                    .conjugated = q.conjugated != q.transposed,
                    .group = plait_job_spans_machines(job) ? 2 * REFLECTED_GROUP : REFLECTED_GROUP};
    plait_reserve(&space, plait_beside(dist, PLAIT_ROWS, width), &r.v);
    plait_reserve(&space, plait_beside(dist, PLAIT_ROWS, n), &r.c);
    plait_reserve(&space, r.c.dist, &r.spare);
    plait_reserve(&space, plait_everywhere(dist.mesh, r.group, n + r.group), &r.terms);
    plait_reserve(&space, r.terms.dist, &r.sum);
    if (!plait_workspace_open(&space))
        return;
    plait_share_clear(r.terms);
    plait_job_copy(job, c, plait_duplicate_at(r.c, r.holder));
    for (int64_t done = 0; done < count && plait_job_ok(job);) {
        const plait_span panel =
            panel_around(dist, q.transposed ? done : count - 1 - done, width, count);
        reflect_panel(&r, panel);
        done += plait_span_length(panel);
    }
    plait_job_copy(job, plait_duplicate_at(r.c, r.holder), c);
    plait_workspace_close(&space);
}

void plait_reflect_few(plait_job *job, plait_reflectors q, plait_array c)
{
    plait_working kept =
        plait_working_open(job, q.vectors, (plait_usage){PLAIT_READ, 2 * REFLECTED_GROUP, true});
    q.vectors = kept.array;
    if (plait_job_ok(job))
        reflect_with_room(job, q, c);
    plait_working_close(job, &kept);
}
