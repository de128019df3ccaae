/*
 * Finds the pieces that a rank sends and receives. Each cell that it holds is met with the other
 * layout, axis by axis; a piece is a row list by a column list, and is never multiplied out.
 */
#include "copy/routes/move_plan.h"

/* One side of a phase. */
typedef struct end {
    const plait_dist *dist;
    const holding *held;
    plait_axis axes[2];
    duplicate_role role;
} end;

typedef struct search {
    piece_stage *found;
    int rank;
    move_phase *phase;
    end ends[2];
} search;

static end end_of(const move_plan *plan, const move_phase *self, numbering side)
{
    const bound_move *const bound = bound_move_at(plan, self->phase.move);
    const numbering operand = self->stores[side] == IN_TARGET ? TARGET : SOURCE;
    const plait_dist *const dist = &operand_of(&bound->move, operand)->dist;
    return (end){dist,
                 &bound->held[operand],
                 {plait_cell_axis(dist, ROW), plait_cell_axis(dist, COL)},
                 self->roles[side]};
}

/* ---- Slabs ---- */

/* Whole columns if there are plenty, since they are contiguous. */
static int slab_axis(const end *self, int64_t slabs)
{
    const int64_t cols = plait_axis_largest(&self->axes[COL]);
    return cols / COLUMNS_IN_A_SLAB >= slabs || cols > plait_axis_largest(&self->axes[ROW]) ? COL
                                                                                            : ROW;
}

/* The most entries that a rank has at this end. */
static int64_t largest_share(const end *self, int64_t slices)
{
    if (self->role != SLABS)
        return plait_dist_largest_share(self->dist);
    const int64_t slabs = slices * plait_dist_duplicates(self->dist);
    const int axis = slab_axis(self, slabs);
    return capped_product(ceil_div(plait_axis_largest(&self->axes[axis]), slabs),
                          plait_axis_largest(&self->axes[!axis]));
}

/* The local index where a holder's slab starts (edge 0) or ends (edge 1). */
static int64_t slab_edge(const move_phase *of, const end *self, cell whole, coords holder, int edge)
{
    const plait_mesh *const mesh = self->dist->mesh;
    const coords scope = plait_cell_holders(self->dist, whole);
    return fraction(plait_axis_count(&self->axes[of->slab_axis], whole.part[of->slab_axis]),
                    scope_index(mesh, scope, holder) * of->slices + of->slice + edge,
                    scope_size(mesh, scope) * of->slices);
}

int64_t plait_phase_temporary(const move_plan *self, const move_phase *filling)
{
    const end target = end_of(self, filling, TARGET);
    return capped_product(largest_share(&target, filling->slices),
                          size_of(bound_move_at(self, 0)->move.dst.type));
}

static void place_temporary(const search *self, const end *own)
{
    move_phase *const of = self->phase;
    if (own->held->count == 0)
        return;
    const held_cell *const held = own->held->cells;
    of->temporary_rows = held->extent[ROW];
    if (own->role != SLABS)
        return;
    const coords here = mesh_coords_of(own->dist->mesh, self->rank);
    of->temporary_origin[of->slab_axis] = slab_edge(of, own, held->cell, here, 0);
    if (of->slab_axis == ROW)
        of->temporary_rows = slab_edge(of, own, held->cell, here, 1) - of->temporary_origin[ROW];
}

/* ---- Pieces ---- */

/* The one duplicate that a receiver reads: itself or its nearest, or else the duplicates share the
 * receivers. */
static coords duplicate_for(const search *self, coords holders, int receiver)
{
    const plait_mesh *const mesh = self->ends[SOURCE].dist->mesh;
    const coords near = mesh_coords_of(mesh, receiver);
    const int index =
        near.at[MESH_ROW] != PLAIT_NONE
            ? scope_index(mesh, holders, near)
            : self->ends[TARGET].dist->mesh->numbers[receiver] % scope_size(mesh, holders);
    return scope_member(mesh, holders, index);
}

