/* Copies between tensors. Each move is a phase, with a piece wherever a box of its source meets a
 * box of its target. */
#include "copy/move_kind.h"
#include "tensor/moves/tensor_plan.h"

#include <stdio.h>

static void list_layouts(signature *fields, const void *arguments)
{
    const tensor_list *const given = arguments;
    signature_add(fields, "the number of moves", given->count);
    for (const plait_tensor_move *move = given->moves; move < given->moves + given->count; move++) {
        plait_tensor_list(fields, "src", &move->src);
        plait_tensor_list(fields, "dst", &move->dst);
        signature_add(fields, "whether alpha is 0", move->alpha == 0);
        signature_add(fields, "whether beta is 0", move->beta == 0);
    }
}

static void list_factors(signature *fields, const void *arguments)
{
    const tensor_list *const given = arguments;
    for (const plait_tensor_move *move = given->moves; move < given->moves + given->count; move++)
        plait_factors_list(fields, move->alpha, move->beta);
}

/* ---- Planning ---- */

/* The order with one of its axes moved forward to a place, unless it is already before that. */
static axis_order with_axis_at(axis_order order, uint8_t axis, int place)
{
    for (int i = MOST_AXES - 1; i > place; i--)
        if (order.axes[i] == axis) {
            order.axes[i] = order.axes[i - 1];
            order.axes[i - 1] = axis;
        }
    return order;
}

static bool transposes(const tensor_list *given, int move)
{
    return given->orders[2 * move + SOURCE].axes[0] != given->orders[2 * move + TARGET].axes[0];
}

/* The walk follows the source, except that ROW is always the target's contiguous axis. If the rows
 * are short, those that share a cache line of the target must also follow each other soon. */
static axis_order walk_of(const tensor_list *given, int move)
{
    const axis_order *const orders = &given->orders[2L * move];
    const plait_tensor *const dst = &given->moves[move].dst;
    const uint8_t row = orders[TARGET].axes[0];
    const axis_order walk = with_axis_at(orders[SOURCE], row, ROW);
    const bool short_rows = dst->lengths[row] < SHORT_RUN / size_of(dst->type);
    return short_rows ? with_axis_at(walk, orders[TARGET].axes[1], PLANE) : walk;
}

typedef struct piece_search {
    piece_stage *found;
    phase *phase;
    axis_order walk;
    numbering side; /* this rank's */
    box own;
} piece_search;

static bool add_piece(int rank, const box *theirs, void *data)
{
    const piece_search *const self = data;
    if (self->side == SOURCE && rank == self->found->plan->conditions.rank)
        return true;
    const box common = box_within(*theirs, &self->own);
    box ends[2];
    ends[self->side] = box_relative_to(common, self->own.begin);
    ends[!self->side] = box_relative_to(common, theirs->begin);
    return plait_add_box_piece(self->found, self->side == SOURCE ? SENT : RECEIVED,
                               (piece){self->phase, .peer = rank}, self->walk, ends);
}

/* Senders that write short rows of one target would fight over its cache lines. Otherwise the side
 * with the smaller boxes has more ranks to do the work. If they are about even, the receivers do
 * it, unless they would read short parts of rows that the senders read whole. */
static void allow_direct(const piece_search *self, const plait_tensor *dst,
                         const box_bound largest[2])
{
    stage *const found = &self->found->stage;
    const int row = self->walk.axes[ROW];
    const int64_t size = size_of(dst->type);
    const int64_t rows[] = {largest[SOURCE].extent[row], largest[TARGET].extent[row]};
    const int64_t pushed = largest[SOURCE].entries;
    const int64_t pulled = largest[TARGET].entries;
    const bool reads_short_rows = self->phase->streams && !self->phase->transposing &&
                                  rows[TARGET] < min64(rows[SOURCE], PREFETCHED_BLOCK / size);
    found->may_pull = true;
    found->may_push = rows[SOURCE] >= min64(dst->lengths[row], SHORT_RUN / size);
    found->prefers_push = reads_short_rows ? pulled > pushed / 3 * 2 : pulled / 3 * 2 > pushed;
}

static bool add_phase(piece_stage *found, const tensor_list *given, int move)
{
    const plait_tensor *const ends[] = {used_tensor(given, 2 * move + SOURCE),
                                        used_tensor(given, 2 * move + TARGET)};
    const box_bound largest[] = {plait_tensor_largest(ends[SOURCE]),
                                 plait_tensor_largest(ends[TARGET])};
    piece_search search = {found, plait_pool_take(&found->plan->memory, 1, sizeof(phase)),
                           .walk = ((const tensor_plan *)found->plan)->walks[2L * move]};
    if (!search.phase)
        return false;
    *search.phase = (phase){.move = move,
                            .transposing = transposes(given, move),
                            .chunk_width = transposes(given, move) ? TRANSPOSED_CHUNK_WIDTH : 1,
                            .types = {ends[SOURCE]->type, ends[TARGET]->type},
                            .streams = largest[TARGET].entries >=
                                       streamed_from(found->plan->conditions.threads) /
                                           size_of(ends[TARGET]->type)};
    plait_stage_add_phase(found, search.phase,
                          max64(largest[SOURCE].entries, largest[TARGET].entries), true);
    if (found->one_piece_per_peer)
        allow_direct(&search, ends[TARGET], largest);
    for (search.side = SOURCE; search.side <= TARGET; search.side++) {
        search.own = plait_tensor_box_of(ends[search.side], found->plan->conditions.rank);
        if (!plait_tensor_visit(ends[!search.side], &search.own, add_piece, &search))
            return false;
    }
    return true;
}

