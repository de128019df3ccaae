/*
 * The receiver's half of the work. Pieces that interleave in the same columns of the target are
 * interleaved, or put together in a tile first. The target is then written once, in order and in
 * whole cache lines, instead of once in strides for each piece.
 */
#include "copy/plan/pieces.h"

typedef struct delivery {
    piece_stage *owner;
    const workspace *work;
    int64_t turn, round; /* the executor's round, and the scheduled one */
} delivery;

/* Points owner->sources at a strip of the pieces that are combined. The strip starts `skipped`
 * entries into their chunks. */
static void find_sources(const delivery *self, piece *const *pieces, const patch *strip,
                         int64_t skipped)
{
    for (int i = 0; i < pieces[0]->contributions; i++) {
        const piece *const each = pieces[i];
        region *const source = &self->owner->sources[i];
        if (!each->flow) {
            *source = plait_piece_region(self->owner, self->work, each, SOURCE);
        } else if (each->flow->path == PULLED) {
            const plait_move *const move = &move_of(*self->owner->bound, each->phase)->move;
            *source = each->flow->remote;
            source->by[ROW] = source->by[COL] = SOURCE;
            source->type =
                each->phase->stores[SOURCE] == IN_SOURCE ? move->src.type : move->dst.type;
        } else {
            *source = packed_region(strip, each->arrived + skipped * size_of(each->phase->wire),
                                    each->phase->wire, wire_axis(each->phase));
        }
    }
}

static bool is_stored(const delivery *self, const piece *of)
{
    return of->flow && message_of(of->flow, self->turn)->in_place;
}

static void deliver_alone(const delivery *self, piece *const *pieces, const transform *how,
                          const region *to)
{
    int64_t skipped = 0;
    for (strips each = plait_strips_of(self->owner, pieces[0], self->round);
         plait_strips_next(&each); skipped += patch_area(&each.strip)) {
        find_sources(self, pieces, &each.strip, skipped);
        plait_strip_write(self->work, &each, pieces[0]->contributions, self->owner->sources, how,
                          to);
    }
}

/* ---- Pieces that share their columns ---- */

typedef struct span {
    int64_t begin, end;
} span;

/* The part of a chunk in some rows of the target. */
static patch chunk_within(patch chunk, span rows)
{
    const int64_t begin = chunk.begin[ROW];
    const int64_t end = chunk.end[ROW];
    chunk.begin[ROW] = clamp64(plait_runs_below(chunk.shared[ROW], TARGET, rows.begin), begin, end);
    chunk.end[ROW] = clamp64(plait_runs_below(chunk.shared[ROW], TARGET, rows.end), begin, end);
    return chunk;
}

/* The rows of the target that the chunks fill without a gap; none if there are gaps. */
static span filled_rows(const delivery *self, piece_list siblings)
{
    const patch first = plait_piece_chunk(siblings.pieces[0], self->round);
    span hull = {INT64_MAX, 0};
    span common = {0, INT64_MAX}; /* where no piece has rows in its other chunks */
    for (int64_t i = 0; i < siblings.count; i += siblings.pieces[i]->contributions) {
        const patch chunk = plait_piece_chunk(siblings.pieces[i], self->round);
        const run_list *const rows = chunk.shared[ROW];
        if (is_stored(self, siblings.pieces[i]) || chunk.begin[COL] != first.begin[COL] ||
            chunk.end[COL] != first.end[COL])
            return (span){0, 0};
        hull.begin = min64(hull.begin, plait_runs_number(rows, chunk.begin[ROW], TARGET));
        hull.end = max64(hull.end, plait_runs_number(rows, chunk.end[ROW] - 1, TARGET) + 1);
        if (chunk.begin[ROW] > 0)
            common.begin =
                max64(common.begin, plait_runs_number(rows, chunk.begin[ROW] - 1, TARGET) + 1);
        if (chunk.end[ROW] < rows->size)
            common.end = min64(common.end, plait_runs_number(rows, chunk.end[ROW], TARGET));
    }
    const span filled = {max64(hull.begin, common.begin), min64(hull.end, common.end)};
    int64_t count = 0;
    for (int64_t i = 0; i < siblings.count; i += siblings.pieces[i]->contributions) {
        const patch part = chunk_within(plait_piece_chunk(siblings.pieces[i], self->round), filled);
        count += patch_extent(&part, ROW);
    }
    return count > 0 && count == filled.end - filled.begin ? filled : (span){0, 0};
}