static int64_t find_held(const holding *among, cell wanted)
{
    int64_t low = 0;
    for (int64_t span = among->count; span > 1; span -= span / 2) {
        const cell *const middle = &among->cells[low + span / 2].cell;
        if (middle->part[COL] != wanted.part[COL] ? middle->part[COL] < wanted.part[COL]
                                                  : middle->part[ROW] <= wanted.part[ROW])
            low += span / 2;
    }
    return low;
}

/* Adds the piece between this rank, at end `side`, and one holder of the other end's cell. */
static bool add_piece(const search *self, numbering side, piece made, const cell cells[2],
                      coords other)
{
    const int rank = self->rank;
    made.peer = mesh_rank_at(self->ends[!side].dist->mesh, other);
    const bool already_there = self->phase->stores[SOURCE] == IN_TARGET;
    if (made.peer == rank && (side == SOURCE || already_there))
        return true;
    for (numbering at = SOURCE; at <= TARGET; at++) {
        const end *const each = &self->ends[at];
        if (each->role != SLABS)
            continue;
        const int axis = self->phase->slab_axis;
        const coords holder = at == side ? mesh_coords_of(each->dist->mesh, rank) : other;
        made.box.begin[axis] = plait_runs_below(made.box.common[axis], at,
                                                slab_edge(self->phase, each, cells[at], holder, 0));
        made.box.end[axis] = plait_runs_below(made.box.common[axis], at,
                                              slab_edge(self->phase, each, cells[at], holder, 1));
    }
    if (patch_area(&made.box) == 0)
        return true;
    if (made.peer == rank)
        made.storage[SOURCE] = (int32_t)find_held(self->ends[SOURCE].held, cells[SOURCE]);
    return plait_stage_add_piece(self->found, side == SOURCE ? SENT : RECEIVED, &made);
}

static bool add_pieces(const search *self, numbering side, piece made, const cell cells[2])
{
    const int rank = self->rank;
    const end *const source = &self->ends[SOURCE];
    const plait_mesh *const mesh = self->ends[!side].dist->mesh;
    const coords senders = plait_cell_holders(source->dist, cells[SOURCE]);
    if (side == TARGET && source->role == COPIES)
        return add_piece(self, side, made, cells, duplicate_for(self, senders, rank));

    coords others =
        side == TARGET ? senders : plait_cell_holders(self->ends[TARGET].dist, cells[TARGET]);
    /* Within one mesh, a copy is read only by the ranks in its mesh row or column. */
    if (source->role == COPIES && plait_mesh_same(source->dist->mesh, mesh))
        for (int d = 0; d < 2; d++)
            if (senders.at[d] == PLAIT_ALL && others.at[d] == PLAIT_ALL)
                others.at[d] = mesh_coords_of(mesh, rank).at[d];
    const int count = scope_size(mesh, others);
    for (int i = 0; i < count; i++) {
        const coords other = scope_member(mesh, others, i);
        if (source->role == COPIES &&
            mesh_rank_at(source->dist->mesh,
                         duplicate_for(self, senders, mesh_rank_at(mesh, other))) != rank)
            continue;
        if (source->role == CONTRIBUTIONS)
            made.contributions = i == 0 ? count : 0;
        if (!add_piece(self, side, made, cells, other))
            return false;
    }
    return true;
}

/* Cells in one row or column of tiles share their meeting. */
static const meeting *meet(const search *self, numbering side, int axis, int64_t part,
                           meeting *known)
{
    const plait_axis axes[] = {self->ends[SOURCE].axes[axis], self->ends[TARGET].axes[axis]};
    meeting *const met = &known[dist_is_grid(self->ends[side].dist) ? 0 : part];
    return met->lists || plait_axes_meet(axes, side, part, &self->found->plan->memory, met) ? met
                                                                                            : NULL;
}

