/*
 * Data goes straight between the arrays and the messages where it can. A side passes through a
 * buffer only for a reason:
 *
 *   w, if its entries repeat or were sorted into blocks, or if it overlaps v;
 *   v, in a scatter, if several ranks contribute to one slot and their order could change its bits.
 *      The rank's own contributions wait where they are.
 *
 * If v and w are one array in which many leaves are their own roots, only the other leaves pass
 * through the buffer of w. Those whose roots are on this rank take the end of that buffer.
 */
#include "map/map_plan.h"

#include "copy/local/overlap.h"

typedef struct map_binding {
    map_arguments arguments;
    memory_block buffers[2]; /* by side; none if its peer lists reach the array directly */
    bool only_moving;        /* the stationary leaves are skipped */
    slot_array buffer_arrays[2];
} map_binding;

typedef struct map_plan {
    plait_plan plan;
    pattern *pattern;
    map_binding bindings[2];
} map_plan;

static const map_binding *binding_of(const plait_plan *plan)
{
    return &((const map_plan *)plan)->bindings[plan->bound];
}

const map_arguments *plait_map_plan_arguments(const plait_plan *plan)
{
    return &binding_of(plan)->arguments;
}

static side_name side_at(const map_arguments *given, numbering end)
{
    return (end == SOURCE) == (given->source == ROOTS) ? ROOTS : LEAVES;
}

static int64_t slot_bytes(const map_arguments *given)
{
    return given->slot_elements * size_of(given->type);
}

static void list_layouts(signature *fields, const void *arguments)
{
    const map_arguments *const given = arguments;
    signature_add_map(fields, given->serial);
    signature_add(fields, "the direction", given->source);
    signature_add_constant(fields, "the type", given->type);
    signature_add(fields, "the width", given->width);
    signature_add_constant(fields, "the op", given->op);
    /* A plan keeps its pattern alive, so no other can have that address. */
    signature_add_local(fields, (intptr_t)given->pattern);
    signature_add_local(fields, given->planes);
    signature_add_local(fields, given->slot_elements);
}

/* ---- Planning ---- */

static int64_t entries_in(const map_arguments *given, int64_t slots)
{
    return capped_product(capped_product(given->planes, slots), given->slot_elements);
}

static plait_message slots_for_peer(const void *arguments, numbering end, int index)
{
    const map_arguments *const given = arguments;
    const peer_list *const each = &given->pattern->sides[side_at(given, end)].peers[index];
    return (plait_message){each->peer, each->count, NULL};
}

static bool find_pieces(piece_stage *found, const void *arguments)
{
    const map_arguments *const given = arguments;
    const side *const source = &given->pattern->sides[given->source];
    const side *const target = &given->pattern->sides[!given->source];
    const bool one_thread =
        given->source == LEAVES && target->repeats && kind_of(given->type) == KIND_INTEGER;
    const peer_pieces all = {{source->peer_count, target->peer_count},
                             slots_for_peer,
                             COL,
                             given->slot_elements,
                             given->planes,
                             given->type,
                             one_thread,
                             .accumulates = given->op != PLAIT_REPLACE};
    return plait_stage_add_peers(found, &all, given);
}

static plait_status make(plait_plan *plan, const void *arguments)
{
    const map_arguments *const given = arguments;
    if (given->source == LEAVES)
        TRY(plait_pattern_find_repeats(given->pattern));
    plan->route = "exchange";
    plan->source_of_lists = ((map_plan *)plan)->pattern = given->pattern;
    given->pattern->users++;
    return plait_plan_add_pieces(plan, find_pieces, given, true) &&
                   plait_plan_make_startable(plan, find_pieces, given)
               ? PLAIT_OK
               : plait_no_memory("the plan");
}

static void release(plait_plan *plan)
{
    plait_pattern_release(((map_plan *)plan)->pattern);
}

/* ---- Binding ---- */

/* Of the slots that the map may touch. */
static interval hull_of_side(const map_arguments *given, side_name which)
{
    const slot_array array = given->arrays[which];
    const int64_t lowest = which == LEAVES ? given->pattern->lowest_leaf : 0;
    return hull_of_matrix(beyond(array.data, lowest * array.slot_step), slot_bytes(given),
                          (int64_t[]){given->pattern->sides[which].slots - lowest, given->planes},
                          (int64_t[]){array.slot_step, array.plane_step});
}

/* Listing the moving leaves takes a pass over all of them, which a few stationary ones would not
 * repay. */
static bool skips_stationary(const map_arguments *given)
{
    const slot_array *const v = &given->arrays[ROOTS];
    const slot_array *const w = &given->arrays[LEAVES];
    return given->op == PLAIT_REPLACE && v->data == w->data && v->slot_step == w->slot_step &&
           (given->planes == 1 || v->plane_step == w->plane_step) &&
           given->pattern->stationary > given->pattern->leaves.count / FEW_STATIONARY;
}

static int64_t remote_slots(const pattern *lists, side_name which)
{
    const peer_list *const own = own_list(lists, which);
    return lists->sides[which].listed - (own ? own->count : 0);
}

