/*
 * Finds the pieces that a rank sends and receives. Each cell that it holds is met with the other
 * layout, axis by axis; a piece is a row list by a column list, and is never multiplied out.
 */
#include "copy/plan/pieces.h"

/* Below DIRECT_FROM bytes, the notes that set up a direct copy cost more than it saves. From
 * STREAM_FROM bytes on, a target would not stay in the cache anyway. */
enum { DIRECT_FROM = 32 * KIB, STREAM_FROM = 6 * MIB };

enum { LEAST_ROUND = 64 * KIB, FEW_ROUNDS = 4, MOST_LANES = 16 };

/* One side of a phase. */
typedef struct end {
    const plait_dist *dist;
    const holding *held;
    plait_axis axes[2];
    duplicate_role role;
} end;

typedef struct search {
    const planner *with;
    const phase *phase;
    end ends[2];
    list *found; /* by direction */
} search;

static end end_of(const planner *with, const phase *self, numbering side)
{
    const bound_move *const bound = move_of(*with->bound, self);
    const bool is_target = self->stores[side] == IN_TARGET;
    const plait_dist *const dist = is_target ? &bound->move.dst.dist : &bound->move.src.dist;
    return (end){dist,
                 &bound->held[is_target ? TARGET : SOURCE],
                 {plait_cell_axis(dist, ROW), plait_cell_axis(dist, COL)},
                 self->roles[side]};
}

/* ---- Slabs ---- */

/* Whole columns if there are plenty, since they are contiguous. */
static int slab_axis(const end *self, int64_t slabs)
{
    const int64_t cols = plait_axis_largest(&self->axes[COL]);
    return cols / 8 >= slabs || cols > plait_axis_largest(&self->axes[ROW]) ? COL : ROW;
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
static int64_t slab_edge(const phase *of, const end *self, cell whole, coords holder, int edge)
{
    const plait_mesh *const mesh = self->dist->mesh;
    const coords line = plait_cell_holders(self->dist, whole);
    return fraction(plait_axis_count(&self->axes[of->slab_axis], whole.part[of->slab_axis]),
                    scope_index(mesh, line, holder) * of->slices + of->slice + edge,
                    scope_size(mesh, line) * of->slices);
}

int64_t plait_phase_temporary(const planner *with, const phase *self)
{
    const end target = end_of(with, self, TARGET);
    return capped_product(largest_share(&target, self->slices),
                          size_of(move_of(*with->bound, self)->move.dst.type));
}

static region temporary_region(const phase *of, const end *self, numbering side, int rank,
                               plait_type type)
{
    region made = {.stride = {size_of(type)}, .by = {side, side}, .type = type};
    if (self->held->count == 0)
        return made;
    const held_cell *const own = self->held->cells;
    int64_t rows = own->extent[ROW];
    if (self->role == SLABS) {
        const coords here = mesh_coords_of(self->dist->mesh, rank);
        made.origin[of->slab_axis] = slab_edge(of, self, own->cell, here, 0);
        if (of->slab_axis == ROW)
            rows = slab_edge(of, self, own->cell, here, 1) - made.origin[ROW];
    }
    made.stride[COL] = rows * size_of(type);
    return made;
}

/* ---- Pieces ---- */

/* The one duplicate that a receiver reads: itself or its nearest, or else they take turns. */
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
static bool add_piece(const search *self, numbering side, piece made, coords other)
{
    const int rank = self->with->rank;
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
        made.box.begin[axis] = plait_runs_below(
            made.box.shared[axis], at, slab_edge(self->phase, each, made.cells[at], holder, 0));
        made.box.end[axis] = plait_runs_below(
            made.box.shared[axis], at, slab_edge(self->phase, each, made.cells[at], holder, 1));
    }
    if (patch_area(&made.box) == 0)
        return true;
    if (made.peer == rank)
        made.held[SOURCE] = find_held(self->ends[SOURCE].held, made.cells[SOURCE]);
    list *const found = &self->found[side == SOURCE ? SENT : RECEIVED];
    made.order = found->count;
    piece *const added = plait_list_append(found, self->with->memory, sizeof *added);
    if (added)
        *added = made;
    return added != NULL;
}

