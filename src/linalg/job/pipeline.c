#include "linalg/job/pipeline.h"

#include <stdlib.h>

/* Within a machine a move is work for the cores themselves, so there is nothing to hide, and a
 * blocking move through shared memory is the cheapest. */
static bool spans_machines(plait_job *job, plait_mesh *mesh)
{
    int32_t spans = plait_mesh_machine_ranks(mesh) < plait_mesh_size(mesh);
    plait_job_combine(job, PLAIT_MAX, plait_list_on(mesh, PLAIT_INT32, 1, &spans));
    return spans != 0;
}

void plait_pipeline_reserve(plait_pipeline *pipe, plait_workspace *space, plait_dist target,
                            plait_panel_shape shape)
{
    plait_job *job = space->job;
    pipe->job = job;
    pipe->turn = 0;
    pipe->behind = false;
    pipe->looks_ahead =
        shape.depth > shape.width && job->tuning.look_ahead != PLAIT_NEVER &&
        (job->tuning.look_ahead == PLAIT_ALWAYS || spans_machines(job, target.mesh));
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

plait_array plait_pipeline_dealt(const plait_pipeline *pipe, int64_t first, int64_t count,
                                 int64_t width)
{
    return plait_view(pipe->dealt_out[pipe->turn], first, 0, count, width);
}

plait_array plait_pipeline_rows(const plait_pipeline *pipe, int64_t first, int64_t count,
                                int64_t width)
{
    return plait_view(pipe->beside_rows[pipe->turn], first, 0, count, width);
}

plait_array plait_pipeline_cols(const plait_pipeline *pipe, int64_t first, int64_t count,
                                int64_t width)
{
    return plait_view(pipe->beside_cols[pipe->turn], first, 0, count, width);
}

static plait_update columns_of(plait_update update, int64_t first, int64_t count)
{
    update.right = plait_cols(update.right, first, count);
    update.target = plait_cols(update.target, first, count);
    return update;
}

static void perform(const plait_job *job, plait_update update)
{
    if (plait_job_ok(job))
        plait_share_multiply(update.alpha, update.left, update.right, update.beta, update.target);
}

/* MPI makes progress only when it is called, so test the plan between strips of the backlog. */
static plait_status work_beside(plait_pipeline *pipe, plait_plan *plan)
{
    enum { STRIPS = 8 };
    const int64_t n = pipe->backlog.target.dist.cols, strip = (n + STRIPS - 1) / STRIPS;
    plait_status status = plait_start(plan);
    for (int64_t j = 0; j < n && status == PLAIT_OK;) {
        bool arrived = false;
        status = plait_test(plan, &arrived);
        const int64_t count = arrived ? n - j : plait_least(strip, n - j);
        perform(pipe->job, columns_of(pipe->backlog, j, count));
        j += count;
    }
    return status == PLAIT_OK ? plait_wait(plan) : status;
}

void plait_pipeline_send(plait_pipeline *pipe, plait_parcel *parcel)
{
    plait_job *job = pipe->job;
    if (!pipe->behind || parcel->count == 0 || !plait_job_ok(job)) {
        plait_pipeline_finish(pipe);
        plait_job_deliver(job, parcel);
        return;
    }
    plait_plan *plan = NULL;
    plait_job_record(job, plait_plan_batch(parcel->count, parcel->moves, &plan));
    if (plait_job_ok(job))
        plait_job_record(job, work_beside(pipe, plan));
    plait_plan_free(plan);
    parcel->count = 0;
    pipe->behind = false;
}

void plait_pipeline_update(plait_pipeline *pipe, plait_update update, int64_t urgent)
{
    const int64_t now = llabs(urgent), later = update.target.dist.cols - now;
    pipe->turn ^= pipe->looks_ahead;
    pipe->behind = pipe->looks_ahead && later > 0;
    if (!pipe->behind) {
        perform(pipe->job, update);
        return;
    }
    perform(pipe->job, columns_of(update, urgent < 0 ? later : 0, now));
    pipe->backlog = columns_of(update, urgent < 0 ? 0 : now, later);
}

void plait_pipeline_finish(plait_pipeline *pipe)
{
    if (pipe->behind)
        perform(pipe->job, pipe->backlog);
    pipe->behind = false;
}
