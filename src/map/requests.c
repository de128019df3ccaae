/*
 * From a list of addresses to the order of the receive buffer, by one stable bucket sort.
 *
 * A bucket is normally an owner. But following a long random list through memory misses the cache
 * at every step, so such a list also gets a bucket for each block of the owner's slots. Packing
 * then stays within a block that fits the cache, and unpacking reads each bucket in order.
 */
#include "base/tuning.h"
#include "map/dedup.h"
#include "map/pattern.h"

#include <inttypes.h>

enum { UNBLOCKED = 62 }; /* as the bits of a block, it makes one of all slots */

/* What this rank wants from one owner. */
typedef struct demand {
    int64_t count, lowest, highest;
    int64_t followers; /* entries that continue a run */
    bool unsorted;
    unsigned bits; /* of an index within its block */
    int64_t first_bucket;
} demand;

typedef struct sorter {
    const map_spec *spec;
    int ranks;
    demand *demands; /* by rank */
    int owners;
    int64_t buckets;
    int64_t *ends;    /* of the buckets; their starts until the indices are sorted */
    int64_t *indices; /* in the order of the buffer */
    int64_t *places;  /* of each entry in it */
} sorter;

static int64_t span_of(const demand *self)
{
    return self->highest - self->lowest + 1;
}

static int64_t buckets_of(const demand *self)
{
    return self->count == 0 ? 0 : ((span_of(self) - 1) >> self->bits) + 1;
}

static inline int64_t bucket_of(const demand *demands, plait_address address)
{
    const demand *const of = &demands[address.rank];
    return of->first_bucket + ((address.index - of->lowest) >> of->bits);
}

/* A bucket is used in order, but the hardware cannot follow so many of them. */
static inline int64_t *in_bucket(int64_t *numbers, int64_t place)
{
    prefetch(beyond((const byte *)&numbers[place], CACHE_LINE), 1);
    return &numbers[place];
}

/* The conditions are there so that hardly anything but the counts is written at each step. */
static plait_status list_demands(sorter *self)
{
    const map_spec spec = *self->spec;
    for (int64_t i = 0; i < spec.count; i++) {
        const plait_address each = spec.from[i];
        if (each.rank < 0 || each.rank >= self->ranks || each.index < 0 || each.index >= MOST_SLOTS)
            return plait_fail(PLAIT_ERR_ARGUMENT,
                              "entry %" PRId64 " names index %" PRId64 " of rank %d, but ranks go "
                              "from 0 to %d and indices from 0 to 2^60 - 1",
                              i, each.index, each.rank, self->ranks - 1);
        demand *const of = &self->demands[each.rank];
        if (of->count++ == 0) {
            *of = (demand){1, each.index, .highest = -1};
            self->owners++;
        }
        if (i > 0 && spec.from[i - 1].index + 1 == each.index && spec.from[i - 1].rank == each.rank)
            of->followers++;
        if (!of->unsorted && each.index <= of->highest)
            of->unsorted = true;
        if (each.index < of->lowest)
            of->lowest = each.index;
        if (each.index > of->highest)
            of->highest = each.index;
    }
    return PLAIT_OK;
}

static bool gains_from_blocks(const demand *of, int64_t entries)
{
    return of->unsorted && of->count - of->followers > of->count / SHORTEST_UNBLOCKED &&
           min64(entries, span_of(of)) >= BLOCKED_FROM && span_of(of) / SPARSEST_BLOCKED <= entries;
}

static void choose_buckets(sorter *self)
{
    unsigned bits = BLOCK_BITS;
    do {
        self->buckets = 0;
        for (demand *each = self->demands; each < self->demands + self->ranks; each++) {
            each->bits = gains_from_blocks(each, self->spec->count) ? bits : UNBLOCKED;
            each->first_bucket = self->buckets;
            self->buckets += buckets_of(each);
        }
        bits++;
    } while (self->buckets > self->owners + MOST_REQUEST_BLOCKS);
}

/* Sorts the indices into their buckets. Returns the size of the largest. */
static int64_t sort_into_buckets(const sorter *self)
{
    const map_spec spec = *self->spec;
    const demand *const demands = self->demands;
    int64_t *const next = self->ends;
    if (self->buckets > self->owners) {
        for (int64_t i = 0; i < spec.count; i++)
            next[bucket_of(demands, spec.from[i])]++;
    } else {
        for (int rank = 0; rank < self->ranks; rank++)
            next[demands[rank].first_bucket] += demands[rank].count;
    }
    int64_t largest = 0;
    for (int64_t bucket = 0, start = 0; bucket < self->buckets; bucket++) {
        const int64_t size = next[bucket];
        next[bucket] = start;
        start += size;
        largest = max64(largest, size);
    }
    int64_t *const indices = self->indices;
    int64_t *const places = self->places;
    for (int64_t i = 0; i < spec.count; i++) {
        const plait_address each = spec.from[i];
        const int64_t place = next[bucket_of(demands, each)]++;
        *in_bucket(indices, place) = each.index;
        places[i] = place;
    }
    return largest;
}

static int64_t bucket_span(const demand *of)
{
    return min64(span_of(of), INT64_C(1) << of->bits);
}

