#include "linalg/job/pipeline.h"

#include "base/tuning_linalg.h"

#include <stdlib.h>

static bool is_worth_hiding(const plait_job *job, plait_dist target, int64_t width)
{
    const double bytes = plait_longer_side(target) * (double)(width * plait_type_size(job->type));
    return plait_chosen(job->tuning.look_ahead, bytes >= WORTH_HIDING);
}

/* Within a machine a move is work for the cores themselves, so there is nothing to hide. The same
 * goes for two cores with a fast link to themselves. It takes more of them to wait for a link. */
static bool waits_for_network(plait_job *job, const plait_mesh *mesh)
{
    return (plait_mesh_size(mesh) > 2 || job->tuning.threads > 1) && plait_job_spans_machines(job);
}

void plait_pipeline_reserve(plait_pipeline *pipe, plait_workspace *space, plait_dist target,
                            plait_panel_shape shape)
{
    plait_job *job = space->job;
    pipe->job = job;
    pipe->turn = 0;
    pipe->behind = false;
    pipe->left_by_rows = shape.left_by_rows;
    pipe->looks_ahead =
        shape.depth > shape.width && is_worth_hiding(job, target, shape.width) &&
        (job->tuning.look_ahead == PLAIT_ALWAYS || waits_for_network(job, target.mesh));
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
        plait_reserve_as(space, panel, pipe->job->type, pipe->left_by_rows, &pipe->dealt_out[turn]);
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

static plait_update rows_of(plait_update update, int64_t first, int64_t count)
{
    update.left = plait_rows(update.left, first, count);
    update.target = plait_rows(update.target, first, count);
    return update;
}

/* MPI makes progress only when it is called, and over TCP by one packet at a time. */
static plait_status make_progress(plait_plan *plan)
{
    plait_status status = PLAIT_OK;
    bool arrived = false;
    for (int i = 0; i < TESTS_BETWEEN_STRIPS && !arrived && status == PLAIT_OK; i++)
        status = plait_test(plan, &arrived);
    return status;
}

/* BLAS packs one factor again for each strip, so the strips are few, and cut the longer one. They
 * do not depend on when the data arrives, so neither does the rounding. */
static plait_status work_beside(plait_job *job, plait_update work, plait_plan *plan)
{
    static const int sixteenths[] = {0, 2, 6, 11, 16};
    const plait_dist dist = work.target.dist;
    const bool by_rows = plait_local_rows(dist) > plait_local_cols(dist);
    const int64_t length = by_rows ? dist.rows : dist.cols;
    plait_status status = plait_start(plan);
    for (int i = 0; i < 4 && status == PLAIT_OK; i++) {
        const int64_t first = length * sixteenths[i] / 16, end = length * sixteenths[i + 1] / 16;
        perform(job, (by_rows ? rows_of : columns_of)(work, first, end - first));
        status = make_progress(plan);
    }
    return status == PLAIT_OK ? plait_wait(plan) : status;
}

static void send_beside(plait_job *job, plait_update work, plait_small_batch *batch)
{
    plait_plan *plan = NULL;
    if (plait_job_ok(job))
        plait_job_record(job, plait_plan_batch(batch->count, batch->moves, &plan));
    if (plait_job_ok(job))
        plait_job_record(job, work_beside(job, work, plan));
    plait_plan_free(plan);
    batch->count = 0;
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

void plait_pipeline_send(plait_pipeline *pipe, plait_small_batch *batch)
{
    if (pipe->behind && batch->count > 0) {
        send_beside(pipe->job, pipe->backlog, batch);
        pipe->behind = false;
        return;
    }
    plait_pipeline_finish(pipe);
    plait_job_deliver(pipe->job, batch);
}

void plait_pipeline_send_first(plait_pipeline *pipe, plait_small_batch *batch)
{
    if (!pipe->behind || batch->count == 0) {
        plait_job_deliver(pipe->job, batch);
        return;
    }
    const plait_dist dist = pipe->backlog.target.dist;
    const int64_t part = even_columns(dist, dist.cols / 3);
    send_beside(pipe->job, columns_of(pipe->backlog, 0, part), batch);
    pipe->backlog = columns_of(pipe->backlog, part, dist.cols - part);
    pipe->behind = part < dist.cols;
}

void plait_pipeline_update(plait_pipeline *pipe, plait_update update, int64_t urgent)
{
    const int64_t n = update.target.dist.cols;
    const bool hides =
        pipe->looks_ahead && is_worth_hiding(pipe->job, update.target.dist, update.left.dist.cols);
    const int64_t now = hides ? even_columns(update.target.dist, llabs(urgent)) : n;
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
