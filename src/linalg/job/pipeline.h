/*
 * Look-ahead, written once. The blocked algorithms all repeat two steps on a matrix that stays in
 * place: send panels to lie beside its rows and columns, then update it with their product.
 *
 * With look-ahead, an update does only the columns that the next panel is made from, and leaves
 * the rest as a backlog. The next send starts its moves, works the backlog off while they travel,
 * and waits. Two sets of panels take turns. Without look-ahead, both steps just do what they say.
 */
#ifndef PLAIT_LINALG_PIPELINE_H
#define PLAIT_LINALG_PIPELINE_H

#include "linalg/job/workspace.h"

/* target = alpha * left * right + beta * target, on the shares */
typedef struct plait_update {
    plait_scalar alpha;
    plait_array left, right;
    plait_scalar beta;
    plait_array target;
} plait_update;

typedef struct plait_pipeline {
    plait_job *job;
    bool looks_ahead, behind, left_by_rows;
    int turn;
    plait_array beside_rows[2], beside_cols[2], dealt_out[2];
    plait_update backlog;
} plait_pipeline;

typedef struct plait_panel_shape {
    int64_t width;
    int64_t depth;                    /* the widths of all steps together */
    bool left_by_rows, right_by_rows; /* row-major storage */
} plait_panel_shape;

/* Collective. The pipeline is ready once the workspace is open. */
void plait_pipeline_reserve(plait_pipeline *pipe, plait_workspace *space, plait_dist target,
                            plait_panel_shape shape);

/* Adds a panel that is dealt over all ranks, and stored like the left one. It too takes turns,
 * since it may serve as one of the others. */
void plait_pipeline_deal(plait_pipeline *pipe, plait_workspace *space, plait_dist panel);

/* This step's panels, beside `count` rows or columns of the target. All are count x width. */
plait_array plait_pipeline_rows(const plait_pipeline *pipe, int64_t first, int64_t count,
                                int64_t width);
plait_array plait_pipeline_cols(const plait_pipeline *pipe, int64_t first, int64_t count,
                                int64_t width);
plait_array plait_pipeline_dealt(const plait_pipeline *pipe, int64_t first, int64_t count,
                                 int64_t width);

/* Delivers the batch and clears the backlog, whose target the batch must not touch. */
void plait_pipeline_send(plait_pipeline *pipe, plait_small_batch *batch);
/* For the first of two sends in a step: it leaves some of the backlog for the second. */
void plait_pipeline_send_first(plait_pipeline *pipe, plait_small_batch *batch);
/* Ends a step. Only the first `urgent` columns of the target, or if that is negative the last, are
 * sure to be done before the next send or finish. */
void plait_pipeline_update(plait_pipeline *pipe, plait_update update, int64_t urgent);
void plait_pipeline_finish(plait_pipeline *pipe);

#endif
