/* What a piece moves in one round, how that lies in a message, and the sender's half of the work.
 */
#include "copy/plan/pieces.h"

patch plait_piece_chunk(const piece *self, int64_t round)
{
    patch chunk = self->box;
    const int64_t index = round - self->first_round;
    if (round == ALL_ROUNDS || (index == 0 && piece_rounds(self) == 1))
        return chunk;
    if (index < 0 || index >= piece_rounds(self)) {
        chunk.end[COL] = chunk.begin[COL];
        return chunk;
    }
    /* One chunk after another goes on along the source's lines. */
    const int inner = wire_axis(self->phase);
    int64_t place[2];
    place[inner] = index % self->chunks[inner];
    place[!inner] = index / self->chunks[inner];
    for (int k = ROW; k <= COL; k++) {
        const int64_t length = patch_extent(&self->box, k);
        chunk.begin[k] += fraction(length, place[k], self->chunks[k]);
        chunk.end[k] = self->box.begin[k] + fraction(length, place[k] + 1, self->chunks[k]);
    }
    return chunk;
}

strips plait_strips_of(const piece_stage *owner, const piece *of, int64_t round)
{
    const plait_array *const dst = &move_of(*owner->bound, of->phase)->move.dst;
    const patch chunk = plait_piece_chunk(of, round);
    strips made = {chunk, chunk, band_of(dst), is_trapezoid(dst)};
    made.strip.end[COL] = chunk.begin[COL];
    return made;
}

region plait_piece_region(const piece_stage *owner, const workspace *work, const piece *of,
                          numbering side)
{
    const store where = of->phase->stores[side];
    if (where == IN_TEMPORARY) {
        region made = of->phase->temporary;
        made.data = work->temporary;
        return made;
    }
    region made = move_of(*owner->bound, of->phase)->regions[where == IN_TARGET][of->held[side]];
    made.by[ROW] = made.by[COL] = side;
    return made;
}

transform plait_phase_transform(const piece_stage *owner, const phase *self)
{
    const plait_move *const move = &move_of(*owner->bound, self)->move;
    transform made = plain_transform(move->op);
    if (self->scales)
        made.by = (factors){move->alpha, move->beta, move->src.conjugated_};
    made.stream = self->streams && made.by.beta == 0;
    return made;
}

piece_list plait_flow_pieces(const piece_stage *owner, direction way, int index, int64_t round)
{
    const piece_list all = owner->of_flow[way][index];
    if (round == ALL_ROUNDS || all.count == 1)
        return all;
    /* Those that start in this round, or else the last that started before it. */
    int64_t last = 0;
    for (int64_t span = all.count; span > 1; span -= span / 2)
        if (all.pieces[last + span / 2]->first_round <= round)
            last += span / 2;
    int64_t first = last;
    while (first > 0 && all.pieces[first - 1]->first_round == round)
        first--;
    return (piece_list){all.pieces + first, last - first + 1};
}

int64_t plait_piece_skip(const piece_stage *owner, const piece *of, int64_t round, int64_t *offset)
{
    const int64_t size = size_of(of->phase->wire);
    int64_t bytes = 0;
    for (strips each = plait_strips_of(owner, of, round); plait_strips_next(&each);)
        bytes += patch_area(&each.strip) * size;
    const int64_t start = bytes > 0 && *offset > 0 ? round_up(*offset, size) : *offset;
    *offset = start + bytes;
    return start;
}

static void find_in_place(const piece_stage *owner, const workspace *work, direction way,
                          const piece *only, int64_t round, message *found)
{
    const strips all = plait_strips_of(owner, only, round);
    const region local = plait_piece_region(owner, work, only, way == SENT ? SOURCE : TARGET);
    const transform how = plait_phase_transform(owner, only->phase);
    const bool changed =
        way == RECEIVED && (transform_scales(&how) || only->phase->roles[SOURCE] == CONTRIBUTIONS);
    if (all.banded || changed || local.type != only->phase->wire)
        return;
    const int inner = wire_axis(only->phase);
    found->data = plait_patch_contiguous(&all.chunk, &local, inner);
    if (!found->data && round == ALL_ROUNDS && only->flow->line_bytes > 0 &&
        runs_along(&all.chunk, &local, inner)) {
        found->data = plait_patch_submatrix(&all.chunk, &local);
        found->line_step = found->data ? local.stride[!inner] : 0;
    }
}

static int64_t measure(const stage *self, const workspace *work, direction way, int index,
                       int64_t turn, message *in_place)
{
    const piece_stage *const owner = (const piece_stage *)self;
    const int64_t round = scheduled_round(owner, turn);
    const piece_list now = plait_flow_pieces(owner, way, index, round);
    int64_t bytes = 0;
    for (int64_t i = 0; i < now.count; i++)
        plait_piece_skip(owner, now.pieces[i], round, &bytes);
    if (in_place && now.count == 1 && bytes > 0)
        find_in_place(owner, work, way, now.pieces[0], round, in_place);
    return bytes;
}

static void push(const piece_stage *owner, const workspace *work, const piece *only, int64_t round)
{
    const region from = plait_piece_region(owner, work, only, SOURCE);
    const transform how = plait_phase_transform(owner, only->phase);
    region to = only->flow->remote;
    to.by[ROW] = to.by[COL] = TARGET;
    to.type = move_of(*owner->bound, only->phase)->move.dst.type;
    for (strips each = plait_strips_of(owner, only, round); plait_strips_next(&each);)
        plait_strip_write(work, &each, 1, &from, &how, &to);
}

static void pack(stage *self, const workspace *work, int index, int64_t turn, byte *buffer)
{
    const piece_stage *const owner = (const piece_stage *)self;
    const int64_t round = scheduled_round(owner, turn);
    const piece_list now = plait_flow_pieces(owner, SENT, index, round);
    if (!buffer) {
        push(owner, work, now.pieces[0], round);
        return;
    }
    transform how = plain_transform(PLAIT_REPLACE);
    const bool far = message_of(&self->flows[SENT][index], turn)->goes_far;
    int64_t offset = 0;
    for (int64_t i = 0; i < now.count; i++) {
        const piece *const of = now.pieces[i];
        const region from = plait_piece_region(owner, work, of, SOURCE);
        byte *next = buffer + plait_piece_skip(owner, of, round, &offset);
        how.stream = far || (round == ALL_ROUNDS && of->phase->streams);
        for (strips each = plait_strips_of(owner, of, round); plait_strips_next(&each);) {
            const region to =
                packed_region(&each.strip, next, of->phase->wire, wire_axis(of->phase));
            plait_patch_transform(work, &each.strip, 1, &from, &how, &to);
            next += patch_area(&each.strip) * size_of(of->phase->wire);
        }
    }
}

static exposure expose(const stage *self, const node *here, direction way)
{
    const piece_stage *const owner = (const piece_stage *)self;
    const phase *const only = owner->of_flow[way][0].pieces[0]->phase;
    const bound_move *const bound = move_of(*owner->bound, only);
    const store where = only->stores[way == SENT ? SOURCE : TARGET];
    if (where == IN_TEMPORARY || (where == IN_SOURCE && bound->snapshot))
        return (exposure){0};
    const region *const local = bound->regions[where == IN_TARGET];
    const shared_address found = plait_node_find(here, local->data);
    return (exposure){
        found.offset, found.bytes, found.start, {local->stride[ROW], local->stride[COL]}};
}

const pack_ops plait_piece_cargo = {measure, pack, plait_pieces_deliver, expose};
