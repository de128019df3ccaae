/* A job's moves. A copy whose entries are on the right ranks already is done there without a word
 * to anybody, so that no rank waits for another. */
#include "base/tuning_linalg.h"
#include "linalg/job/layouts.h"

#include <string.h>

static bool has_short_runs(plait_dist src, plait_dist dst, plait_along along)
{
    return plait_parts_along(src, along) < plait_parts_along(dst, along) &&
           plait_dist_axis(dst, along).block < SHORT_TAKEN_RUN;
}

/* All ranks get the same answer. */
static bool is_at_hand(const plait_array *src, const plait_array *dst)
{
    if (src->type != dst->type || !plait_routines_for(src->type) ||
        !plait_covers(src->dist, dst->dist))
        return false;
    const double entries = plait_mean_share(dst->dist);
    return entries <= MOST_TAKEN_IN_SHORT_RUNS ||
           (entries <= MOST_TAKEN && !has_short_runs(src->dist, dst->dist, PLAIT_ROWS) &&
            !has_short_runs(src->dist, dst->dist, PLAIT_COLS));
}

static bool is_empty(const plait_array *a)
{
    return a->dist.rows == 0 || a->dist.cols == 0;
}

void plait_job_batch(plait_job *job, int count, const plait_move *moves)
{
    if (!job->unconfirmed) {
        if (plait_job_ok(job))
            plait_job_record(job, plait_batch(count, moves));
        return;
    }
    job->unconfirmed = false;
    job->status = plait_agree_and_batch(job->call, job->operand_count, job->operands,
                                        job->value_count, job->values, job->status, count, moves);
    job->refused = !plait_job_ok(job);
}

void plait_job_copy(plait_job *job, plait_array src, plait_array dst)
{
    if (!plait_job_ok(job) || is_empty(&src))
        return;
    if (!is_at_hand(&src, &dst))
        plait_job_batch(job, 1, &(plait_move){src, dst, 1, 0, PLAIT_REPLACE});
    else if (plait_job_confirm(job))
        plait_share_take(src, dst);
}

void plait_job_sum(plait_job *job, plait_scalar alpha, plait_array src, plait_scalar beta,
                   plait_array dst)
{
    if (plait_job_ok(job) && !is_empty(&src))
        plait_job_batch(job, 1, &(plait_move){src, dst, alpha, beta, PLAIT_SUM});
}

void plait_job_scale(plait_job *job, plait_scalar alpha, plait_array a)
{
    if (!plait_job_confirm(job) || alpha == 1)
        return;
    if (plait_is_grid(&a.dist) && plait_routines_for(a.type))
        plait_share_scale(alpha, a);
    else
        plait_job_record(job, plait_add(0, a, alpha, a));
}

void plait_small_batch_add(plait_small_batch *batch, plait_array src, plait_array dst)
{
    if (!is_empty(&src))
        batch->moves[batch->count++] = plait_move_copy(src, dst);
}

void plait_small_batch_fill(plait_small_batch *batch, plait_array src, plait_array buffer)
{
    if (is_empty(&src))
        return;
    if (is_at_hand(&src, &buffer))
        plait_share_take(src, buffer);
    else
        plait_small_batch_add(batch, src, buffer);
}

plait_array plait_small_batch_fetch(plait_small_batch *batch, plait_array src, plait_array buffer)
{
    if (plait_array_traits(src).trapezoid)
        plait_dense_scale(0, plait_dense_of(buffer));
    else if (plait_dist_same(src.dist, buffer.dist))
        return src;
    plait_small_batch_fill(batch, src, buffer);
    return buffer;
}

void plait_job_deliver(plait_job *job, plait_small_batch *batch)
{
    if (plait_job_ok(job) && batch->count > 0)
        plait_job_batch(job, batch->count, batch->moves);
    batch->count = 0;
}

plait_array plait_list_on(plait_mesh *mesh, plait_type type, int64_t count, void *values)
{
    return plait_wrap(plait_everywhere(mesh, count, 1), type, values, count);
}

void plait_job_share(plait_job *job, plait_array list)
{
    for (int i = 0; job->several_meshes && i < job->operand_count; i++) {
        plait_mesh *mesh = job->operands[i].array.dist.mesh;
        if (mesh != list.dist.mesh)
            plait_job_copy(job, list, plait_list_on(mesh, list.type, list.dist.rows, list.data));
    }
}

void plait_job_equalise(plait_job *job, int count, const plait_array *results)
{
    plait_mesh *mesh = results[0].dist.mesh;
    if (plait_mesh_size(mesh) == 1)
        return;
    uint64_t sum = 0;
    for (const plait_array *a = results; a < results + count; a++) {
        const int64_t size = plait_type_size(a->type), cols = plait_local_cols(a->dist);
        const int64_t highest = plait_array_traits(*a).highest;
        for (int64_t j = 0; j < cols; j++) {
            const int64_t top = plait_greatest(j - highest, 0);
            sum = plait_checksum(sum, (const char *)a->data + (top + j * a->col_stride) * size,
                                 (a->dist.rows - top) * size);
        }
    }
    double extremes[] = {(double)(sum >> 11), -(double)(sum >> 11)};
    plait_job_combine_reals(job, mesh, PLAIT_MAX, 2, extremes);
    for (int i = 0; i < count && extremes[0] != -extremes[1]; i++)
        plait_job_batch(
            job, 1,
            &(plait_move){plait_first_duplicate(results[i]), results[i], 1, 0, PLAIT_REPLACE});
}
