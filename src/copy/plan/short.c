/*
 * Packing and unpacking for a stage of one round with one short piece in each message, such as a
 * halo. Cutting chunks, finding siblings and sharing out threads would take longer than its bytes.
 */
#include "copy/plan/pieces.h"

bool plait_stage_is_short(const piece_stage *self)
{
    const phase *const only = self->phases;
    if (!self->one_piece_per_peer || self->stage.rounds != 1 || !only || only->banded ||
        only->combines)
        return false;
    int64_t bytes = self->stage.bytes_kept;
    for (direction way = SENT; way <= RECEIVED; way++)
        for (int i = 0; i < self->stage.transfer_count[way]; i++) {
            if (self->stage.transfers[way][i].total >= DIRECT_FROM)
                return false;
            bytes = capped_sum(bytes, self->stage.transfers[way][i].total);
        }
    return bytes < THREADED_FROM;
}

/* Between the rank's end of a piece and its message, or for a piece that stays, its other end. */
static void move_piece(const workspace *work, const piece *of, numbering side, const message *with,
                       const transform *how)
{
    const phase *const part = of->phase;
    const region local = piece_region(of, side, work);
    const bool copies = with && !of->planes && !local.index && local.type == part->wire &&
                        !how->accumulates && !transform_scales(how);
    byte *const start = copies ? plait_patch_contiguous(&of->box, &local, wire_axis(part)) : NULL;
    if (start) {
        const lines job = {side == SOURCE ? start : with->data, side == SOURCE ? with->data : start,
                           1, 0, 0};
        if (how->stream)
            work->kernels->stream(&job, &(hvector){.bytes = with->bytes, .count = 1}, 1);
        else
            memcpy(job.to, job.from, (size_t)with->bytes);
        return;
    }
    const chunk whole = whole_piece(of);
    const region other = with ? packed_chunk(&whole, with->data, part->wire, wire_axis(part))
                              : piece_region(of, SOURCE, work);
    plait_chunk_move(work, &whole, 1, side == SOURCE ? &local : &other, how,
                     side == SOURCE ? &other : &local);
}

void plait_short_pack(const piece_stage *self, const workspace *work)
{
    transform how = plain_transform(PLAIT_REPLACE);
    for (int index = 0; index < self->stage.transfer_count[SENT]; index++) {
        const message *const next = message_of(&self->stage.transfers[SENT][index], 0);
        how.stream = next->streamed;
        if (next->to_pack)
            move_piece(work, self->of_transfer[SENT][index].pieces[0], SOURCE, next, &how);
    }
}

void plait_short_unpack(const piece_stage *self, const workspace *work)
{
    for (int64_t i = 0; i < self->deliveries.count; i++) {
        const piece *const each = self->deliveries.pieces[i];
        const message *const arrived = each->transfer ? message_of(each->transfer, 0) : NULL;
        if (arrived && arrived->in_place)
            continue;
        const transform how = self->plan->kind->transform_of(each->phase);
        move_piece(work, each, TARGET, arrived, &how);
    }
}
