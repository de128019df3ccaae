/*
 * A short one-shot move between equal layouts, such as the axpy of an unblocked algorithm, whose
 * views are new in every step. Nothing travels, and each rank moves its one cell. So one plan
 * serves all layouts, and binding gives it the cell. A rank may choose this kind alone: the others
 * then find the local route, and all list the same fields for the agreement.
 */
#include "copy/binding.h"
#include "copy/local/overlap.h"
#include "copy/move_kind.h"
#include "dist/placement.h"

typedef struct aligned_plan {
    plait_plan plan;
    stage nothing_travels;
    aligned_move move;
} aligned_plan;

static bool has_equal_layouts(const plait_move *move)
{
    const plait_dist *const src = &move->src.dist;
    const plait_dist *const dst = &move->dst.dist;
    /* Layouts that are described differently are rarely equal, and are slow to compare. */
    for (int k = ROW; k <= COL; k++)
        if ((k == ROW ? src->rows : src->cols) > 1 && (src->axis_[k].block != dst->axis_[k].block ||
                                                       src->axis_[k].over != dst->axis_[k].over))
            return false;
    return move->op == PLAIT_REPLACE && move->alpha != 0 && move->src.type == move->dst.type &&
           !is_trapezoid(&move->src) && !is_trapezoid(&move->dst) && plait_grids_equal(src, dst);
}

bool plait_move_is_aligned(const plait_move *move, aligned_move *found)
{
    if (!has_equal_layouts(move))
        return false;
    const plait_dist *const dist = &move->dst.dist;
    cell held;
    const bool holds = plait_cell_at(dist, dist->mesh->here, &held);
    int64_t *const lengths = found->lengths;
    for (int k = ROW; k <= COL; k++)
        lengths[k] = holds ? plait_axis_count(&dist->axis_[k], held.part[k]) : 0;
    found->given = (move_list){1, move};
    const int64_t size = size_of(move->dst.type);
    if (capped_product(capped_product(lengths[ROW], lengths[COL]), size) >= THREADED_FROM)
        return false;
    const region from = share_region(&move->src, SOURCE);
    const region to = share_region(&move->dst, TARGET);
    const bool in_place = from.data == to.data && from.stride[ROW] == to.stride[ROW] &&
                          from.stride[COL] == to.stride[COL];
    return in_place || !intervals_meet(hull_of_matrix(from.data, size, lengths, from.stride),
                                       hull_of_matrix(to.data, size, lengths, to.stride));
}

static plait_status make(plait_plan *plan, const void *arguments)
{
    static const pack_ops none = {0};
    stage *const only = &((aligned_plan *)plan)->nothing_travels;
    (void)arguments;
    only->ops = &none;
    return plait_plan_add_stage(plan, only) ? PLAIT_OK : plait_no_memory("the plan");
}

static plait_status bind(plait_plan *plan, const void *arguments, int which)
{
    aligned_plan *const self = (aligned_plan *)plan;
    (void)which;
    self->move = *(const aligned_move *)arguments;
    self->nothing_travels.bytes_kept = self->move.lengths[ROW] * self->move.lengths[COL] *
                                       size_of(self->move.given.moves->dst.type);
    return PLAIT_OK;
}

static void finish(plait_plan *plan, const workspace *work)
{
    const aligned_move *const bound = &((const aligned_plan *)plan)->move;
    const plait_move *const move = bound->given.moves;
    const region from = share_region(&move->src, SOURCE);
    const region to = share_region(&move->dst, TARGET);
    transform how = plain_transform(PLAIT_REPLACE);
    how.by = (factors){move->alpha, move->beta, move->src.conjugated_};
    plait_region_move(work, 2, bound->lengths, &from, &how, &to, true);
}

const plan_kind plait_aligned_kind = {.size = sizeof(aligned_plan),
                                      .list_layouts = plait_moves_list_layouts,
                                      .make = make,
                                      .bind = bind,
                                      .suits_all_layouts = true,
                                      .list_factors = plait_moves_list_factors,
                                      .finish = finish,
                                      .describe_arguments = plait_moves_describe};
