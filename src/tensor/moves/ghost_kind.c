/*
 * Ghost cells. A rank's ghosts lie in zones: its box widened along all axes, or without corners,
 * along one at a time. There is a piece wherever a zone meets a box, in the array itself or in one
 * of its periodic images. Every piece goes straight to its rank, so corners cost no second step.
 * Both ends go through the fields, zones and images in the same order, and so list their common
 * pieces alike.
 *
 * In reverse, several pieces may add onto one entry. They arrive in a buffer, and are added at the
 * end in the order in which they were found, which no transport changes.
 */
#include "tensor/moves/tensor_plan.h"

#include <stdio.h>

/* What one piece of a reverse exchange adds onto this rank's box. All is in the order of the walk.
 */
typedef struct addend {
    int field;
    int64_t counts[MOST_AXES];
    int64_t starts[2][MOST_AXES]; /* local, by SOURCE and TARGET */
    int64_t buffered_at;          /* in bytes; -1 if its source is this rank's own ghosts */
} addend;

typedef struct ghost_plan {
    tensor_plan common;
    ghost_exchange exchange;
    list addends;
    int64_t buffer_bytes;
} ghost_plan;

const ghost_exchange *plait_ghost_plan_exchange(const plait_plan *plan)
{
    return &((const ghost_plan *)plan)->exchange;
}

static void list_layouts(signature *fields, const void *arguments)
{
    const tensor_list *const given = arguments;
    signature_add(fields, "the number of fields", given->count);
    for (int i = 0; i < given->count; i++)
        plait_tensor_list(fields, "a field", &given->fields[i]);
    for (int k = 0; k < given->ghosts->axes; k++) {
        signature_add(fields, "widths", given->ghosts->widths[k]);
        signature_add(fields, "periodic", given->ghosts->periodic[k]);
    }
    signature_add(fields, "corners", given->ghosts->corners);
}

/* ---- Planning ---- */

/* A piece has two ends: the rank that owns its entries, and the one that has them as ghosts. */
typedef enum { OWNER, GHOSTS } role;

enum { ALL_AXES = -1 };

typedef struct piece_search {
    ghost_plan *plan;
    piece_stage *found;
    int64_t loads[2]; /* in bytes, by direction */

    phase *phase;
    int index;
    const plait_tensor *field;
    box own;
    role role;                /* this rank's */
    int zone;                 /* the axis that is widened, or ALL_AXES */
    int64_t shift[MOST_AXES]; /* from an entry's index to that of its ghost */
} piece_search;

static box zone_of(const piece_search *self, box held)
{
    const ghost_exchange *const exchange = &self->plan->exchange;
    return self->zone == ALL_AXES ? ghost_hull(exchange, self->field, held)
                                  : with_ghosts_along(exchange, self->field, held, self->zone);
}

/* Notes what a piece will add, and moves its target into the buffer. */
static bool add_addend(const piece_search *self, bool is_own, box ends[2])
{
    ghost_plan *const plan = self->plan;
    addend *const added =
        plait_list_append(&plan->addends, &plan->common.plan.memory, sizeof *added);
    if (!added)
        return false;
    *added = (addend){self->index, .buffered_at = is_own ? -1 : plan->buffer_bytes};
    for (int i = 0; i < MOST_AXES; i++) {
        const int k = plan->common.walks[self->index].axes[i];
        added->counts[i] = box_extent(&ends[SOURCE], k);
        added->starts[SOURCE][i] = ends[SOURCE].begin[k];
        added->starts[TARGET][i] = ends[TARGET].begin[k];
    }
    if (!is_own)
        plan->buffer_bytes = capped_sum(
            plan->buffer_bytes,
            round_up(box_entries(&ends[TARGET]) * size_of(self->field->type), LARGEST_NUMBER));
    ends[TARGET] = box_relative_to(ends[TARGET], ends[TARGET].begin);
    return true;
}

