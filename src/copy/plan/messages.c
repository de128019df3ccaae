/* What a piece moves in one round, and how that lies in a message. */
#include "copy/local/trapezoid.h"
#include "copy/plan/pieces.h"

chunk plait_piece_chunk(const piece *self, int64_t round)
{
    const int64_t index = round - self->first_round;
    if (index == 0 && piece_rounds(self) == 1)
        return whole_piece(self);
    chunk made = whole_piece(self);
    const int64_t planes = made.end_plane;
    if (index < 0 || index >= piece_rounds(self)) {
        made.patch.end[COL] = made.patch.begin[COL];
        return made;
    }
    /* One chunk after another goes on along the source's lines. */
    const int inner = wire_axis(self->phase);
    int64_t place[PLANE + 1];
    place[inner] = index % self->chunks[inner];
    place[!inner] = index / self->chunks[inner] % self->chunks[!inner];
    place[PLANE] = index / (self->chunks[ROW] * self->chunks[COL]);
    for (int k = ROW; k <= COL; k++) {
        const int64_t length = patch_extent(&self->box, k);
        made.patch.begin[k] += fraction(length, place[k], self->chunks[k]);
        made.patch.end[k] = self->box.begin[k] + fraction(length, place[k] + 1, self->chunks[k]);
    }
    made.first_plane = fraction(planes, place[PLANE], self->chunks[PLANE]);
    made.end_plane = fraction(planes, place[PLANE] + 1, self->chunks[PLANE]);
    return made;
}

region plait_remote_region(const piece *self, numbering side)
{
    region made = {self->transfer->remote.data, .by = {side, side},
                   .type = self->phase->types[side]};
    memcpy(made.stride, self->transfer->remote.stride, sizeof made.stride);
    return made;
}

void plait_piece_move(const workspace *work, const piece *self, const chunk *whole, int parts,
                      int count, region *from, const transform *how, region *to)
{
    const phase *const of = self->phase;
    if (of->banded) {
        workspace sharing = *work;
        sharing.team = parts;
        plait_trapezoid_move(&sharing, &whole->patch, of->band, wire_axis(of), count, from, how,
                             to);
    } else if (parts > 1) {
        const chunk own = plait_chunk_part(whole, work->thread, parts);
        plait_chunk_move(work, &own, count, from, how, to);
    } else {
        plait_chunk_move(work, whole, count, from, how, to);
    }
}

/* ---- Messages ---- */

piece_list plait_pieces_in(const piece_stage *owner, direction way, int index, int64_t round)
{
    const piece_list all = owner->of_transfer[way][index];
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

/* Moves `offset` past a chunk in its message, and returns where the chunk starts. */
static int64_t skip_chunk(const phase *of, const chunk *skipped, int64_t *offset)
{
    const int64_t entries =
        of->banded ? plait_trapezoid_entries(&skipped->patch, of->band) : chunk_entries(skipped);
    const int64_t start =
        entries > 0 && *offset > 0 ? round_up(*offset, wire_alignment(of)) : *offset;
    *offset = start + entries * size_of(of->wire);
    return start;
}

void plait_pieces_locate(const piece_stage *owner, direction way, int index, int64_t round)
{
    byte *const data = message_of(&owner->stage.transfers[way][index], round)->data;
    const int64_t scheduled = scheduled_round(owner, round);
    const piece_list now = plait_pieces_in(owner, way, index, scheduled);
    now.pieces[0]->packed = data;
    for (int64_t i = 0, offset = 0; now.count > 1 && i < now.count; i++) {
        const chunk each = plait_piece_chunk(now.pieces[i], scheduled);
        now.pieces[i]->packed = data + skip_chunk(now.pieces[i]->phase, &each, &offset);
    }
}

/* The bytes of the chunk's lines or planes, if they are long and may lie apart at one end only. */
static int64_t long_line(const phase *of, const chunk *only)
{
    const int inner = wire_axis(of);
    const run_list *const along = only->patch.common[inner];
    const bool by_planes = chunk_planes(only) > 1;
    const int64_t bytes = size_of(of->wire) * (by_planes ? patch_area(&only->patch)
                                                         : patch_extent(&only->patch, inner));
    return bytes >= LONG_LINE && (along->gapless[SOURCE] || along->gapless[TARGET]) ? bytes : 0;
}

static void find_in_place(const piece *of, const chunk *only, const workspace *work, direction way,
                          message *found)
{
    const phase *const part = of->phase;
    if (way == RECEIVED) {
        const transform how = phase_transform(part);
        if (transform_scales(&how) || how.accumulates || part->combines)
            return;
    }
    const region whole = piece_region(of, way == SENT ? SOURCE : TARGET, work);
    if (whole.index || whole.type != part->wire)
        return;
    if (!only->planes && found->line_bytes == 0) {
        found->data = plait_patch_contiguous(&only->patch, &whole, wire_axis(part));
        return;
    }
    if (plait_even_planes(only, only->first_plane) < chunk_planes(only))
        return;
    const region local = plait_region_at_plane(only, &whole, only->first_plane);
    const int inner = wire_axis(part);
    const bool by_planes = chunk_planes(only) > 1;
    byte *const start = plait_patch_contiguous(&only->patch, &local, inner);
    if (start && (!by_planes || local.stride[PLANE] * chunk_planes(only) == found->bytes)) {
        found->data = start;
        found->line_step = found->line_bytes;
    } else if (found->line_bytes > 0 && runs_along(&only->patch, &local, inner)) {
        found->data = by_planes ? start : plait_patch_submatrix(&only->patch, &local);
        found->line_step = local.stride[by_planes ? PLANE : !inner];
    }
}

message plait_pieces_measure(const stage *self, const workspace *work, direction way, int index,
                             int64_t round)
{
    const piece_stage *const owner = (const piece_stage *)self;
    if (owner->is_short) {
        const piece *const of = owner->of_transfer[way][index].pieces[0];
        message found = {.bytes = self->transfers[way][index].total};
        if (work) {
            const chunk whole = whole_piece(of);
            find_in_place(of, &whole, work, way, &found);
        }
        return (message){found.data, .bytes = found.bytes};
    }
    const int64_t scheduled = scheduled_round(owner, round);
    const piece_list now = plait_pieces_in(owner, way, index, scheduled);
    message made = {0};
    for (int64_t i = 0; i < now.count; i++) {
        const piece *const of = now.pieces[i];
        const chunk each = plait_piece_chunk(of, scheduled);
        skip_chunk(of->phase, &each, &made.bytes);
        if (now.count > 1 || of->phase->banded || made.bytes == 0)
            continue;
        made.line_bytes = long_line(of->phase, &each);
        if (work)
            find_in_place(of, &each, work, way, &made);
    }
    return made;
}
