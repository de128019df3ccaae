/*
 * The receiver's half of the work. Pieces that alternate in the same columns of the target are its
 * siblings. They are interleaved, shuffled, or put together in a tile first. The target is then
 * written once, in order and in whole cache lines, instead of once in strides for each piece.
 */
#include "copy/local/merge.h"
#include "copy/plan/pieces.h"

/* Where a piece's chunk is read from. */
static region source_of(const piece *self, const chunk *whole, const workspace *work)
{
    if (!self->transfer)
        return piece_region(self, SOURCE, work);
    if (self->transfer->transport == PULLED)
        return plait_remote_region(self, SOURCE);
    return packed_chunk(whole, self->packed, self->phase->wire, wire_axis(self->phase));
}

/* The best way for pieces that suit neither interleaving nor shuffling. */
static unpack_method general_method(const transform *how)
{
    return how->stream || transform_scales(how) ? UNPACK_BY_TILES : UNPACK_SINGLY;
}

static unpack_method method_for(const piece *self, const workspace *work)
{
    const phase *const of = self->phase;
    const transform how = phase_transform(of);
    const chunk first = plait_piece_chunk(self, self->first_round);
    const region from = source_of(self, &first, work);
    const region to = piece_region(self, TARGET, work);
    if (of->combines)
        return general_method(&how);
    if (of->interleaves &&
        plait_suits_shuffling(work->kernels, &first.patch, ROW, &from, &how, &to))
        return UNPACK_SHUFFLED;
    return plait_suits_interleaving(&first.patch, &from, of->transposing, &how, &to)
               ? UNPACK_INTERLEAVED
               : general_method(&how);
}

/* Transposed square by square, even a single piece would write a large target in short bits. */
static bool has_choice(const phase *self)
{
    return !self->banded && size_of(self->types[TARGET]) <= LARGEST_TILED_ELEMENT &&
           (self->interleaves || (self->transposing && self->streams));
}

void plait_pieces_choose_methods(stage *self, const workspace *work)
{
    const piece_stage *const owner = (const piece_stage *)self;
    bool any = false;
    for (phase *each = owner->is_short ? NULL : owner->phases; each; each = each->next) {
        each->method = has_choice(each) ? UNPACK_UNDECIDED : UNPACK_SINGLY;
        any |= each->method == UNPACK_UNDECIDED;
    }
    for (int64_t i = 0; any && i < owner->deliveries.count; i++) {
        phase *const of = owner->deliveries.pieces[i]->phase;
        if (of->method == UNPACK_SINGLY || of->method == UNPACK_BY_TILES)
            continue;
        const unpack_method own = method_for(owner->deliveries.pieces[i], work);
        const transform how = phase_transform(of);
        of->method =
            of->method == UNPACK_UNDECIDED || of->method == own ? own : general_method(&how);
    }
}

/* ---- Siblings ---- */

/* One thread's work on some siblings in one round. */
typedef struct unpacking {
    const workspace *work;
    int64_t round, scheduled;
    piece_list siblings;
    int parts;       /* that the threads divide each chunk into */
    region *sources; /* room for a piece's contributions */
    transform how;
    region to;
} unpacking;

typedef struct span {
    int64_t begin, end;
} span;

static bool is_stored(const unpacking *self, const piece *of)
{
    return of->transfer && message_of(of->transfer, self->round)->in_place;
}

/* Finds the sources of the pieces that are combined, and returns the first one's chunk. */
static chunk find_sources(const unpacking *self, piece *const *pieces)
{
    const chunk whole = plait_piece_chunk(pieces[0], self->scheduled);
    for (int i = 0; i < pieces[0]->contributions; i++)
        self->sources[i] = source_of(pieces[i], &whole, self->work);
    return whole;
}

static patch own_part(const unpacking *self, const piece *of)
{
    const chunk whole = plait_piece_chunk(of, self->scheduled);
    return plait_chunk_part(&whole, self->work->thread, self->parts).patch;
}

/* The part of a patch in some rows of the target. */
static patch within(patch part, span rows)
{
    const int64_t begin = part.begin[ROW];
    const int64_t end = part.end[ROW];
    part.begin[ROW] = clamp64(plait_runs_below(part.common[ROW], TARGET, rows.begin), begin, end);
    part.end[ROW] = clamp64(plait_runs_below(part.common[ROW], TARGET, rows.end), begin, end);
    return part;
}