static bool add_piece(int rank, const box *theirs, void *data)
{
    piece_search *const self = data;
    const bool reverse = self->plan->exchange.reverse;
    const role sender = reverse ? GHOSTS : OWNER;
    const direction way = self->role == sender ? SENT : RECEIVED;
    const bool is_own = rank == self->found->plan->conditions.rank;
    const bool is_shifted = memcmp(self->shift, (int64_t[MOST_AXES]){0}, sizeof self->shift) != 0;
    if (is_own && (way == SENT || !is_shifted))
        return true;

    const box *const owned = self->role == OWNER ? &self->own : theirs;
    const box *const surrounded = self->role == GHOSTS ? &self->own : theirs;
    const box common = box_within(box_relative_to(zone_of(self, *surrounded), self->shift), owned);
    const box unshifted = box_relative_to(*surrounded, self->shift);
    box ends[2];
    ends[sender == OWNER ? SOURCE : TARGET] = box_relative_to(common, owned->begin);
    ends[sender == OWNER ? TARGET : SOURCE] = box_relative_to(common, unshifted.begin);

    piece made = {self->phase, .peer = rank, .storage = {self->index, self->index}};
    if (reverse && way == RECEIVED) {
        made.storage[TARGET] = (int32_t)self->plan->addends.count;
        if (!add_addend(self, is_own, ends))
            return false;
    }
    if (!is_own)
        self->loads[way] =
            capped_sum(self->loads[way], box_entries(&common) * size_of(self->field->type));
    return (reverse && is_own) ||
           plait_add_box_piece(self->found, way, made, self->plan->common.walks[self->index], ends);
}

static int64_t floor_div(int64_t a, int64_t b)
{
    return a / b - (a % b < 0);
}

/* A zone meets another rank's box just if that rank's zone meets this one's, in the opposite image.
 * So both roles search around their own box. */
static bool search_zone(piece_search *self)
{
    const int64_t *const lengths = self->field->lengths;
    const box zone = zone_of(self, self->own);
    const int64_t sign = self->role == GHOSTS ? 1 : -1;
    box images;
    for (int k = 0; k < MOST_AXES; k++) {
        const int64_t ends[] = {sign * floor_div(zone.begin[k], lengths[k]),
                                sign * floor_div(zone.end[k] - 1, lengths[k])};
        images.begin[k] = min64(ends[0], ends[1]);
        images.end[k] = max64(ends[0], ends[1]) + 1;
    }
    int64_t image[MOST_AXES];
    memcpy(image, images.begin, sizeof image);
    do {
        int64_t origin[MOST_AXES];
        for (int k = 0; k < MOST_AXES; k++) {
            self->shift[k] = image[k] * lengths[k];
            origin[k] = sign * self->shift[k];
        }
        const box within = box_relative_to(zone, origin);
        if (!plait_tensor_visit(self->field, &within, add_piece, self))
            return false;
    } while (box_next_index(&images, image));
    return true;
}

static bool search_field(piece_search *self, int index, const plait_tensor *field)
{
    const ghost_exchange *const exchange = &self->plan->exchange;
    self->index = index;
    self->field = field;
    self->own = plait_tensor_box_of(field, self->found->plan->conditions.rank);
    if (box_is_empty(&self->own))
        return true;
    const int zones = exchange->corners ? 1 : exchange->axes;
    for (self->role = OWNER; self->role <= GHOSTS; self->role++)
        for (int zone = 0; zone < zones; zone++) {
            self->zone = exchange->corners ? ALL_AXES : zone;
            if (!search_zone(self))
                return false;
        }
    return true;
}

/* All fields of one type make one phase, whose pieces share its rounds. */
static bool search_phases(piece_search *self, const tensor_list *given, list *phases)
{
    pool *const memory = &self->found->plan->memory;
    for (int first = 0; first < given->count; first++) {
        const plait_type type = given->fields[first].type;
        bool is_new = true;
        for (int64_t i = 0; i < phases->count; i++)
            is_new &= ((phase **)phases->items)[i]->types[SOURCE] != type;
        if (!is_new)
            continue;
        self->phase = plait_pool_take(memory, 1, sizeof(phase));
        phase **const place =
            self->phase ? plait_list_append(phases, memory, sizeof(phase *)) : NULL;
        if (!place)
            return false;
        *place = self->phase;
        /* Edges and corners are not worth cutting into as many rounds as faces. */
        *self->phase = (phase){.least_part = self->found->round_bytes / MOST_EVEN_TRANSFERS,
                               .types = {type, type}};
        for (int i = first; i < given->count; i++)
            if (given->fields[i].type == type && !search_field(self, i, &given->fields[i]))
                return false;
    }
    return true;
}

/* Reading a neighbour's faces in place pays only if they are long stretches of its memory. Those
 * run along the axes before the first that is cut. */
static bool has_long_faces(const ghost_plan *plan, const plait_tensor *field)
{
    const box_bound largest = plait_tensor_largest(field);
    int64_t bytes = size_of(field->type);
    for (int i = 0; i < MOST_AXES; i++) {
        const int k = plan->common.walks->axes[i];
        if (largest.extent[k] < field->lengths[k])
            break;
        bytes = capped_product(bytes, field->lengths[k]);
    }
    return bytes >= LONG_LINE;
}