static bool add_pieces(const search *self, numbering side, piece made)
{
    const int rank = self->with->rank;
    const end *const source = &self->ends[SOURCE];
    const plait_mesh *const mesh = self->ends[!side].dist->mesh;
    const coords senders = plait_cell_holders(source->dist, made.cells[SOURCE]);
    if (side == TARGET && source->role == COPIES)
        return add_piece(self, side, made, duplicate_for(self, senders, rank));

    coords others =
        side == TARGET ? senders : plait_cell_holders(self->ends[TARGET].dist, made.cells[TARGET]);
    /* Within one mesh, a copy is read only by the ranks in line with it. */
    if (source->role == COPIES && source->dist->mesh == mesh)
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
        if (!add_piece(self, side, made, other))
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
    return met->lists || plait_axes_meet(axes, side, part, self->with->memory, met) ? met : NULL;
}

static bool find_pieces(const search *self, numbering side)
{
    const end *const own = &self->ends[side];
    meeting *known[2];
    for (int k = ROW; k <= COL; k++) {
        const int64_t parts = dist_is_grid(own->dist) ? 1 : own->axes[k].parts_;
        known[k] = plait_pool_take(self->with->memory, parts, sizeof(meeting));
        if (!known[k])
            return false;
    }
    for (int64_t index = 0; index < own->held->count; index++) {
        piece made = {.phase = self->phase, .contributions = 1};
        made.cells[side] = own->held->cells[index].cell;
        made.held[side] = index;
        const meeting *const rows = meet(self, side, ROW, made.cells[side].part[ROW], known[ROW]);
        const meeting *const cols = meet(self, side, COL, made.cells[side].part[COL], known[COL]);
        if (!rows || !cols)
            return false;
        for (const run_list *col = cols->lists; col < cols->lists + cols->count; col++)
            for (const run_list *row = rows->lists; row < rows->lists + rows->count; row++) {
                made.cells[!side] = (cell){{row->part, col->part}};
                made.box = (patch){{row, col}, {0, 0}, {row->size, col->size}};
                if (!add_pieces(self, side, made))
                    return false;
            }
    }
    return true;
}

/* ---- Phases ---- */

/* No rank sends or receives more bytes than this. All ranks know it without asking. If each peer
 * gets one piece at most, a piece for several duplicates is packed once. */
static int64_t heaviest_load(const phase *self, const end ends[2], bool one_each)
{
    const int copies =
        one_each || ends[TARGET].role == SLABS ? 1 : plait_dist_duplicates(ends[TARGET].dist);
    const int terms =
        ends[SOURCE].role == CONTRIBUTIONS ? plait_dist_duplicates(ends[SOURCE].dist) : 1;
    int64_t sent = capped_product(largest_share(&ends[SOURCE], self->slices), copies);
    int64_t received = capped_product(largest_share(&ends[TARGET], self->slices), terms);
    /* One slice has only the entries of its slabs, however large the other end's share is. */
    if (self->slices > 1 && ends[TARGET].role == SLABS)
        sent = min64(sent, received);
    else if (self->slices > 1)
        received = min64(received, capped_product(sent, mesh_size(ends[SOURCE].dist->mesh)));
    return capped_product(max64(sent, received), size_of(self->wire));
}

/* Whether this end deals its rows in turns of less than `bytes`. */
static bool has_fine_rows(const phase *self, const end *of, int64_t bytes)
{
    const plait_axis *const rows = &of->axes[ROW];
    return plait_axis_period(rows) < rows->length && rows->block < bytes / size_of(self->wire);
}

/* A transposition needs wide chunks, or its reads are short. Where small blocks divide the rows, a
 * few columns share the work of listing the runs. Otherwise single columns can travel in place. */
static int64_t chunk_width(const phase *self, const end ends[2])
{
    enum { TRANSPOSING_WIDTH = 128, FINE_WIDTH = 8 };
    const bool fine =
        has_fine_rows(self, &ends[SOURCE], KIB) || has_fine_rows(self, &ends[TARGET], KIB);
    return self->transposing ? TRANSPOSING_WIDTH : fine ? FINE_WIDTH : 1;
}

