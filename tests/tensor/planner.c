#include "tensor/planner.h"

#include "tensor/moves/tensor_plan.h"

#include <stdlib.h>
#include <time.h>

static double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* What plait_boxes_create does on one rank, once it has gathered the boxes. */
static plait_status name_boxes(planner_job job, const plait_boxes *bricks, plait_boxes **given,
                               double *seconds)
{
    const int ranks = mesh_size(bricks->mesh);
    box *const all = calloc((size_t)ranks, sizeof *all);
    if (!all)
        return plait_no_memory("the boxes");
    for (int rank = 0; rank < ranks; rank++)
        all[rank] = plait_even_box(bricks, (int)((rank * INT64_C(40503) + 5) % ranks));
    all[job.rank].end[0] += job.stretch;
    const double start = seconds_now();
    plait_status status = plait_boxes_new(bricks->mesh, 3, bricks->lengths, given);
    if (status == PLAIT_OK)
        status = plait_boxes_learn(*given, all);
    free(all);
    TRY(status);
    TRY(plait_boxes_check_overlap(*given, job.rank));
    TRY(plait_boxes_check_gaps(*given));
    *seconds = seconds_now() - start;
    return PLAIT_OK;
}

static plait_status plan_on(planner_job job, plait_mesh *mesh, plait_boxes *boxes[3],
                            planner_costs *costs)
{
    const int64_t lengths[] = {job.length, job.length, job.length};
    const bool slabs = job.which == SLABS_TO_SLABS;
    const bool given = job.which == GIVEN_TO_PENCILS || job.which == GHOSTS_OF_GIVEN;
    const double start = seconds_now();
    TRY(slabs ? plait_boxes_slabs(mesh, 3, lengths, 0, &boxes[SOURCE])
        : job.which == PENCILS_TO_PENCILS
            ? plait_boxes_pencils(mesh, 3, lengths, 0, 2, &boxes[SOURCE])
            : plait_boxes_bricks(mesh, 3, lengths, NULL, &boxes[given ? 2 : SOURCE]));
    costs->boxes_seconds = seconds_now() - start;
    if (given)
        TRY(name_boxes(job, boxes[2], &boxes[SOURCE], &costs->boxes_seconds));
    TRY(slabs ? plait_boxes_slabs(mesh, 3, lengths, 1, &boxes[TARGET])
              : plait_boxes_pencils(mesh, 3, lengths, 0, 1, &boxes[TARGET]));

    const plait_tensor_move move =
        plait_tensor_move_copy(plait_tensor_blank(boxes[SOURCE], PLAIT_DOUBLE),
                               plait_tensor_blank(boxes[TARGET], PLAIT_DOUBLE));
    memcpy(costs->counts[SOURCE], move.src.count, sizeof costs->counts[SOURCE]);
    memcpy(costs->counts[TARGET], move.dst.count, sizeof costs->counts[TARGET]);
    const ghost_exchange ghosts = {3, true, {2, 2, 2}, {true, true, true}, .corners = true};
    const tensor_list call = job.which >= GHOSTS_OF_BRICKS
                                 ? (tensor_list){1, .fields = &move.src, .ghosts = &ghosts}
                                 : (tensor_list){1, .moves = &move};
    const plan_conditions wanted = {plait_default_options, job.rank, .ranks = mesh_size(mesh)};
    plait_plan *plan = NULL;
    const double planning = seconds_now();
    TRY(plait_tensors_plan_offline(call, &wanted, &plan));
    costs->plan_seconds = seconds_now() - planning;
    costs->plan_bytes = plan->memory.total;
    const plait_status status = plait_plan_get_info(plan, &costs->info);
    plait_plan_free(plan);
    return status;
}

plait_status plan_alone(planner_job job, planner_costs *costs)
{
    plait_mesh *const mesh = plait_mesh_offline(job.side * job.side, job.rank, job.side, job.side,
                                                PLAIT_COL_MAJOR, NULL);
    plait_boxes *boxes[3] = {NULL};
    const plait_status status =
        mesh ? plan_on(job, mesh, boxes, costs) : plait_no_memory("the mesh");
    for (int i = 0; i < 3; i++)
        plait_boxes_free(boxes[i]);
    plait_mesh_free(mesh);
    return status;
}