static int64_t buffered_slots(const map_binding *bound, side_name which)
{
    const map_arguments *const given = &bound->arguments;
    const pattern *const lists = given->pattern;
    if (which == ROOTS)
        return given->source == LEAVES && lists->sides[ROOTS].repeats &&
                       kind_of(given->type) != KIND_INTEGER
                   ? remote_slots(lists, ROOTS)
                   : 0;
    if (bound->only_moving)
        return remote_slots(lists, LEAVES) + lists->moving_roots->count;
    return !lists->skips_buffer ||
                   intervals_meet(hull_of_side(given, ROOTS), hull_of_side(given, LEAVES))
               ? lists->sides[LEAVES].listed
               : 0;
}

static void unbind(plait_plan *plan, int which)
{
    map_binding *const bound = &((map_plan *)plan)->bindings[which];
    plait_memory_block_release(&bound->buffers[ROOTS]);
    plait_memory_block_release(&bound->buffers[LEAVES]);
    plan->bound_bytes[which] = 0;
}

/* A cached plan may still have its buffers. */
static plait_status bind(plait_plan *plan, const void *arguments, int which)
{
    const map_arguments *const given = arguments;
    pattern *const lists = given->pattern;
    map_binding *const bound = &((map_plan *)plan)->bindings[which];
    bound->arguments = *given;
    bound->only_moving = skips_stationary(given);
    if (bound->only_moving)
        TRY(plait_pattern_list_moving(lists));
    plan->bound_bytes[which] = 0;
    for (side_name each = ROOTS; each <= LEAVES; each++) {
        memory_block *const buffer = &bound->buffers[each];
        const int64_t slots = buffered_slots(bound, each);
        const int64_t bytes = capped_product(entries_in(given, slots), size_of(given->type));
        if (bytes != buffer->bytes)
            plait_memory_block_release(buffer);
        if (bytes == 0)
            continue;
        if (!buffer->data)
            *buffer = plait_memory_block_if_free(bytes);
        if (!buffer->data)
            return plait_no_memory("the map's buffers");
        bound->buffer_arrays[each] =
            (slot_array){buffer->data, slot_bytes(given), slots * slot_bytes(given)};
        plan->bound_bytes[which] += bytes;
    }
    return PLAIT_OK;
}

/* ---- Running ---- */

/* The slots of an array or a buffer that `index` lists, or without one, those from `first` on. */
static inline region slots_in(const map_arguments *given, const slot_array *array, int64_t first,
                              const index_list *index, numbering end)
{
    const bool is_plain = index && index->form == CONTIGUOUS;
    const int64_t skipped = is_plain ? index->lowest : index ? 0 : first;
    return (region){array->data + skipped * array->slot_step,
                    {size_of(given->type), array->slot_step, array->plane_step},
                    .by = {end, end},
                    .type = given->type,
                    .index = is_plain ? NULL : index};
}

/* Where the slots of a peer are sent from, or received into. */
static inline region slots_of_peer(const map_binding *bound, side_name which, const peer_list *each,
                                   numbering end)
{
    const map_arguments *const given = &bound->arguments;
    if (!bound->buffers[which].data)
        return slots_in(given, &given->arrays[which], each->start, each->list, end);
    const peer_list *const own =
        which == ROOTS || bound->only_moving ? own_list(given->pattern, which) : NULL;
    const int64_t place = each->start - (own && each->peer > own->peer ? own->count : 0);
    return slots_in(given, &bound->buffer_arrays[which], place, NULL, end);
}

static region region_of(const piece *of, numbering end, const workspace *work)
{
    (void)work;
    const map_binding *const bound = binding_of(of->phase->plan);
    const map_arguments *const given = &bound->arguments;
    const side_name which = side_at(given, end);
    if (of->transfer || !(bound->only_moving || bound->buffers[ROOTS].data))
        return slots_of_peer(bound, which, &given->pattern->sides[which].peers[of->storage[end]],
                             end);
    /* `prepare` or `finish` moves the rank's own piece. The engine skips it, if both of its ends
     * are the same list in the same array. */
    region same = slots_in(given, &given->arrays[ROOTS], 0, NULL, end);
    same.index = own_list(given->pattern, ROOTS)->list;
    return same;
}

static transform transform_by(plait_op op)
{
    transform made = plain_transform(op);
    made.accumulates = op != PLAIT_REPLACE;
    return made;
}

/* If the target has a buffer, the op is applied on the way from there. */
static transform transform_of(const phase *of)
{
    const map_binding *const bound = binding_of(of->plan);
    const bool buffered = bound->buffers[side_at(&bound->arguments, TARGET)].data;
    return transform_by(buffered ? PLAIT_REPLACE : bound->arguments.op);
}

static void move_slots(const map_arguments *given, const workspace *work, int64_t count,
                       const region ends[2], plait_op op, bool one_thread)
{
    transform how = transform_by(op);
    how.stream = !how.accumulates && entries_in(given, count) >=
                                         streamed_from(work->most_threads) / size_of(given->type);
    plait_region_move(work, PLANE + 1, (int64_t[]){given->slot_elements, count, given->planes},
                      &ends[SOURCE], &how, &ends[TARGET], one_thread);
}

