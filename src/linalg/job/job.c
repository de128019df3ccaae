/* A job's beginning, moves and end. */
#include "linalg/job/job.h"

#include "linalg/local/threads.h"

#include <inttypes.h>
#include <string.h>

static bool start_running(plait_job *job, bool taking_part)
{
    job->running = taking_part && plait_job_ok(job);
    if (job->running)
        plait_threads_claim(job->tuning.threads);
    return job->running;
}

bool plait_job_begin(plait_job *job)
{
    plait_job_check_operands(job);
    plait_job_value(job, "the tuning's width", job->tuning.width);
    plait_job_value(job, "the tuning's threads", job->tuning.threads);
    plait_job_value(job, "the tuning's look_ahead", job->tuning.look_ahead);
    plait_job_value(job, "the tuning's share_panels", job->tuning.share_panels);
    plait_job_value(job, "the tuning's rebalance", job->tuning.rebalance);
    bool taking_part = false;
    job->status = plait_agree(job->call, job->operand_count, job->operands, job->value_count,
                              job->values, job->status, &taking_part);
    job->refused = !plait_job_ok(job);
    return start_running(job, taking_part);
}

bool plait_job_begin_locally(plait_job *job)
{
    for (int i = 0; i < job->operand_count; i++)
        plait_job_require(job, plait_dist_is_grid(job->operands[i].array.dist),
                          "%s is tiled or a diagonal, so it has no local matrix",
                          job->operands[i].name);
    plait_job_check_operands(job);
    if (!plait_job_ok(job))
        return false;
    const plait_array target = job->operands[job->operand_count - 1].array;
    return start_running(job, !plait_dense_is_empty(plait_dense_of(target)));
}

plait_status plait_job_end(plait_job *job)
{
    if (job->running)
        plait_threads_release();
    /* An agreement has put a name in front already: if the calls differ, the first rank's. */
    if (!plait_job_ok(job) && !job->refused &&
        strncmp(plait_last_error(), job->call, strlen(job->call)) != 0)
        plait_fail(job->status, "%s: %s", job->call, plait_last_error());
    return job->status;
}

plait_status plait_job_end_at(plait_job *job, int64_t *failed_at)
{
    if (failed_at)
        *failed_at = job->failed_at;
    return plait_job_end(job);
}

bool plait_job_agree(plait_job *job, plait_status verdict)
{
    if (plait_job_ok(job))
        job->status = plait_agree(job->call, job->several_meshes ? job->operand_count : 1,
                                  job->operands, 0, NULL, verdict, NULL);
    return plait_job_ok(job);
}

void plait_job_record(plait_job *job, plait_status status)
{
    /* The ranks of the other meshes have not heard of a failure, and would wait for ever. */
    if (job->several_meshes)
        plait_job_agree(job, status);
    else if (plait_job_ok(job))
        job->status = status;
}

plait_job plait_job_on_first_mesh(const plait_job *job)
{
    plait_job part = *job;
    part.several_meshes = false;
    part.inside = plait_mesh_rank(job->operands[0].array.dist.mesh) != PLAIT_NONE;
    return part;
}

void plait_job_fail_at(plait_job *job, int64_t column, const char *problem)
{
    if (column < 0 || !plait_job_ok(job))
        return;
    job->failed_at = column;
    job->status = plait_fail(PLAIT_ERR_NUMERIC, "%s at column %" PRId64, problem, column);
}

int64_t plait_job_width(const plait_job *job, int64_t preferred, int64_t most)
{
    const int64_t width = job->tuning.width > 0 ? job->tuning.width : preferred;
    return plait_greatest(1, plait_least(width, most));
}

void plait_job_copy(plait_job *job, plait_array src, plait_array dst)
{
    if (plait_job_ok(job) && src.dist.rows > 0 && src.dist.cols > 0)
        plait_job_record(job, plait_copy(src, dst));
}

void plait_job_sum(plait_job *job, plait_scalar alpha, plait_array src, plait_scalar beta,
                   plait_array dst)
{
    if (plait_job_ok(job) && src.dist.rows > 0 && src.dist.cols > 0)
        plait_job_record(job, plait_reduce_add(alpha, src, beta, dst));
}

void plait_job_scale(plait_job *job, plait_scalar alpha, plait_array a)
{
    if (plait_job_ok(job) && alpha != 1)
        plait_job_record(job, plait_add(0, a, alpha, a));
}

void plait_parcel_add(plait_parcel *parcel, plait_array src, plait_array dst)
{
    if (src.dist.rows > 0 && src.dist.cols > 0)
        parcel->moves[parcel->count++] = plait_move_copy(src, dst);
}

plait_array plait_parcel_fetch(plait_parcel *parcel, plait_array src, plait_array buffer)
{
    if (plait_array_traits(src).trapezoid)
        plait_dense_scale(0, plait_dense_of(buffer));
    else if (plait_dist_same(src.dist, buffer.dist))
        return src;
    plait_parcel_add(parcel, src, buffer);
    return buffer;
}

void plait_job_deliver(plait_job *job, plait_parcel *parcel)
{
    if (plait_job_ok(job) && parcel->count > 0)
        plait_job_record(job, plait_batch(parcel->count, parcel->moves));
    parcel->count = 0;
}

plait_array plait_list_on(plait_mesh *mesh, plait_type type, int64_t count, void *values)
{
    return plait_wrap(plait_multiscalar(mesh, PLAIT_ALL, PLAIT_ALL, count, 1), type, values, count);
}

void plait_job_share(plait_job *job, plait_array list)
{
    for (int i = 0; job->several_meshes && i < job->operand_count; i++) {
        plait_mesh *mesh = job->operands[i].array.dist.mesh;
        if (mesh != list.dist.mesh)
            plait_job_copy(job, list, plait_list_on(mesh, list.type, list.dist.rows, list.data));
    }
}

void plait_job_combine(plait_job *job, plait_op op, plait_array list)
{
    if (!plait_job_ok(job))
        return;
    plait_scalar mine[4];
    memcpy(mine, list.data, (size_t)(list.dist.rows * plait_type_size(list.type)));
    const plait_array part = plait_list_on(list.dist.mesh, list.type, list.dist.rows, mine);
    plait_job_record(job, plait_reduce(part, op, list));
    plait_job_share(job, list);
}

int64_t plait_job_first(plait_job *job, plait_mesh *mesh, int64_t found)
{
    plait_job_combine(job, PLAIT_MIN, plait_list_on(mesh, PLAIT_INT64, 1, &found));
    return found == INT64_MAX ? -1 : found;
}