static peer_list dedup_owner(const sorter *self, int rank, dedup *distinct)
{
    const demand *const of = &self->demands[rank];
    const int64_t start = distinct->kept;
    if (!of->unsorted)
        plait_dedup_keep(distinct, of->count);
    for (int64_t block = 0; of->unsorted && block < buckets_of(of); block++)
        plait_dedup_group(distinct, self->ends[of->first_bucket + block] - distinct->seen,
                          of->lowest + (block << of->bits), bucket_span(of));
    return (peer_list){rank, start, distinct->kept - start, NULL};
}

static bool list_owners(const sorter *self, int64_t largest_bucket, side *w)
{
    const map_spec spec = *self->spec;
    int64_t widest = 0;
    for (const demand *each = self->demands; each < self->demands + self->ranks; each++)
        widest = max64(widest, each->unsorted ? bucket_span(each) : 0);
    dedup distinct;
    scratch room = {0};
    if (!plait_dedup_open(&distinct, &room, self->indices, spec.count, largest_bucket, widest))
        return false;
    for (int rank = 0; rank < self->ranks; rank++)
        if (self->demands[rank].count > 0)
            w->peers[w->peer_count++] = dedup_owner(self, rank, &distinct);
    w->listed = distinct.kept;
    w->repeats = w->listed < spec.count;
    for (int64_t i = 0; w->repeats && i < spec.count; i++) {
        if (self->places[i] == distinct.first_repeat)
            w->repeated = spec.from[i];
        self->places[i] -= *in_bucket(distinct.retreats, self->places[i]);
    }
    scratch_free(&room, PLAIT_OK);
    return true;
}

static bool make_request(const sorter *self, const peer_list *with, plait_message *request)
{
    index_list *const wanted = plait_index_list_make(with->count, self->indices + with->start);
    if (!wanted)
        return false;
    const unsigned bits = self->demands[with->peer].bits;
    if (bits != UNBLOCKED) {
        wanted->order = BLOCKED;
        wanted->block = INT64_C(1) << bits;
    }
    *request = (plait_message){with->peer, plait_index_list_bytes(wanted), wanted};
    return true;
}

/* Turns the place of each entry into the position in w of each place, owner by owner. */
static bool list_leaves_by_owner(const sorter *self, const side *w)
{
    const map_spec spec = *self->spec;
    int64_t *const positions = self->indices;
    for (int64_t i = 0; i < spec.count; i++)
        /* NOLINTNEXTLINE(clang-analyzer-core.uninitialized.ArraySubscript): the sort sets all */
        positions[self->places[i]] = spec.positions ? spec.positions[i] : i;
    for (peer_list *each = w->peers; each < w->peers + w->peer_count; each++) {
        each->list = plait_index_list_make(each->count, positions + each->start);
        if (!each->list)
            return false;
    }
    return true;
}

static bool make_lists(const sorter *self, pattern *made, plait_message *requests)
{
    const side *const w = &made->sides[LEAVES];
    for (int i = 0; i < w->peer_count; i++)
        if (!make_request(self, &w->peers[i], &requests[i]))
            return false;
    made->skips_buffer = !w->repeats && self->buckets == self->owners;
    if (made->skips_buffer)
        return list_leaves_by_owner(self, w);
    if (!plait_leaf_list_make(self->spec->count, self->spec->positions, self->places,
                              &made->leaves))
        return false;
    if (self->buckets > self->owners)
        made->leaves.places->order = w->repeats ? MOSTLY_INTERLEAVED : INTERLEAVED;
    return true;
}

static void note_leaves(const map_spec spec, pattern *made)
{
    const int rank = made->participants.context->rank;
    int64_t lowest = spec.positions ? spec.length : 0;
    int64_t stationary = 0;
    for (int64_t i = 0; i < spec.count; i++) {
        const int64_t position = spec.positions ? spec.positions[i] : i;
        lowest = min64(lowest, position);
        stationary += spec.from[i].index == position && spec.from[i].rank == rank;
    }
    made->leaves.count = spec.count;
    made->sides[LEAVES].slots = spec.positions ? spec.length : spec.count;
    made->lowest_leaf = lowest;
    made->stationary = stationary;
}

static plait_status sort(sorter *self, scratch *room, pattern *made, plait_message *requests)
{
    TRY(list_demands(self));
    choose_buckets(self);
    note_leaves(*self->spec, made);
    self->ends = scratch_take(room, self->buckets + 1, sizeof *self->ends);
    self->indices = scratch_take(room, self->spec->count, 2 * sizeof *self->indices);
    self->places = self->indices ? self->indices + self->spec->count : NULL;
    const bool done = self->ends && self->indices &&
                      list_owners(self, sort_into_buckets(self), &made->sides[LEAVES]) &&
                      make_lists(self, made, requests);
    return done ? PLAIT_OK : plait_no_memory("the map");
}

plait_status plait_pattern_arrange(pattern *self, const map_spec *spec, plait_message *requests)
{
    const int ranks = self->participants.context->size;
    scratch room = {0};
    sorter state = {spec, ranks, .demands = scratch_take(&room, ranks, sizeof(demand))};
    return scratch_free(&room, state.demands ? sort(&state, &room, self, requests) : room.verdict);
}