/* The rows of the target that the siblings fill without a gap; none if there are gaps. */
static span filled_rows(const unpacking *self)
{
    const piece_list all = self->siblings;
    const patch first = own_part(self, all.pieces[0]);
    span hull = {INT64_MAX, 0};
    span common = {0, INT64_MAX}; /* where no piece has rows in its other chunks */
    for (int64_t i = 0; i < all.count; i += all.pieces[i]->contributions) {
        const patch part = own_part(self, all.pieces[i]);
        const run_list *const rows = part.common[ROW];
        if (is_stored(self, all.pieces[i]) || patch_area(&part) == 0 ||
            part.begin[COL] != first.begin[COL] || part.end[COL] != first.end[COL])
            return (span){0, 0};
        hull.begin = min64(hull.begin, plait_runs_number(rows, part.begin[ROW], TARGET));
        hull.end = max64(hull.end, plait_runs_number(rows, part.end[ROW] - 1, TARGET) + 1);
        if (part.begin[ROW] > 0)
            common.begin =
                max64(common.begin, plait_runs_number(rows, part.begin[ROW] - 1, TARGET) + 1);
        if (part.end[ROW] < rows->size)
            common.end = min64(common.end, plait_runs_number(rows, part.end[ROW], TARGET));
    }
    const span filled = {max64(hull.begin, common.begin), min64(hull.end, common.end)};
    int64_t count = 0;
    for (int64_t i = 0; i < all.count; i += all.pieces[i]->contributions) {
        const patch part = within(own_part(self, all.pieces[i]), filled);
        count += patch_extent(&part, ROW);
    }
    return count > 0 && count == filled.end - filled.begin ? filled : (span){0, 0};
}

/* Moves what the siblings have in some rows of the target and some of their columns. */
static void move_within(const unpacking *self, span rows, span cols, const transform *how,
                        const region *to)
{
    const piece_list all = self->siblings;
    for (int64_t i = 0; i < all.count; i += all.pieces[i]->contributions) {
        patch part = within(own_part(self, all.pieces[i]), rows);
        part.begin[COL] = cols.begin;
        part.end[COL] = cols.end;
        if (patch_extent(&part, ROW) <= 0)
            continue;
        find_sources(self, all.pieces + i);
        plait_patch_transform(self->work, &part, all.pieces[i]->contributions, self->sources, how,
                              to);
    }
}

/* Returns false, having done nothing, if this round's chunks do not suit the phase's kernel. */
static bool fill_merged(const unpacking *self, span filled)
{
    const phase *const of = self->siblings.pieces[0]->phase;
    if (of->method == UNPACK_BY_TILES || self->siblings.count > MOST_INTERLEAVED)
        return false;
    patch parts[MOST_INTERLEAVED];
    region from[MOST_INTERLEAVED];
    int count = 0;
    for (int64_t i = 0; i < self->siblings.count; i++) {
        find_sources(self, self->siblings.pieces + i);
        from[count] = *self->sources;
        parts[count] = within(own_part(self, self->siblings.pieces[i]), filled);
        count += patch_extent(&parts[count], ROW) > 0;
    }
    const merge all = {count, parts, from, &self->to, ROW};
    if (of->method == UNPACK_SHUFFLED)
        return plait_shuffle(self->work->kernels, &all, &self->how);
    plait_interleave(self->work->kernels, &all, of->transposing, &self->how);
    return true;
}

static void fill_by_tiles(const unpacking *self, span filled, span cols)
{
    const piece *const first = self->siblings.pieces[0];
    const int64_t area = self->work->tile_bytes / size_of(self->to.type);
    const int64_t least_width =
        first->phase->transposing ? min64(min64(TRANSPOSED_SIDE, area), cols.end - cols.begin) : 1;
    const int64_t height = min64(filled.end - filled.begin, area / least_width);
    const transform assembling = plain_transform(self->how.op);
    run only;
    const run_list target_rows = plait_runs_plain(filled.end, &only);

    for (int64_t left = cols.begin; left < cols.end; left += area / height)
        for (int64_t top = filled.begin; top < filled.end; top += height) {
            const patch tile = {
                {&target_rows, first->box.common[COL]},
                {top, left},
                {min64(filled.end, top + height), min64(cols.end, left + area / height)}};
            region room = packed_region(&tile, last_tile(self->work), self->to.type, ROW);
            room.by[ROW] = TARGET;
            move_within(self, (span){top, tile.end[ROW]}, (span){left, tile.end[COL]}, &assembling,
                        &room);
            plait_patch_transform(self->work, &tile, 1, &room, &self->how, &self->to);
        }
}

/* Applies the phase's method. Returns false, having done nothing, if the pieces are better moved
 * singly. */
