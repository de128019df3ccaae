/*
 * Data goes straight between the arrays and the messages where it can. A side passes through a
 * buffer only for a reason:
 *
 *   w, if its entries repeat or were sorted into blocks, or if it overlaps v;
 *   v, in a scatter, if several ranks contribute to one slot and their order could change its bits.
 */
#include "map/map_plan.h"

#include "base/free_memory.h"

static direction direction_of(const map_arguments *task, side_name which)
{
    return which == task->source ? SENT : RECEIVED;
}

static slot_array buffer_of(const map_plan *self, side_name which)
{
    const int64_t slot = self->map_arguments.slot_bytes;
    return (slot_array){self->buffers[which].data, slot,
                        self->map_arguments.pattern->sides[which].tied * slot};
}

static strand strand_in(const map_arguments *task, slot_array array, const index_list *indices,
                        int64_t count)
{
    return (strand){array, indices, count, task->lines, task->slot_bytes};
}

/* A tie's part of an array that is laid out like a buffer. */
static strand part_of(const map_arguments *task, slot_array array, const tie *each)
{
    if (array.data)
        array.data += each->start * array.slot_step;
    return strand_in(task, array, NULL, each->count);
}

static void move_all(const workspace *work, strand source, strand target, plait_type type,
                     plait_op op)
{
    const int64_t bytes = strand_bytes(&source);
    if (bytes > 0)
        plait_strand_move(work, &source, &target, (stretch){0, bytes},
                          (writing){op, type, bytes >= STREAMED_FROM});
}

/* G1, or its transpose with `op`. */
static void pass_buffer(const map_plan *self, const workspace *work, plait_op op)
{
    const map_arguments *const task = &self->map_arguments;
    const side *const w = &task->pattern->sides[SIDE_W];
    const int64_t count = task->bare ? w->tied : w->slots;
    const strand entries = strand_in(task, task->arrays[SIDE_W], NULL, count);
    const strand places =
        strand_in(task, buffer_of(self, SIDE_W), task->bare ? NULL : task->pattern->places, count);
    if (task->source == SIDE_W)
        move_all(work, entries, places, task->type, op);
    else
        move_all(work, places, entries, task->type, op);
}

/* Fills the buffer with values that leave the first contribution as it is. */
static void start_combining(const map_plan *self, const workspace *work)
{
    const map_arguments *const task = &self->map_arguments;
    const extent buffer = self->buffers[SIDE_W];
    if (task->op == PLAIT_MIN || task->op == PLAIT_MAX) {
        pass_buffer(self, work, PLAIT_REPLACE);
        return;
    }
    plait_scalar_store(task->op == PLAIT_SUM ? plait_complex(-0.0, -0.0) : 1, task->type,
                       buffer.data);
    for (int64_t done = size_of(task->type), more = 0; done < buffer.bytes; done += more) {
        more = min64(min64(done, 16L * KIB), buffer.bytes - done);
        memcpy(buffer.data + done, buffer.data, (size_t)more);
    }
}

static void prepare(plait_plan *plan, const workspace *work)
{
    const map_plan *const self = (const map_plan *)plan;
    const map_arguments *const task = &self->map_arguments;
    if (task->source != SIDE_W || !self->buffers[SIDE_W].data)
        return;
    const bool repeats = task->pattern->sides[SIDE_W].repeats && !task->bare;
    if (repeats)
        start_combining(self, work);
    pass_buffer(self, work, repeats ? task->op : PLAIT_REPLACE);
    fence(); /* MPI may send straight from the buffer */
}

static void finish_gather(transfer *whole, const workspace *work)
{
    pass_buffer((const map_plan *)whole, work, PLAIT_REPLACE);
}

static void finish_scatter(transfer *whole, const workspace *work)
{
    const map_plan *const self = (const map_plan *)whole;
    const map_arguments *const task = &self->map_arguments;
    const side *const v = &task->pattern->sides[SIDE_V];
    for (const tie *each = v->ties; each < v->ties + v->tie_count; each++)
        move_all(work, part_of(task, buffer_of(self, SIDE_V), each),
                 strand_in(task, task->arrays[SIDE_V], each->list, each->count), task->type,
                 task->op);
}