static bool find_pieces(const search *self, numbering side)
{
    const end *const own = &self->ends[side];
    meeting *known[2];
    for (int k = ROW; k <= COL; k++) {
        const int64_t parts = dist_is_grid(own->dist) ? 1 : own->axes[k].parts_;
        known[k] = plait_pool_take(&self->found->plan->memory, parts, sizeof(meeting));
        if (!known[k])
            return false;
    }
    for (int64_t index = 0; index < own->held->count; index++) {
        piece made = {.phase = &self->phase->phase, .contributions = 1};
        cell cells[2];
        cells[side] = own->held->cells[index].cell;
        made.storage[side] = (int32_t)index;
        const meeting *const rows = meet(self, side, ROW, cells[side].part[ROW], known[ROW]);
        const meeting *const cols = meet(self, side, COL, cells[side].part[COL], known[COL]);
        if (!rows || !cols)
            return false;
        for (const run_list *col = cols->lists; col < cols->lists + cols->count; col++)
            for (const run_list *row = rows->lists; row < rows->lists + rows->count; row++) {
                cells[!side] = (cell){{row->part, col->part}};
                made.box = (patch){{row, col}, {0, 0}, {row->size, col->size}};
                if (!add_pieces(self, side, made, cells))
                    return false;
            }
    }
    return true;
}

/* ---- Phases ---- */

/* No rank sends or receives more entries than this. All ranks know it without asking. If each peer
 * gets one piece at most, a piece for several duplicates is packed once. */
static int64_t heaviest_load(const search *self)
{
    const end *const ends = self->ends;
    const int64_t slices = self->phase->slices;
    const int copies = self->found->one_piece_per_peer || ends[TARGET].role == SLABS
                           ? 1
                           : plait_dist_duplicates(ends[TARGET].dist);
    const int terms =
        ends[SOURCE].role == CONTRIBUTIONS ? plait_dist_duplicates(ends[SOURCE].dist) : 1;
    int64_t sent = capped_product(largest_share(&ends[SOURCE], slices), copies);
    int64_t received = capped_product(largest_share(&ends[TARGET], slices), terms);
    /* One slice has only the entries of its slabs, however large the other end's share is. */
    if (slices > 1 && ends[TARGET].role == SLABS)
        sent = min64(sent, received);
    else if (slices > 1)
        received = min64(received, capped_product(sent, mesh_size(ends[SOURCE].dist->mesh)));
    return max64(sent, received);
}

/* Whether an end deals its rows in blocks of less than `bytes`. */
static bool has_fine_rows(const search *self, numbering side, int64_t bytes)
{
    const plait_axis *const rows = &self->ends[side].axes[ROW];
    return plait_axis_period(rows) < rows->length &&
           rows->block < bytes / size_of(self->phase->phase.wire);
}

static bool has_large_target(const search *self, int64_t bytes)
{
    return self->phase->stores[TARGET] == IN_TARGET &&
           plait_dist_largest_share(self->ends[TARGET].dist) >=
               bytes / size_of(self->phase->phase.types[TARGET]);
}

static void describe_phase(const search *self, const plait_move *move)
{
    move_phase *const of = self->phase;
    phase *const common = &of->phase;
    common->types[SOURCE] = of->stores[SOURCE] == IN_SOURCE ? move->src.type : move->dst.type;
    common->types[TARGET] = move->dst.type;
    common->combines = of->roles[SOURCE] == CONTRIBUTIONS;
    common->banded = is_trapezoid(&move->dst);
    common->band = band_of(&move->dst);
    common->streams = has_large_target(self, streamed_from(self->found->plan->conditions.threads));
    for (numbering side = SOURCE; side <= TARGET; side++) {
        const end *const each = &self->ends[side];
        if (each->role == SLABS)
            of->slab_axis = slab_axis(each, of->slices * plait_dist_duplicates(each->dist));
    }
    for (numbering side = SOURCE; side <= TARGET; side++)
        if (of->stores[side] == IN_TEMPORARY)
            place_temporary(self, &self->ends[side]);
}

/* A transposition needs wide chunks, or its reads are short. Where small blocks divide the rows, a
 * few columns share the work of listing the runs. Otherwise single columns can travel in place. */
