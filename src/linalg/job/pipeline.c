#include "linalg/job/pipeline.h"

#include <stdlib.h>

void plait_pipeline_reserve(plait_pipeline *pipe, plait_workspace *space, plait_dist target,
                            plait_panel_shape shape)
{
    plait_job *job = space->job;
    pipe->job = job;
    pipe->turn = 0;
    pipe->behind = false;
    /* Within a machine a move is work for the cores themselves, so there is nothing to hide, and a
     * blocking move through shared memory is the cheapest. */
    pipe->looks_ahead = shape.depth > shape.width && job->tuning.look_ahead != PLAIT_NEVER &&
                        (job->tuning.look_ahead == PLAIT_ALWAYS || plait_job_spans_machines(job));
    for (int turn = 0; turn <= pipe->looks_ahead; turn++) {
        plait_reserve_as(space, plait_beside(target, PLAIT_ROWS, shape.width), job->type,
                         shape.left_by_rows, &pipe->beside_rows[turn]);
        plait_reserve_as(space, plait_beside(target, PLAIT_COLS, shape.width), job->type,
                         shape.right_by_rows, &pipe->beside_cols[turn]);
    }
}

void plait_pipeline_deal(plait_pipeline *pipe, plait_workspace *space, plait_dist panel)
{
    for (int turn = 0; turn <= pipe->looks_ahead; turn++)
        plait_reserve(space, panel, &pipe->dealt_out[turn]);
}

static plait_array part_of(const plait_array *panel, int64_t first, int64_t count, int64_t width)
{
    const bool all = count == panel->dist.rows && width == panel->dist.cols;
    return all ? *panel : plait_view(*panel, first, 0, count, width);
}

plait_array plait_pipeline_dealt(const plait_pipeline *pipe, int64_t first, int64_t count,
                                 int64_t width)
{
    return part_of(&pipe->dealt_out[pipe->turn], first, count, width);
}

plait_array plait_pipeline_rows(const plait_pipeline *pipe, int64_t first, int64_t count,
                                int64_t width)
{
    return part_of(&pipe->beside_rows[pipe->turn], first, count, width);
}

plait_array plait_pipeline_cols(const plait_pipeline *pipe, int64_t first, int64_t count,
                                int64_t width)
{
    return part_of(&pipe->beside_cols[pipe->turn], first, count, width);
}

static plait_update columns_of(plait_update update, int64_t first, int64_t count)
{
    update.right = plait_cols(update.right, first, count);
    update.target = plait_cols(update.target, first, count);
    return update;
}

static void perform(plait_job *job, plait_update update)
{
    if (plait_job_confirm(job))
        plait_share_multiply(update.alpha, update.left, update.right, update.beta, update.target);
}

/* MPI makes progress only when it is called, so test the plan between strips of the work. */
static plait_status work_beside(plait_job *job, plait_update work, plait_plan *plan)
{
    enum { STRIPS = 8, NARROWEST = 48 };
    const int64_t n = work.target.dist.cols;
    const int64_t narrowest = NARROWEST * (int64_t)plait_parts_along(work.target.dist, PLAIT_COLS);
    const int64_t strip = plait_greatest((n + STRIPS - 1) / STRIPS, narrowest);
    plait_status status = plait_start(plan);
    for (int64_t j = 0; j < n && status == PLAIT_OK;) {
        bool arrived = false;
        status = plait_test(plan, &arrived);
        const int64_t count = arrived ? n - j : plait_least(strip, n - j);
        perform(job, columns_of(work, j, count));
        j += count;
    }
    return status == PLAIT_OK ? plait_wait(plan) : status;
}

static void send_beside(plait_job *job, plait_update work, plait_parcel *parcel)
{
    plait_plan *plan = NULL;
    if (plait_job_ok(job))
        plait_job_record(job, plait_plan_batch(parcel->count, parcel->moves, &plan));
    if (plait_job_ok(job))
        plait_job_record(job, work_beside(job, work, plan));
    plait_plan_free(plan);
    parcel->count = 0;
}

/* Rounds a count of columns up, so that all ranks have as many of them. */
static int64_t even_columns(plait_dist dist, int64_t count)
{
    const int parts = plait_parts_along(dist, PLAIT_COLS);
    const int64_t block = plait_dist_axis(dist, PLAIT_COLS).block;
    const bool periodic = parts > 1 && block > 0 && block <= dist.cols / 2 / parts;
    const int64_t period = periodic ? block * parts : 1;
    return plait_least((count + period - 1) / period * period, dist.cols);
}

void plait_pipeline_send(plait_pipeline *pipe, plait_parcel *parcel)
{
    if (pipe->behind && parcel->count > 0) {
        send_beside(pipe->job, pipe->backlog, parcel);
        pipe->behind = false;
        return;
    }
    plait_pipeline_finish(pipe);
    plait_job_deliver(pipe->job, parcel);
}

void plait_pipeline_send_first(plait_pipeline *pipe, plait_parcel *parcel)
{
    if (!pipe->behind || parcel->count == 0) {
        plait_job_deliver(pipe->job, parcel);
        return;
    }
    const plait_dist dist = pipe->backlog.target.dist;
    const int64_t part = even_columns(dist, dist.cols / 3);
    send_beside(pipe->job, columns_of(pipe->backlog, 0, part), parcel);
    pipe->backlog = columns_of(pipe->backlog, part, dist.cols - part);
    pipe->behind = part < dist.cols;
}

void plait_pipeline_update(plait_pipeline *pipe, plait_update update, int64_t urgent)
{
    const int64_t n = update.target.dist.cols;
    const int64_t now = pipe->looks_ahead ? even_columns(update.target.dist, llabs(urgent)) : n;
    pipe->turn ^= pipe->looks_ahead;
    pipe->behind = now < n;
    if (!pipe->behind) {
        perform(pipe->job, update);
        return;
    }
    perform(pipe->job, columns_of(update, urgent < 0 ? n - now : 0, now));
    pipe->backlog = columns_of(update, urgent < 0 ? 0 : now, n - now);
}

void plait_pipeline_finish(plait_pipeline *pipe)
{
    if (pipe->behind)
        perform(pipe->job, pipe->backlog);
    pipe->behind = false;
}