static bool find_pieces(piece_stage *found, const void *arguments)
{
    const tensor_list *const given = arguments;
    ghost_plan *const plan = (ghost_plan *)found->plan;
    plan->addends.count = plan->buffer_bytes = 0; /* a stage to start finds the same again */
    piece_search search = {.plan = plan, .found = found};
    list phases = {0};
    if (!search_phases(&search, given, &phases))
        return false;
    found->stage.may_pull = given->count == 1 && has_long_faces(plan, given->fields);

    /* If one round is enough for everything, the phases share it. */
    const int64_t bytes = plait_voted_load(found->plan, search.loads, 1);
    for (int64_t i = 0; i < phases.count; i++) {
        phase *const each = ((phase **)phases.items)[i];
        const bool one_round = found->plan->conditions.choice.rounds == 1;
        plait_stage_add_phase(found, each, one_round ? 0 : bytes / size_of(each->types[SOURCE]),
                              false);
    }
    return true;
}

static plait_status make(plait_plan *plan, const void *arguments)
{
    ghost_plan *const self = (ghost_plan *)plan;
    const tensor_list *const given = arguments;
    self->exchange = *given->ghosts;
    plan->route = "exchange";
    return plait_tensor_plan_init(&self->common, given) &&
                   plait_plan_add_pieces(plan, find_pieces, given, false) &&
                   plait_plan_make_startable(plan, find_pieces, given)
               ? PLAIT_OK
               : plait_no_memory("the plan");
}

static plait_status bind(plait_plan *plan, const void *arguments, int which)
{
    ghost_plan *const self = (ghost_plan *)plan;
    TRY(plait_tensors_bind(&self->common, arguments, which));
    return plait_tensors_bind_buffer(&self->common, which, self->buffer_bytes,
                                     "the ghosts that are to be added");
}

/* ---- Running ---- */

static region in_buffer(const tensor_binding *bound, const addend *of)
{
    return plait_dense_region(bound->buffer.data + of->buffered_at,
                              bound->tensors[of->field].array.type, of->counts, ROW);
}

static region in_field(const tensor_binding *bound, const addend *of, numbering side)
{
    region made = bound->tensors[of->field].array;
    for (int i = 0; i < MOST_AXES; i++)
        made.data += of->starts[side][i] * made.stride[i];
    return made;
}

static region region_of(const piece *of, numbering side, const workspace *work)
{
    (void)work;
    const ghost_plan *const plan = (const ghost_plan *)of->phase->plan;
    const tensor_binding *const bound = present_binding(of->phase->plan);
    region made = plan->exchange.reverse && side == TARGET
                      ? in_buffer(bound, (const addend *)plan->addends.items + of->storage[TARGET])
                      : bound->tensors[of->storage[side]].array;
    made.by[ROW] = made.by[COL] = side;
    return made;
}

static transform transform_of(const phase *of)
{
    (void)of;
    return plain_transform(PLAIT_REPLACE);
}

static void add_addends(plait_plan *plan, const workspace *work)
{
    const list *const addends = &((const ghost_plan *)plan)->addends;
    const tensor_binding *const bound = present_binding(plan);
    transform sum = plain_transform(PLAIT_SUM);
    sum.accumulates = true;
    for (int64_t i = 0; i < addends->count; i++) {
        const addend *const each = (const addend *)addends->items + i;
        const region from =
            each->buffered_at < 0 ? in_field(bound, each, SOURCE) : in_buffer(bound, each);
        const region to = in_field(bound, each, TARGET);
        plait_region_move(work, MOST_AXES, each->counts, &from, &sum, &to, false);
    }
}

static void describe_arguments(const void *arguments, char *text, size_t size)
{
    const tensor_list *const given = arguments;
    (void)snprintf(text, size, "ghosts %s of %s'%s'",
                   plait_numbers_caption(given->ghosts->axes, given->ghosts->widths, ",").text,
                   given->count > 1 ? "first field " : "",
                   plait_tensor_caption(given->fields).text);
}

const plan_kind plait_ghost_kind = {.size = sizeof(ghost_plan),
                                    .list_layouts = list_layouts,
                                    .make = make,
                                    .bind = bind,
                                    .unbind = plait_tensors_unbind,
                                    .region_of = region_of,
                                    .transform_of = transform_of,
                                    .settle_order = plait_tensors_settle_order,
                                    .finish = add_addends,
                                    .describe_arguments = describe_arguments};