static int64_t chunk_width(const search *self)
{
    if (self->phase->phase.transposing)
        return TRANSPOSED_CHUNK_WIDTH;
    const bool fine =
        has_fine_rows(self, SOURCE, FINE_BLOCK) || has_fine_rows(self, TARGET, FINE_BLOCK);
    return fine ? FINE_CHUNK_WIDTH : 1;
}

static void allow_direct(const search *self)
{
    stage *const found = &self->found->stage;
    const move_phase *const only = self->phase;
    const phase *const common = &only->phase;
    const bool large = has_large_target(self, STREAMED_TARGET);
    found->may_pull = only->stores[SOURCE] != IN_TEMPORARY;
    /* Senders that write short blocks of one target would fight over its cache lines. */
    found->may_push = only->stores[TARGET] == IN_TARGET && !common->combines &&
                      !has_fine_rows(self, SOURCE, large ? FINE_BLOCK : LONG_BLOCK);
    /* The side with the smaller shares has more ranks to do the work. If they are about even, the
     * receivers do it, unless they would read short blocks where senders can write long ones. */
    const int64_t pulled = largest_share(&self->ends[TARGET], only->slices);
    const int64_t pushed = capped_product(largest_share(&self->ends[SOURCE], only->slices),
                                          plait_dist_duplicates(self->ends[TARGET].dist));
    const bool reads_short_blocks = large && !common->transposing &&
                                    has_fine_rows(self, TARGET, PREFETCHED_BLOCK) &&
                                    !has_fine_rows(self, SOURCE, LONG_BLOCK);
    found->prefers_push =
        reads_short_blocks ? !clearly_exceeds(pushed, pulled) : clearly_exceeds(pulled, pushed);
}

static bool add_phase(piece_stage *found, move_phase wanted, bool alone)
{
    const move_plan *const plan = (const move_plan *)found->plan;
    move_phase *const kept = plait_pool_take(&found->plan->memory, 1, sizeof *kept);
    if (!kept)
        return false;
    *kept = wanted;
    const search self = {found,
                         plan->plan.conditions.rank,
                         kept,
                         {end_of(plan, kept, SOURCE), end_of(plan, kept, TARGET)}};
    const bool grids = dist_is_grid(self.ends[SOURCE].dist) && dist_is_grid(self.ends[TARGET].dist);
    found->one_piece_per_peer = grids && alone;
    describe_phase(&self, &bound_move_at(plan, wanted.phase.move)->move);
    plait_stage_add_phase(found, &kept->phase, heaviest_load(&self), grids);
    kept->phase.chunk_width = chunk_width(&self);
    if (found->one_piece_per_peer)
        allow_direct(&self);
    return find_pieces(&self, SOURCE) && find_pieces(&self, TARGET);
}

move_phase plait_whole_phase(const move_plan *self, int index)
{
    const plait_move *const move = &bound_move_at(self, index)->move;
    const bool by_storage_order = self->plan.conditions.choice.storage_order != 0;
    return (move_phase){
        .phase = {.move = index, .transposing = by_storage_order && move->src.row_major_},
        .stores = {IN_SOURCE, IN_TARGET},
        .roles = {move->op == PLAIT_REPLACE ? COPIES : CONTRIBUTIONS, COPIES},
        .scales = true,
        .slices = 1};
}

move_phase plait_onward_phase(store from, duplicate_role role)
{
    return (move_phase){.stores = {from, IN_TARGET},
                        .roles = {role, COPIES},
                        .scales = from == IN_TEMPORARY,
                        .slices = 1};
}

static bool find_one_phase(piece_stage *found, const void *only)
{
    return add_phase(found, *(const move_phase *)only, true);
}

bool plait_add_phase_stage(move_plan *self, move_phase only)
{
    return plait_plan_add_pieces(&self->plan, find_one_phase, &only, false);
}

bool plait_find_exchange(piece_stage *found, const void *data)
{
    const move_plan *const plan = data;
    for (int i = 0; i < plan->count; i++)
        if (!add_phase(found, plait_whole_phase(plan, i), plan->count == 1))
            return false;
    return true;
}
