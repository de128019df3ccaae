#include "copy/move_kind.h"

#include "copy/binding.h"

static bool allocate_binding(move_plan *self, binding *made)
{
    pool *const memory = &self->plan.memory;
    made->given = plait_pool_take(memory, self->plan.conditions.persistent ? self->count : 0,
                                  sizeof(plait_move));
    made->moves = made->given ? plait_pool_take(memory, self->count, sizeof(bound_move)) : NULL;
    return made->moves != NULL;
}

static plait_status make(plait_plan *plan, const void *arguments)
{
    move_plan *const self = (move_plan *)plan;
    const move_list *const given = arguments;
    self->count = given->count;
    bool made = allocate_binding(self, self->bindings);
    for (int i = 0; made && i < given->count; i++) {
        const bool transposed =
            plan->conditions.choice.storage_order != 0 && given->moves[i].dst.row_major_;
        made = plait_bound_move_init(&self->bindings->moves[i], &given->moves[i], transposed,
                                     plan->conditions.rank, &plan->memory);
    }
    return made && plait_plan_route(self) ? PLAIT_OK : plait_no_memory("the plan");
}

static void unbind(plait_plan *plan, int which)
{
    move_plan *const self = (move_plan *)plan;
    binding *const bound = &self->bindings[which];
    if (bound->snapshots.data)
        plait_memory_block_release(&bound->snapshots);
    for (int i = 0; bound->holds_given && i < self->count; i++) {
        plait_array_release(&bound->given[i].src);
        plait_array_release(&bound->given[i].dst);
    }
    bound->holds_given = false;
    plan->bound_bytes[which] = 0;
}

static plait_status bind(plait_plan *plan, const void *arguments, int which)
{
    move_plan *const self = (move_plan *)plan;
    const plait_move *const moves = ((const move_list *)arguments)->moves;
    binding *const bound = &self->bindings[which];
    if (!bound->moves) {
        if (!allocate_binding(self, bound))
            return plait_no_memory("the plan");
        memcpy(bound->moves, self->bindings[!which].moves,
               (size_t)self->count * sizeof(bound_move));
    }
    plait_binding_set(bound, self->count, moves);
    TRY(plait_moves_find_overlaps(bound->moves, self->count));
    TRY(plait_binding_reserve_snapshots(bound, self->count));
    plan->bound_bytes[which] = bound->snapshots.bytes;
    bound->holds_given = plan->conditions.persistent;
    for (int i = 0; bound->holds_given && i < self->count; i++) {
        bound->given[i] = moves[i];
        plait_array_retain(&moves[i].src);
        plait_array_retain(&moves[i].dst);
    }
    return PLAIT_OK;
}

static region region_of(const piece *of, numbering side, const workspace *work)
{
    const move_phase *const part = (const move_phase *)of->phase;
    const store where = part->stores[side];
    if (where == IN_TEMPORARY) {
        const plait_type type = part->phase.types[TARGET];
        return (region){work->temporary,
                        {size_of(type), part->temporary_rows * size_of(type)},
                        {part->temporary_origin[ROW], part->temporary_origin[COL]},
                        {side, side},
                        .type = type};
    }
    const bound_move *const bound =
        bound_move_at((const move_plan *)part->phase.plan, part->phase.move);
    const numbering operand = where == IN_TARGET ? TARGET : SOURCE;
    if (operand == side) /* returned in place, which short calls notice */
        return plait_bound_region(bound, side, of->storage[side]);
    region made = plait_bound_region(bound, operand, of->storage[side]);
    made.by[ROW] = made.by[COL] = side;
    return made;
}

static transform transform_of(const phase *of)
{
    const plait_move *const move = &bound_move_at((const move_plan *)of->plan, of->move)->move;
    transform made = plain_transform(move->op);
    if (((const move_phase *)of)->scales)
        made.by = (factors){move->alpha, move->beta, move->src.conjugated_};
    return made;
}

static void take_snapshots(plait_plan *plan, const workspace *work)
{
    const move_plan *const self = (const move_plan *)plan;
    if (plan->bound_bytes[plan->bound] > 0)
        plait_binding_take_snapshots(&self->bindings[plan->bound], self->count, work);
}

/* The mesh in whose scopes the plan's collective runs, if it has one and this rank is a member. */
static plait_mesh *mesh_of_collective(const move_plan *self)
{
    plait_mesh *const mesh = bound_move_at(self, 0)->move.dst.dist.mesh;
    return self->collective && mesh->members.me != PLAIT_NONE ? mesh : NULL;
}

static bool lacks_comm(const plait_plan *plan)
{
    const move_plan *const self = (const move_plan *)plan;
    const plait_mesh *const mesh = mesh_of_collective(self);
    return mesh && !mesh->scope_comms[self->scope.varying].exists;
}

static plait_status make_comm(plait_plan *plan)
{
    const move_plan *const self = (const move_plan *)plan;
    plait_mesh *const mesh = mesh_of_collective(self);
    return mesh ? plait_mesh_make_scope_comm(mesh, self->scope.varying) : PLAIT_OK;
}

const plan_kind plait_move_kind = {.size = sizeof(move_plan),
                                   .list_layouts = plait_moves_list_layouts,
                                   .make = make,
                                   .bind = bind,
                                   .unbind = unbind,
                                   .region_of = region_of,
                                   .transform_of = transform_of,
                                   .list_factors = plait_moves_list_factors,
                                   .prepare = take_snapshots,
                                   .lacks_comm = lacks_comm,
                                   .make_comm = make_comm,
                                   .describe_arguments = plait_moves_describe};
