/*
 * Small reductions among many ranks, in a logarithmic number of stages. The duplicates swap and
 * combine their whole temporaries, along the same tree that transform.c combines in one place, so
 * the bits are the same. Ranks beyond a power of two hand theirs over first, and get the result
 * last.
 */
#include "copy/plan/pieces.h"

typedef enum { SENDS = 1, COMBINES = 2, REPLACES = 4 } step_part;

typedef struct step {
    stage stage;
    flow flows[2];
    plait_op op;
    plait_type type;
    int64_t entries;
    bool peer_is_left;
} step;

static int64_t measure(const stage *self, const workspace *work, direction way, int index,
                       int64_t round, message *in_place)
{
    (void)work, (void)round, (void)in_place;
    return self->flows[way][index].total;
}

static void pack(stage *self, const workspace *work, int index, int64_t round, byte *buffer)
{
    (void)round;
    memcpy(buffer, work->temporary, (size_t)self->flows[SENT][index].total);
}

static void deliver(stage *self, const workspace *work, int64_t round)
{
    const step *const now = (const step *)self;
    if (self->flow_count[RECEIVED] == 0)
        return;
    const byte *const theirs = message_of(self->flows[RECEIVED], round)->data;
    byte *const mine = work->temporary;
    numbers_of(work->kernels, now->type)
        ->combine(now->op, now->entries, now->peer_is_left ? theirs : mine,
                  now->peer_is_left ? mine : theirs, mine);
}

static const pack_ops step_cargo = {measure, pack, deliver, NULL};

typedef struct doubler {
    const planner *with;
    const bound_move *bound;
    coords line;
    int me;
    list *stages;
} doubler;

static bool add_step(const doubler *self, int other, unsigned parts)
{
    const plait_move *const move = &self->bound->move;
    const plait_mesh *const mesh = move->src.dist.mesh;
    const int64_t *const extents = self->bound->held[SOURCE].cells->extent;
    step *const made = plait_pool_take(self->with->memory, 1, sizeof *made);
    stage **const place = plait_list_append(self->stages, self->with->memory, sizeof(stage *));
    if (!made || !place)
        return false;
    const int64_t bytes = extents[ROW] * extents[COL] * size_of(move->dst.type);
    const flow whole = {.peer = mesh_rank_at(mesh, scope_member(mesh, self->line, other)),
                        .largest = bytes,
                        .total = bytes};
    *made = (step){.stage = {.pack_ops = &step_cargo,
                             .rounds = 1,
                             .flows = {&made->flows[SENT], &made->flows[RECEIVED]},
                             .flow_count = {(parts & SENDS) != 0, parts != SENDS}},
                   .flows = {whole, whole},
                   .op = parts & REPLACES ? PLAIT_REPLACE : move->op,
                   .type = move->dst.type,
                   .entries = extents[ROW] * extents[COL],
                   .peer_is_left = other < self->me && !(parts & REPLACES)};
    *place = &made->stage;
    return true;
}

bool plait_plan_doubling(const planner *with, list *stages)
{
    const bound_move *const bound = (*with->bound)->moves;
    if (bound->held[SOURCE].count == 0)
        return true;
    const plait_dist *const src = &bound->move.src.dist;
    const coords line = plait_cell_holders(src, bound->held[SOURCE].cells->cell);
    const int me = scope_index(src->mesh, line, mesh_coords_of(src->mesh, with->rank));
    const doubler self = {with, bound, line, me, stages};
    const int count = scope_size(src->mesh, line);
    const int leaves = 1 << tree_height(count);
    const int pairs = count - leaves;

    const bool paired = me < 2 * pairs;
    if (paired && me % 2 == 1)
        return add_step(&self, me - 1, SENDS) && add_step(&self, me - 1, REPLACES);
    if (paired && !add_step(&self, me + 1, COMBINES))
        return false;
    const unsigned leaf = (unsigned)(paired ? me / 2 : me - pairs);
    for (unsigned bit = 1; bit < (unsigned)leaves; bit *= 2) {
        const int other = (int)(leaf ^ bit);
        if (!add_step(&self, other < pairs ? 2 * other : other + pairs, SENDS | COMBINES))
            return false;
    }
    return !paired || add_step(&self, me + 1, SENDS);
}