static bool find_pieces(piece_stage *found, const void *arguments)
{
    const tensor_list *const given = arguments;
    found->one_piece_per_peer = given->count == 1;
    for (int move = 0; move < given->count; move++)
        if (!add_phase(found, given, move))
            return false;
    return true;
}

static plait_status make(plait_plan *plan, const void *arguments)
{
    tensor_plan *const self = (tensor_plan *)plan;
    const tensor_list *const given = arguments;
    if (!plait_tensor_plan_init(self, given))
        return plait_no_memory("the plan");
    for (int i = 0; i < self->count; i++)
        self->walks[i] = walk_of(given, i / 2);
    plan->route = "exchange";
    return plait_plan_add_pieces(plan, find_pieces, given, true) &&
                   plait_plan_make_startable(plan, find_pieces, given)
               ? PLAIT_OK
               : plait_no_memory("the plan");
}

/* ---- Binding: a source that a target overlaps is copied aside, and sent from there ---- */

/* Lays the snapshots out from `data` on, or with NULL only measures them. */
static int64_t place_snapshots(bound_tensor *all, int count, byte *data)
{
    int64_t bytes = 0;
    for (bound_tensor *each = all; each < all + count; each++) {
        if (!each->overwritten)
            continue;
        const box shape = box_from(MOST_AXES, NULL, each->counts);
        each->snapshot = data ? data + bytes : NULL;
        bytes = capped_sum(bytes,
                           round_up(box_entries(&shape) * size_of(each->array.type), CACHE_LINE));
    }
    return bytes;
}

static plait_status bind(plait_plan *plan, const void *arguments, int which)
{
    tensor_plan *const self = (tensor_plan *)plan;
    const tensor_binding *const bound = &self->bindings[which];
    TRY(plait_tensors_bind(self, arguments, which));
    TRY(plait_tensors_bind_buffer(self, which, place_snapshots(bound->tensors, self->count, NULL),
                                  "a copy of the source, which the target overlaps"));
    place_snapshots(bound->tensors, self->count, bound->buffer.data);
    return PLAIT_OK;
}

static region snapshot_of(const bound_tensor *source)
{
    const region *const array = &source->array;
    return plait_dense_region(source->snapshot, array->type, source->counts,
                              array->stride[COL] == size_of(array->type) ? COL : ROW);
}

static void take_snapshots(plait_plan *plan, const workspace *work)
{
    const tensor_binding *const bound = present_binding(plan);
    const transform copy = plain_transform(PLAIT_REPLACE);
    for (int i = 0; bound->buffer.data && i < ((const tensor_plan *)plan)->count; i++) {
        const bound_tensor *const each = &bound->tensors[i];
        if (!each->snapshot)
            continue;
        const region aside = snapshot_of(each);
        plait_region_move(work, MOST_AXES, each->counts, &each->array, &copy, &aside, false);
    }
}

/* ---- Running ---- */

static const bound_tensor *ends_of(const phase *of)
{
    return &present_binding(of->plan)->tensors[2L * of->move];
}

static region region_of(const piece *of, numbering side, const workspace *work)
{
    (void)work;
    const bound_tensor *const end = &ends_of(of->phase)[side];
    region made = end->snapshot ? snapshot_of(end) : end->array;
    made.by[ROW] = made.by[COL] = side;
    return made;
}

static transform transform_of(const phase *of)
{
    const plait_scalar alpha = ends_of(of)[SOURCE].factor;
    const plait_scalar beta = ends_of(of)[TARGET].factor;
    transform made = plain_transform(PLAIT_REPLACE);
    made.by = alpha == 0 ? (factors){beta, 0, false} : (factors){alpha, beta, false};
    return made;
}

static void describe_arguments(const void *arguments, char *text, size_t size)
{
    const tensor_list *const given = arguments;
    (void)snprintf(text, size, "%s'%s' to '%s'", given->count > 1 ? "first move " : "",
                   plait_tensor_caption(&given->moves->src).text,
                   plait_tensor_caption(&given->moves->dst).text);
}

const plan_kind plait_tensor_copy_kind = {.size = sizeof(tensor_plan),
                                          .list_layouts = list_layouts,
                                          .make = make,
                                          .bind = bind,
                                          .unbind = plait_tensors_unbind,
                                          .region_of = region_of,
                                          .transform_of = transform_of,
                                          .list_factors = list_factors,
                                          .settle_order = plait_tensors_settle_order,
                                          .prepare = take_snapshots,
                                          .describe_arguments = describe_arguments};
