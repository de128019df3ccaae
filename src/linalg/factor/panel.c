#include "linalg/factor/panel.h"

#include "base/tuning_linalg.h"

#include <math.h>

static int64_t shortest_shared(plait_job *job, int ranks, int64_t width, int64_t break_even)
{
    if (job->tuning.share_panels != PLAIT_AUTOMATIC || ranks == 1)
        return job->tuning.share_panels == PLAIT_ALWAYS ? 0 : INT64_MAX;
    if (plait_job_spans_machines(job))
        break_even *= NETWORK_DELAY;
    return (int64_t)((double)break_even * log2(ranks) * ranks / (ranks - 1)) / width;
}

void plait_panel_reserve(plait_panel_room *room, plait_pipeline *pipe, plait_workspace *space,
                         plait_dist matrix, int64_t width, int64_t break_even)
{
    room->job = space->job;
    room->pipe = pipe;
    room->meeting = NULL;
    room->shared_from =
        shortest_shared(space->job, plait_mesh_size(matrix.mesh), width, break_even);
    room->dealt_out = plait_dealt_out(matrix, PLAIT_ROWS, width);
    const int64_t rows = plait_greatest(plait_least(matrix.rows, room->shared_from),
                                        width + plait_local_rows(room->dealt_out));
    plait_reserve(space, plait_everywhere(matrix.mesh, rows, width), &room->local);
}

plait_panel plait_panel_fetch(const plait_panel_room *room, plait_array columns)
{
    plait_mesh *mesh = columns.dist.mesh;
    const int64_t m = columns.dist.rows, w = columns.dist.cols, ld = room->local.col_stride;
    const plait_position here = plait_mesh_position(mesh);
    plait_panel panel = {.shared = m >= room->shared_from};
    panel.leads = !panel.shared || (here.row == 0 && here.col == 0);

    const int64_t height = panel.shared ? w : m;
    const plait_dense all = plait_dense_of(room->local);
    panel.top = plait_wrap(plait_everywhere(mesh, height, w), columns.type, all.data, ld);
    panel.below = plait_wrap(
        plait_dist_view(room->dealt_out, room->dealt_out.rows - (m - height), 0, m - height, w),
        columns.type, plait_dense_at(all, height, 0), ld);
    panel.local = plait_dense_view(
        all, 0, 0, plait_local_rows(panel.top.dist) + plait_local_rows(panel.below.dist), w);

    plait_small_batch batch = plait_small_batch_empty();
    plait_small_batch_fill(&batch, plait_rows(columns, 0, height), panel.top);
    plait_small_batch_fill(&batch, plait_rows(columns, height, m - height), panel.below);
    (panel.shared ? plait_pipeline_send_first : plait_pipeline_send)(room->pipe, &batch);
    return panel;
}

/* A plan, unlike a single move, needs no agreement each time. */
void plait_panel_meet(plait_panel_room *room, plait_op op)
{
    plait_job *job = room->job;
    if (!room->meeting && plait_job_ok(job)) {
        const plait_move move = plait_move_reduce(room->said, op, room->heard);
        plait_job_record(job, plait_plan_batch(1, &move, &room->meeting));
    }
    if (plait_job_ok(job))
        plait_job_record(job, plait_run(room->meeting));
}

void plait_panel_send_result(const plait_panel *panel, plait_array result, plait_array dst,
                             plait_small_batch *batch)
{
    plait_small_batch_fill(batch, panel->shared ? plait_first_duplicate(result) : result, dst);
}

void plait_panel_send(const plait_panel *panel, plait_array dst, plait_small_batch *batch)
{
    const int64_t height = panel->top.dist.rows;
    plait_panel_send_result(panel, panel->top, plait_rows(dst, 0, height), batch);
    plait_small_batch_fill(batch, panel->below, plait_rows(dst, height, dst.dist.rows - height));
}

void plait_panel_release(plait_panel_room *room)
{
    plait_plan_free(room->meeting);
}