static bool unpack_together(const unpacking *self)
{
    const span filled = filled_rows(self);
    if (filled.end == 0)
        return false;
    const patch first = own_part(self, self->siblings.pieces[0]);
    const span cols = {first.begin[COL], first.end[COL]};
    if (!fill_merged(self, filled)) {
        if (general_method(&self->how) == UNPACK_SINGLY)
            return false;
        fill_by_tiles(self, filled, cols);
    }
    move_within(self, (span){0, filled.begin}, cols, &self->how, &self->to);
    move_within(self, (span){filled.end, LARGEST_EXTENT}, cols, &self->how, &self->to);
    return true;
}

static void unpack_siblings(unpacking *self)
{
    const piece_list all = self->siblings;
    const piece *const first = all.pieces[0];
    const phase *const of = first->phase;
    self->how = phase_transform(of);
    self->to = piece_region(first, TARGET, self->work);
    const bool alternate =
        all.count > first->contributions && !first->box.common[ROW]->gapless[TARGET];
    if (of->method != UNPACK_SINGLY && alternate && unpack_together(self))
        return;
    const bool one_by_one =
        of->transposing && of->streams && !first->planes &&
        (of->method == UNPACK_INTERLEAVED || (of->method == UNPACK_BY_TILES && self->how.stream));
    for (int64_t i = 0; i < all.count; i += all.pieces[i]->contributions) {
        piece **const pieces = all.pieces + i;
        self->siblings = (piece_list){pieces, pieces[0]->contributions};
        if (is_stored(self, *pieces) || (one_by_one && unpack_together(self)))
            continue;
        const chunk whole = find_sources(self, pieces);
        plait_piece_move(self->work, *pieces, &whole, self->parts, pieces[0]->contributions,
                         self->sources, &self->how, &self->to);
    }
}

/* ---- A round ---- */

typedef struct round_job {
    const piece_stage *owner;
    int64_t round;
    piece_list under_way;
} round_job;

static bool are_siblings(const piece *a, const piece *b)
{
    return a->phase == b->phase && a->storage[TARGET] == b->storage[TARGET] &&
           a->box.common[COL] == b->box.common[COL];
}

static int64_t chunk_bytes(const piece *self)
{
    return piece_entries(self) / piece_rounds(self) * size_of(self->phase->types[TARGET]);
}

static void unpack_own_parts(const workspace *work, void *data)
{
    const round_job *const job = data;
    const piece_list all = job->under_way;
    unpacking now = {work, job->round, scheduled_round(job->owner, job->round),
                     .sources = job->owner->sources + work->thread * job->owner->most_sources};
    int64_t small_bytes = 0;
    for (int64_t first = 0, end = 0; first < all.count; first = end) {
        int64_t bytes = 0;
        for (; end < all.count && are_siblings(all.pieces[first], all.pieces[end]); end++)
            bytes += work->team > 1 ? chunk_bytes(all.pieces[end]) : 0;
        now.siblings = (piece_list){all.pieces + first, end - first};
        now.parts = all.pieces[first]->phase->one_thread
                        ? work->thread == 0
                        : parts_for_threads(work, bytes, &small_bytes);
        if (now.parts > 0)
            unpack_siblings(&now);
    }
}

static bool is_over(const piece *self, int64_t round)
{
    return round >= self->first_round + piece_rounds(self);
}

static piece_list pieces_under_way(const piece_stage *self, int64_t round)
{
    const piece_list all = self->deliveries;
    if (self->stage.rounds == 1)
        return all;
    const int64_t scheduled = scheduled_round(self, round);
    section *const present = &self->sections[round % self->section_count];
    piece_list *const now = &present->under_way;
    if (round < self->section_count)
        now->count = present->begun = 0;
    int64_t kept = 0;
    for (int64_t i = 0; i < now->count; i++)
        if (!is_over(now->pieces[i], scheduled))
            now->pieces[kept++] = now->pieces[i];
    for (; present->begun < all.count && all.pieces[present->begun]->first_round <= scheduled;
         present->begun++)
        if (!is_over(all.pieces[present->begun], scheduled))
            now->pieces[kept++] = all.pieces[present->begun];
    now->count = kept;
    return *now;
}

void plait_pieces_unpack(stage *self, const workspace *work, int64_t round)
{
    const piece_stage *const owner = (const piece_stage *)self;
    if (owner->is_short) {
        plait_short_unpack(owner, work);
        return;
    }
    for (int index = 0; index < self->transfer_count[RECEIVED]; index++)
        if (message_of(&self->transfers[RECEIVED][index], round)->data)
            plait_pieces_locate(owner, RECEIVED, index, round);
    round_job job = {owner, round, pieces_under_way(owner, round)};
    int64_t bytes = 0;
    for (int64_t i = 0; work->most_threads > 1 && i < job.under_way.count; i++)
        bytes += chunk_bytes(job.under_way.pieces[i]);
    plait_in_parallel(work, bytes, unpack_own_parts, &job);
}
