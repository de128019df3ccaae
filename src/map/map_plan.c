/*
 * Data goes straight between the arrays and the messages where it can. A side passes through a
 * buffer only for a reason:
 *
 *   w, if its entries repeat or were sorted into blocks, or if it overlaps v;
 *   v, in a scatter, if several ranks contribute to one slot and their order could change its bits.
 */
#include "map/map_plan.h"

#include "base/free_memory.h"

typedef struct map_binding {
    map_arguments arguments;
    extent buffers[2]; /* by side; none if its ties reach the array directly */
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
    return (end == SOURCE) == (given->source == SIDE_V) ? SIDE_V : SIDE_W;
}

static int64_t slot_bytes(const map_arguments *given)
{
    return given->slot_elements * size_of(given->type);
}

static void list_layouts(signature *fields, const void *arguments)
{
    const map_arguments *const given = arguments;
    signature_add(fields, "the number of the map", given->serial);
    signature_add(fields, "the direction", given->source);
    signature_add(fields, "the type", given->type);
    signature_add(fields, "the width", given->width);
    signature_add(fields, "the op", given->op);
    /* A plan keeps its pattern alive, so no other can have that address. */
    const int64_t own[] = {(intptr_t)given->pattern, given->bare, given->planes,
                           given->slot_elements};
    for (size_t i = 0; i < sizeof own / sizeof *own; i++)
        signature_add_local(fields, own[i]);
}

/* ---- Planning ---- */

static int32_t own_tie(const side *ends, int rank)
{
    int32_t index = 0;
    while (index < ends->tie_count && ends->ties[index].peer != rank)
        index++;
    return index;
}

static int64_t entries_in(const map_arguments *given, int64_t slots)
{
    return capped_product(capped_product(given->planes, slots), given->slot_elements);
}

static bool add_ties(piece_stage *found, const map_arguments *given, piece made, numbering end)
{
    const int rank = found->plan->given.rank;
    const side *const ends = &given->pattern->sides[side_at(given, end)];
    for (int i = 0; i < ends->tie_count; i++) {
        const tie *const each = &ends->ties[i];
        if (entries_in(given, each->count) == 0 || (each->peer == rank && end == SOURCE))
            continue;
        made.peer = each->peer;
        made.storage[end] = i;
        if (each->peer == rank)
            made.storage[SOURCE] = own_tie(&given->pattern->sides[given->source], rank);
        made.box.shared[COL] = plait_plan_runs(found->plan, each->count, 0, 0);
        made.box.end[COL] = each->count;
        if (!made.box.shared[COL] ||
            !plait_stage_add_piece(found, end == SOURCE ? SENT : RECEIVED, &made))
            return false;
    }
    return true;
}

static bool find_pieces(piece_stage *found, const void *arguments)
{
    const map_arguments *const given = arguments;
    plait_plan *const plan = found->plan;
    phase *const only = plait_pool_take(&plan->memory, 1, sizeof *only);
    plane_set *const planes = plait_pool_take(&plan->memory, 1, sizeof *planes);
    const run_list *const rows = plait_plan_runs(plan, given->slot_elements, 0, 0);
    if (!only || !planes || !rows)
        return false;
    int64_t loads[2];
    for (numbering end = SOURCE; end <= TARGET; end++) {
        const side *const ends = &given->pattern->sides[side_at(given, end)];
        const int32_t own = own_tie(ends, plan->given.rank);
        loads[end == SOURCE ? SENT : RECEIVED] =
            entries_in(given, ends->tied - (own < ends->tie_count ? ends->ties[own].count : 0));
    }
    const side *const target = &given->pattern->sides[side_at(given, TARGET)];
    const int64_t size = size_of(given->type);
    *only = (phase){.types = {given->type, given->type},
                    .streams = entries_in(given, target->tied) >= STREAMED_TARGET / size,
                    .serial = given->source == SIDE_W && target->repeats &&
                              kind_of(given->type) == KIND_INTEGER};
    *planes = (plane_set){given->planes, 1, {{PLANE, given->planes, {0, 0}}}};
    found->one_each = true;
    found->pipelined = false;
    found->stage.may_pull = true;
    found->stage.may_push = given->op == PLAIT_REPLACE;
    plait_stage_add_phase(found, only, plait_voted_load(plan, loads, size), true);
    const piece made = {only, .box = {.shared = {rows}, .end = {given->slot_elements}},
                        .planes = given->planes > 1 ? planes : NULL, .contributions = 1};
    return add_ties(found, given, made, SOURCE) && add_ties(found, given, made, TARGET);
}