static void work_out(const planner *with, phase *self, const end ends[2])
{
    const plait_move *const move = &move_of(*with->bound, self)->move;
    const bool narrows = size_of(move->dst.type) < size_of(move->src.type);
    self->wire = self->stores[SOURCE] != IN_SOURCE || narrows ? move->dst.type : move->src.type;
    self->chunk_width = chunk_width(self, ends);
    self->streams =
        self->stores[TARGET] == IN_TARGET &&
        plait_dist_largest_share(&move->dst.dist) >= STREAM_FROM / size_of(move->dst.type);
    for (numbering side = SOURCE; side <= TARGET; side++)
        if (ends[side].role == SLABS)
            self->slab_axis =
                slab_axis(&ends[side], self->slices * plait_dist_duplicates(ends[side].dist));
    for (numbering side = SOURCE; side <= TARGET; side++)
        if (self->stores[side] == IN_TEMPORARY)
            self->temporary = temporary_region(self, &ends[side], side, with->rank, move->dst.type);
}

static void allow_direct(stage *self, const phase *only, const end ends[2])
{
    self->may_pull = only->stores[SOURCE] != IN_TEMPORARY;
    /* Senders that take short turns in one target would fight over its cache lines. */
    self->may_push = only->stores[TARGET] == IN_TARGET && only->roles[SOURCE] != CONTRIBUTIONS &&
                     !has_fine_rows(only, &ends[SOURCE], only->streams ? KIB : 16 * KIB);
    /* The side with the smaller shares has more ranks to do the work. If they are about even, the
     * receivers do it, unless they would read in short turns where senders can write in long ones.
     */
    const int64_t pulled = largest_share(&ends[TARGET], only->slices);
    const int64_t pushed = capped_product(largest_share(&ends[SOURCE], only->slices),
                                          plait_dist_duplicates(ends[TARGET].dist));
    const bool by_turns = only->streams && !only->transposing &&
                          has_fine_rows(only, &ends[TARGET], 4 * KIB) &&
                          !has_fine_rows(only, &ends[SOURCE], 16 * KIB);
    self->prefers_push = by_turns ? pulled > pushed / 3 * 2 : pulled / 3 * 2 > pushed;
}

/* Between neighbours a round costs little, so even a modest load is cut into several. The
 * receiver can then unpack while the sender packs. */
static int64_t round_size(const planner *with, int64_t load, bool alone)
{
    if (!alone || !with->one_node)
        return with->round_bytes;
    return min64(with->round_bytes, max64(LEAST_ROUND, load / FEW_ROUNDS));
}

piece_stage *plait_plan_phases(const planner *with, int count, phase *phases)
{
    piece_stage *const made = plait_piece_stage_new(with);
    if (!made)
        return NULL;
    list found[2] = {{0}};
    bool one_each = false;
    int long_phases = 0;
    int64_t room = 0; /* left in the last round, which small phases share */
    for (phase *each = phases; each < phases + count; each++) {
        const search self = {
            with, each, {end_of(with, each, SOURCE), end_of(with, each, TARGET)}, found};
        const bool grids =
            dist_is_grid(self.ends[SOURCE].dist) && dist_is_grid(self.ends[TARGET].dist);
        one_each = grids && count == 1;
        work_out(with, each, self.ends);

        /* Pieces that share a flow divide its rounds less evenly, so they get more of them. */
        const int64_t load = max64(1, heaviest_load(each, self.ends, one_each));
        const bool fits = load <= room;
        each->rounds = ceil_div(load, round_size(with, load, one_each)) *
                       (grids || load <= with->round_bytes ? 1 : 2);
        long_phases += each->rounds > 1;
        each->first_round = made->stage.rounds - fits;
        made->stage.rounds = each->first_round + each->rounds;
        room = (fits ? room : with->round_bytes) -
               round_up(min64(load, with->round_bytes), LARGEST_NUMBER);

        if (one_each && load >= DIRECT_FROM)
            allow_direct(&made->stage, each, self.ends);
        if (!find_pieces(&self, SOURCE) || !find_pieces(&self, TARGET))
            return NULL;
    }
    made->lane_count = (int)clamp64(long_phases, 1, MOST_LANES);
    made->stage.rounds = round_up(made->stage.rounds, made->lane_count);
    const plait_array *const dst = &move_of(*with->bound, phases)->move.dst;
    made->stage.counted = count == 1 && !is_trapezoid(dst);
    /* Contributions must arrive together. */
    if (with->in_waves && one_each && phases->rounds > 1 &&
        phases->roles[SOURCE] != CONTRIBUTIONS && !plait_plan_waves(with, made, found))
        return NULL;
    return plait_schedule(made, found, one_each, with) ? made : NULL;
}
