/* The sender's half of the work. */
#include "copy/plan/pieces.h"

typedef struct packing {
    const piece_stage *owner;
    int64_t round;
} packing;

static void pack_piece(const workspace *work, const piece *of, const chunk *whole, int parts,
                       bool streamed)
{
    const phase *const part = of->phase;
    const bool pushed = of->transfer->transport == PUSHED;
    region from = piece_region(of, SOURCE, work);
    region to = pushed ? plait_remote_region(of, TARGET)
                       : packed_chunk(whole, of->packed, part->wire, wire_axis(part));
    transform how = pushed ? phase_transform(part) : plain_transform(PLAIT_REPLACE);
    how.stream |= streamed;
    plait_piece_move(work, of, whole, parts, 1, &from, &how, &to);
}

static void pack_own_parts(const workspace *work, void *data)
{
    const packing *const job = data;
    const stage *const all = &job->owner->stage;
    const int64_t scheduled = scheduled_round(job->owner, job->round);
    int64_t small_bytes = 0;
    for (int index = 0; index < all->transfer_count[SENT]; index++) {
        const message *const next = message_of(&all->transfers[SENT][index], job->round);
        if (!next->to_pack)
            continue;
        const piece_list now = plait_pieces_in(job->owner, SENT, index, scheduled);
        for (piece *const *each = now.pieces; each < now.pieces + now.count; each++) {
            const chunk whole = plait_piece_chunk(*each, scheduled);
            const int64_t bytes = chunk_entries(&whole) * size_of((*each)->phase->wire);
            const int parts = parts_for_threads(work, bytes, &small_bytes);
            if (parts > 0)
                pack_piece(work, *each, &whole, parts, next->streamed);
        }
    }
}

static void pack(stage *self, const workspace *work, int64_t round)
{
    packing job = {(const piece_stage *)self, round};
    if (job.owner->is_short) {
        plait_short_pack(job.owner, work);
        return;
    }
    int64_t bytes = 0;
    for (int index = 0; index < self->transfer_count[SENT]; index++) {
        const message *const next = message_of(&self->transfers[SENT][index], round);
        if (next->to_pack && next->data)
            plait_pieces_locate(job.owner, SENT, index, round);
        bytes += next->to_pack ? next->bytes : 0;
    }
    if (bytes > 0)
        plait_in_parallel(work, bytes, pack_own_parts, &job);
}

static strided_array expose(const stage *self, const workspace *work, direction way, int index)
{
    const piece *const first = ((const piece_stage *)self)->of_transfer[way][index].pieces[0];
    const region local = piece_region(first, way == SENT ? SOURCE : TARGET, work);
    strided_array made = {.data = local.index ? NULL : local.data};
    memcpy(made.stride, local.stride, sizeof made.stride);
    return made;
}

const pack_ops plait_piece_ops = {plait_pieces_measure, pack, plait_pieces_unpack, expose,
                                  plait_pieces_choose_methods};