/* Moves what the chunks have in some rows of the target and some of their columns. */
static void deliver_part(const delivery *self, piece_list siblings, span rows, span cols,
                         const transform *how, const region *to)
{
    for (int64_t i = 0; i < siblings.count; i += siblings.pieces[i]->contributions) {
        const patch chunk = plait_piece_chunk(siblings.pieces[i], self->round);
        patch part = chunk_within(chunk, rows);
        part.begin[COL] = cols.begin;
        part.end[COL] = cols.end;
        if (patch_extent(&part, ROW) <= 0)
            continue;
        find_sources(self, siblings.pieces + i, &chunk, 0);
        plait_patch_transform(self->work, &part, siblings.pieces[i]->contributions,
                              self->owner->sources, how, to);
    }
}

static bool deliver_interleaved(const delivery *self, piece_list siblings, span filled,
                                const transform *how, const region *to)
{
    if (siblings.pieces[0]->contributions > 1 || siblings.count > MOST_INTERLEAVED)
        return false;
    patch parts[MOST_INTERLEAVED];
    region from[MOST_INTERLEAVED];
    int count = 0;
    for (int64_t i = 0; i < siblings.count; i++) {
        const patch chunk = plait_piece_chunk(siblings.pieces[i], self->round);
        find_sources(self, siblings.pieces + i, &chunk, 0);
        from[count] = *self->owner->sources;
        parts[count] = chunk_within(chunk, filled);
        count += patch_extent(&parts[count], ROW) > 0;
    }
    return plait_patches_interleave(self->work->kernels, count, parts, from, how, to);
}

static void deliver_by_tiles(const delivery *self, piece_list siblings, span filled, span cols,
                             const transform *how, const region *to)
{
    const workspace *const work = self->work;
    const patch chunk = plait_piece_chunk(siblings.pieces[0], self->round);
    const int64_t area = work->tile_bytes / size_of(to->type);
    const int64_t least_width =
        siblings.pieces[0]->phase->transposing ? min64(64, cols.end - cols.begin) : 1;
    const int64_t height = min64(filled.end - filled.begin, area / least_width);
    const transform assembling = plain_transform(how->op);
    run only;
    const run_list target_rows = plait_runs_plain(filled.end, &only);

    for (int64_t left = cols.begin; left < cols.end; left += area / height)
        for (int64_t top = filled.begin; top < filled.end; top += height) {
            const patch tile = {
                {&target_rows, chunk.shared[COL]},
                {top, left},
                {min64(filled.end, top + height), min64(cols.end, left + area / height)}};
            region room = packed_region(&tile, work->tiles + (TILE_COUNT - 1) * work->tile_bytes,
                                        to->type, ROW);
            room.by[ROW] = TARGET;
            deliver_part(self, siblings, (span){top, tile.end[ROW]}, (span){left, tile.end[COL]},
                         &assembling, &room);
            plait_patch_transform(work, &tile, 1, &room, how, to);
        }
}

/* Returns false, having done nothing, if the pieces leave gaps in the target, or if there is just
 * one, which a tile would not help. */