/* Between the array of a side and the buffer of w: into the buffer if the array is the source, and
 * else out of it. Without a list, the slots are those from `first` on. */
static void pass(const map_binding *bound, const workspace *work, side_name which, int64_t first,
                 leaf_list slots, plait_op op)
{
    const map_arguments *const given = &bound->arguments;
    const bool inwards = which == given->source;
    const numbering end = inwards ? SOURCE : TARGET;
    region ends[2];
    ends[end] = slots_in(given, &given->arrays[which], first, slots.positions, end);
    ends[!end] = slots_in(given, &bound->buffer_arrays[LEAVES], first, slots.places, !end);
    /* Threads may not share a list that writes a slot twice. */
    move_slots(given, work, slots.count, ends, op,
               inwards && which == LEAVES && given->pattern->sides[LEAVES].repeats);
}

/* Copies or combines w into its buffer in a scatter, and out of it in a gather. */
static void pass_leaves(const map_binding *bound, const workspace *work, plait_op op)
{
    const pattern *const lists = bound->arguments.pattern;
    const side *const w = &lists->sides[LEAVES];
    if (bound->only_moving || !lists->skips_buffer) {
        pass(bound, work, LEAVES, 0, bound->only_moving ? lists->moving : lists->leaves, op);
        return;
    }
    for (const peer_list *each = w->peers; each < w->peers + w->peer_count; each++)
        pass(bound, work, LEAVES, each->start, (leaf_list){each->count, each->list, NULL}, op);
}

/* The end of a scatter through the buffer of v: the contributions, by increasing rank. */
static void combine_roots(const map_binding *bound, const workspace *work)
{
    const map_arguments *const given = &bound->arguments;
    const side *const v = &given->pattern->sides[ROOTS];
    const peer_list *const own = own_list(given->pattern, LEAVES);
    for (const peer_list *each = v->peers; each < v->peers + v->peer_count; each++) {
        const bool is_own = own && each->peer == own->peer;
        const region ends[] = {
            is_own ? slots_of_peer(bound, LEAVES, own, SOURCE)
                   : slots_of_peer(bound, ROOTS, each, SOURCE),
            slots_in(given, &given->arrays[ROOTS], each->start, each->list, TARGET)};
        move_slots(given, work, each->count, ends, given->op, false);
    }
}

/* Between v and the end of the buffer of w. This stands in for the rank's own piece. */
static void pass_moving_roots(const map_binding *bound, const workspace *work)
{
    const pattern *const lists = bound->arguments.pattern;
    const leaf_list roots = {lists->moving_roots->count, lists->moving_roots, NULL};
    pass(bound, work, ROOTS, remote_slots(lists, LEAVES), roots, PLAIT_REPLACE);
}

/* Fills the buffer with values that leave the first contribution as it is. */
static void start_combining(const map_binding *bound, const workspace *work)
{
    const map_arguments *const given = &bound->arguments;
    const memory_block buffer = bound->buffers[LEAVES];
    if (given->op == PLAIT_MIN || given->op == PLAIT_MAX) {
        pass_leaves(bound, work, PLAIT_REPLACE);
        return;
    }
    plait_scalar_store(given->op == PLAIT_SUM ? plait_complex(-0.0, -0.0) : 1, given->type,
                       buffer.data);
    for (int64_t done = size_of(given->type), more = 0; done < buffer.bytes; done += more) {
        more = min64(min64(done, INDEXED_TILE), buffer.bytes - done);
        memcpy(buffer.data + done, buffer.data, (size_t)more);
    }
}

static void prepare(plait_plan *plan, const workspace *work)
{
    const map_binding *const bound = binding_of(plan);
    const map_arguments *const given = &bound->arguments;
    if (!bound->buffers[LEAVES].data)
        return;
    if (given->source == LEAVES) {
        const bool repeats = given->pattern->sides[LEAVES].repeats;
        if (repeats)
            start_combining(bound, work);
        pass_leaves(bound, work, repeats ? given->op : PLAIT_REPLACE);
    } else if (bound->only_moving) {
        pass_moving_roots(bound, work);
    }
    store_fence(); /* MPI may send straight from the buffer */
}

static void finish(plait_plan *plan, const workspace *work)
{
    const map_binding *const bound = binding_of(plan);
    const map_arguments *const given = &bound->arguments;
    if (given->source == ROOTS && bound->buffers[LEAVES].data)
        pass_leaves(bound, work, given->op);
    else if (bound->buffers[ROOTS].data)
        combine_roots(bound, work);
    else if (bound->only_moving && bound->buffers[LEAVES].data)
        pass_moving_roots(bound, work);
    else
        return;
    store_fence();
}

const plan_kind plait_map_kind = {.size = sizeof(map_plan),
                                  .list_layouts = list_layouts,
                                  .make = make,
                                  .bind = bind,
                                  .unbind = unbind,
                                  .region_of = region_of,
                                  .transform_of = transform_of,
                                  .prepare = prepare,
                                  .finish = finish,
                                  .release = release};