static void release(plait_plan *plan)
{
    map_plan *const self = (map_plan *)plan;
    plait_extent_release(&self->buffers[SIDE_V]);
    plait_extent_release(&self->buffers[SIDE_W]);
    plait_pattern_release(self->map_arguments.pattern);
}

static strand strand_of(const map_plan *self, side_name which, const tie *each)
{
    const map_arguments *const task = &self->map_arguments;
    if (self->buffers[which].data)
        return part_of(task, buffer_of(self, which), each);
    if (which == SIDE_W && task->bare)
        return part_of(task, task->arrays[which], each);
    return strand_in(task, task->arrays[which], each->list, each->count);
}

static bool needs_buffer(const map_arguments *task, side_name which)
{
    if (which == SIDE_W)
        return task->overlap || !(task->bare || task->pattern->direct);
    return task->source == SIDE_W && task->pattern->sides[SIDE_V].repeats &&
           kind_of(task->type) != KIND_INTEGER;
}

static plait_status add_side(map_plan *self, side_name which)
{
    const map_arguments *const task = &self->map_arguments;
    const side *const ends = &task->pattern->sides[which];
    plait_plan *const plan = &self->transfer.plan;
    const int64_t bytes = capped_product(capped_product(task->lines, ends->tied), task->slot_bytes);
    if (bytes > 0 && needs_buffer(task, which)) {
        self->buffers[which] = plait_extent_if_free(bytes);
        if (!self->buffers[which].data)
            return plait_no_memory("the map's buffers");
        plan->extra_bytes += bytes;
    }
    self->strands[which] = plait_pool_take(&plan->memory, ends->tie_count, sizeof(strand *));
    if (!self->strands[which])
        return plait_no_memory("the plan");
    for (int i = 0; i < ends->tie_count; i++) {
        const tie *const each = &ends->ties[i];
        self->strands[which][i] = plait_transfer_add(&self->transfer, direction_of(task, which),
                                                     each->peer, strand_of(self, which, each));
    }
    return PLAIT_OK;
}

plait_status plait_map_plan_make(const map_arguments *task, bool startable, map_plan **made)
{
    static const plan_kind kind = {.prepare = prepare, .release = release};
    pattern *const ties = task->pattern;
    const side_name target = task->source == SIDE_V ? SIDE_W : SIDE_V;
    if (target == SIDE_V)
        TRY(plait_pattern_survey(ties));
    map_plan *const self =
        plait_transfer_new(sizeof *self, &kind, ties->participants.context,
                           ties->sides[task->source].tie_count, ties->sides[target].tie_count);
    if (!self)
        return plait_no_memory("the plan");
    *made = self;
    self->map_arguments = *task;
    ties->users++;
    TRY(add_side(self, SIDE_V));
    TRY(add_side(self, SIDE_W));

    transfer *const whole = &self->transfer;
    whole->how = (writing){task->op, task->type, false};
    whole->source_lasts = !task->overlap || task->source == SIDE_W;
    if (self->buffers[target].data) {
        whole->how.op = PLAIT_REPLACE;
        whole->finish = target == SIDE_W ? finish_gather : finish_scatter;
    }
    return plait_transfer_equip(whole, &ties->participants, startable);
}

void plait_map_plan_bind(map_plan *self, const slot_array *arrays)
{
    for (side_name which = SIDE_V; which <= SIDE_W; which++) {
        if (self->map_arguments.arrays[which].data == arrays[which].data)
            continue;
        self->map_arguments.arrays[which] = arrays[which];
        const side *const ends = &self->map_arguments.pattern->sides[which];
        for (int i = 0; i < ends->tie_count; i++)
            *self->strands[which][i] = strand_of(self, which, &ends->ties[i]);
    }
}

bool plait_map_arrays_overlap(const map_arguments *task, const int64_t *slots)
{
    uintptr_t begin[2];
    uintptr_t end[2];
    for (side_name which = SIDE_V; which <= SIDE_W; which++) {
        const slot_array array = task->arrays[which];
        if (task->lines == 0 || slots[which] == 0)
            return false;
        begin[which] = (uintptr_t)array.data;
        end[which] =
            begin[which] + (uintptr_t)((task->lines - 1) * array.line_step +
                                       (slots[which] - 1) * array.slot_step + task->slot_bytes);
    }
    return begin[SIDE_V] < end[SIDE_W] && begin[SIDE_W] < end[SIDE_V];
}