static bool deliver_together(const delivery *self, piece_list siblings, const transform *how,
                             const region *to)
{
    const strips all = plait_strips_of(self->owner, siblings.pieces[0], self->round);
    const span filled = all.banded ? (span){0, 0} : filled_rows(self, siblings);
    if (filled.end == 0)
        return false;
    const span cols = {all.chunk.begin[COL], all.chunk.end[COL]};
    if (!deliver_interleaved(self, siblings, filled, how, to)) {
        if (siblings.count == siblings.pieces[0]->contributions && !how->stream)
            return false;
        deliver_by_tiles(self, siblings, filled, cols, how, to);
    }
    deliver_part(self, siblings, (span){0, filled.begin}, cols, how, to);
    deliver_part(self, siblings, (span){filled.end, LARGEST_EXTENT}, cols, how, to);
    return true;
}

static void deliver_siblings(const delivery *self, piece_list siblings)
{
    const piece *const first = siblings.pieces[0];
    const transform how = plait_phase_transform(self->owner, first->phase);
    const region to = plait_piece_region(self->owner, self->work, first, TARGET);
    const bool interleaved =
        siblings.count > first->contributions && !first->box.shared[ROW]->gapless[TARGET];
    if (interleaved && (how.stream || transform_scales(&how)) &&
        deliver_together(self, siblings, &how, &to))
        return;
    /* Transposed square by square, even a single piece would write a large target in short bits. */
    const bool turned = first->phase->transposing && first->phase->streams;
    for (int64_t i = 0; i < siblings.count; i += siblings.pieces[i]->contributions) {
        const piece_list one = {siblings.pieces + i, siblings.pieces[i]->contributions};
        if (!is_stored(self, *one.pieces) && !(turned && deliver_together(self, one, &how, &to)))
            deliver_alone(self, one.pieces, &how, &to);
    }
}

/* ---- A round ---- */

static void find_arrivals(const delivery *self)
{
    stage *const all = &self->owner->stage;
    for (int index = 0; index < all->flow_count[RECEIVED]; index++) {
        const message *const arrived = message_of(&all->flows[RECEIVED][index], self->turn);
        if (!arrived->data)
            continue;
        const piece_list now = plait_flow_pieces(self->owner, RECEIVED, index, self->round);
        int64_t offset = 0;
        for (int64_t i = 0; i < now.count; i++)
            now.pieces[i]->arrived =
                arrived->data + (now.count == 1 ? 0
                                                : plait_piece_skip(self->owner, now.pieces[i],
                                                                   self->round, &offset));
    }
}

static bool is_over(const piece *self, int64_t round)
{
    return round >= self->first_round + piece_rounds(self);
}

static piece_list pieces_under_way(const delivery *self)
{
    const piece_list all = self->owner->deliveries;
    if (self->turn == ALL_ROUNDS)
        return all;
    lane *const present = &self->owner->lanes[self->turn % self->owner->lane_count];
    piece_list *const now = &present->under_way;
    if (self->turn < self->owner->lane_count)
        now->count = present->begun = 0;
    int64_t kept = 0;
    for (int64_t i = 0; i < now->count; i++)
        if (!is_over(now->pieces[i], self->round))
            now->pieces[kept++] = now->pieces[i];
    for (; present->begun < all.count && all.pieces[present->begun]->first_round <= self->round;
         present->begun++)
        if (!is_over(all.pieces[present->begun], self->round))
            now->pieces[kept++] = all.pieces[present->begun];
    now->count = kept;
    return *now;
}

static bool are_siblings(const piece *a, const piece *b)
{
    return a->phase == b->phase && a->held[TARGET] == b->held[TARGET] &&
           a->box.shared[COL] == b->box.shared[COL];
}

void plait_pieces_deliver(stage *self, const workspace *work, int64_t turn)
{
    const delivery now = {(piece_stage *)self, work, turn,
                          scheduled_round((piece_stage *)self, turn)};
    find_arrivals(&now);
    const piece_list all = pieces_under_way(&now);
    for (int64_t first = 0, end = 0; first < all.count; first = end) {
        while (end < all.count && are_siblings(all.pieces[first], all.pieces[end]))
            end++;
        deliver_siblings(&now, (piece_list){all.pieces + first, end - first});
    }
}