static plait_status make(plait_plan *plan, const void *arguments)
{
    const map_arguments *const given = arguments;
    if (given->source == SIDE_W)
        TRY(plait_pattern_survey(given->pattern));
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

static bool sides_overlap(const map_arguments *given)
{
    uintptr_t begin[2];
    uintptr_t end[2];
    for (side_name which = SIDE_V; which <= SIDE_W; which++) {
        const slot_array array = given->arrays[which];
        const int64_t slots = slots_on_side(given->pattern, given->bare, which);
        if (entries_in(given, slots) == 0)
            return false;
        begin[which] = (uintptr_t)array.data;
        end[which] = begin[which] + (uintptr_t)((given->planes - 1) * array.plane_step +
                                                (slots - 1) * array.slot_step + slot_bytes(given));
    }
    return begin[SIDE_V] < end[SIDE_W] && begin[SIDE_W] < end[SIDE_V];
}

static bool needs_buffer(const map_arguments *given, side_name which)
{
    if (which == SIDE_W)
        return !(given->bare || given->pattern->direct) || sides_overlap(given);
    return given->source == SIDE_W && given->pattern->sides[SIDE_V].repeats &&
           kind_of(given->type) != KIND_INTEGER;
}

static void unbind(plait_plan *plan, int which)
{
    map_binding *const bound = &((map_plan *)plan)->bindings[which];
    plait_extent_release(&bound->buffers[SIDE_V]);
    plait_extent_release(&bound->buffers[SIDE_W]);
    plan->bound_bytes[which] = 0;
}

/* A cached plan may still have its buffers. */
static plait_status bind(plait_plan *plan, const void *arguments, int which)
{
    const map_arguments *const given = arguments;
    map_binding *const bound = &((map_plan *)plan)->bindings[which];
    bound->arguments = *given;
    plan->bound_bytes[which] = 0;
    for (side_name each = SIDE_V; each <= SIDE_W; each++) {
        extent *const buffer = &bound->buffers[each];
        const int64_t bytes = capped_product(entries_in(given, given->pattern->sides[each].tied),
                                             size_of(given->type));
        if (bytes == 0 || !needs_buffer(given, each)) {
            if (buffer->data)
                plait_extent_release(buffer);
            continue;
        }
        if (!buffer->data)
            *buffer = plait_extent_if_free(bytes);
        if (!buffer->data)
            return plait_no_memory("the map's buffers");
        plan->bound_bytes[which] += bytes;
    }
    return PLAIT_OK;
}

/* ---- Running ---- */

static region region_in(const map_arguments *given, slot_array array, int64_t first_slot,
                        const index_list *index, numbering by)
{
    const bool is_plain = index && index->form == CONTIGUOUS;
    return (region){array.data + (is_plain ? index->lowest : first_slot) * array.slot_step,
                    {size_of(given->type), array.slot_step, array.plane_step},
                    .by = {by, by},
                    .type = given->type,
                    .index = is_plain ? NULL : index};
}

static slot_array buffer_of(const map_binding *bound, side_name which)
{
    const map_arguments *const given = &bound->arguments;
    return (slot_array){bound->buffers[which].data, slot_bytes(given),
                        given->pattern->sides[which].tied * slot_bytes(given)};
}

static region region_of(const piece *of, numbering end, const workspace *work)
{
    (void)work;
    const map_binding *const bound = binding_of(of->phase->plan);
    const map_arguments *const given = &bound->arguments;
    const side_name which = side_at(given, end);
    const tie *const each = &given->pattern->sides[which].ties[of->storage[end]];
    if (bound->buffers[which].data)
        return region_in(given, buffer_of(bound, which), each->start, NULL, end);
    if (which == SIDE_W && given->bare)
        return region_in(given, given->arrays[which], each->start, NULL, end);
    return region_in(given, given->arrays[which], 0, each->list, end);
}

static transform transform_by(plait_op op)
{
    transform made = plain_transform(op);
    made.accumulates = op != PLAIT_REPLACE;
    return made;
}

static transform transform_of(const phase *of)
{
    const map_binding *const bound = binding_of(of->plan);
    return transform_by(bound->buffers[SIDE_V].data ? PLAIT_REPLACE : bound->arguments.op);
}

static void move_slots(const map_arguments *given, const workspace *work, int64_t count,
                       region from, plait_op op, region to, bool serial)
{
    transform how = transform_by(op);
    how.stream =
        !how.accumulates && entries_in(given, count) >= STREAMED_TARGET / size_of(given->type);
    plait_region_move(work, PLANE + 1, (int64_t[]){given->slot_elements, count, given->planes},
                      &from, &how, &to, serial);
}

/* Between w and its buffer: the local factor G1 of the map, or its transpose with `op`. */
static void pass_buffer(const map_binding *bound, const workspace *work, plait_op op)
{
    const map_arguments *const given = &bound->arguments;
    const pattern *const ties = given->pattern;
    const int64_t count = slots_on_side(ties, given->bare, SIDE_W);
    const bool scatters = given->source == SIDE_W;
    const region entries =
        region_in(given, given->arrays[SIDE_W], 0, NULL, scatters ? SOURCE : TARGET);
    const region places = region_in(given, buffer_of(bound, SIDE_W), 0,
                                    given->bare ? NULL : ties->places, scatters ? TARGET : SOURCE);
    move_slots(given, work, count, scatters ? entries : places, op, scatters ? places : entries,
               scatters && ties->sides[SIDE_W].repeats);
}

/* Fills the buffer with values that leave the first contribution as it is. */
static void start_combining(const map_binding *bound, const workspace *work)
{
    const map_arguments *const given = &bound->arguments;
    const extent buffer = bound->buffers[SIDE_W];
    if (given->op == PLAIT_MIN || given->op == PLAIT_MAX) {
        pass_buffer(bound, work, PLAIT_REPLACE);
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
    if (given->source != SIDE_W || !bound->buffers[SIDE_W].data)
        return;
    const bool repeats = given->pattern->sides[SIDE_W].repeats && !given->bare;
    if (repeats)
        start_combining(bound, work);
    pass_buffer(bound, work, repeats ? given->op : PLAIT_REPLACE);
    fence(); /* MPI may send straight from the buffer */
}

static void finish(plait_plan *plan, const workspace *work)
{
    const map_binding *const bound = binding_of(plan);
    const map_arguments *const given = &bound->arguments;
    const side *const v = &given->pattern->sides[SIDE_V];
    if (!bound->buffers[side_at(given, TARGET)].data)
        return;
    if (given->source == SIDE_V)
        pass_buffer(bound, work, PLAIT_REPLACE);
    for (int i = 0; given->source == SIDE_W && i < v->tie_count; i++)
        move_slots(given, work, v->ties[i].count,
                   region_in(given, buffer_of(bound, SIDE_V), v->ties[i].start, NULL, SOURCE),
                   given->op, region_in(given, given->arrays[SIDE_V], 0, v->ties[i].list, TARGET),
                   false);
    fence();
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
