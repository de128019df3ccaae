/*
 * From a list of addresses to the order of the receive buffer, by one stable bucket sort.
 *
 * A bucket is normally an owner. But following a long random list through memory misses the cache
 * at every step, so such a list also gets a bucket for each block of the owner's slots. Packing
 * then stays within a block that fits the cache, and unpacking reads each bucket in order.
 */
#include "base/free_memory.h"
#include "map/dedup.h"
#include "map/pattern.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    BLOCK_BITS = 13,
    UNBLOCKED = 62,
    READ_AHEAD = 2 * KIB,
    BLOCKED_FROM = 768 * KIB, /* entries, and slots that they span */
    SPARSEST_BLOCKED = 8,     /* slots for each entry; beyond it, no cache line is used twice */
    SHORTEST_UNBLOCKED = 8,   /* runs, on average; longer ones use the cache well as they are */
    MOST_BLOCKS = 1024        /* the cache must hold a few lines of each */
};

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
    int rank, ranks;
    demand *demands; /* by rank */
    int owners;
    int64_t stationary;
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

static inline const plait_address *address_at(const map_spec *spec, int64_t i)
{
    prefetch(beyond((const byte *)&spec->from[i], READ_AHEAD), 1);
    return &spec->from[i];
}

/* A bucket is used in order, but the hardware cannot follow so many of them. */
static inline int64_t *in_bucket(int64_t *numbers, int64_t place)
{
    prefetch(beyond((const byte *)&numbers[place], CACHE_LINE), 1);
    return &numbers[place];
}

/* How many entries from `first` on name consecutive slots of one rank. */
static inline int64_t run_length(const map_spec *spec, int64_t first)
{
    const plait_address *const from = spec->from + first;
    int64_t length = 1;
    while (first + length < spec->count &&
           (uint64_t)from[length].index == (uint64_t)from->index + (uint64_t)length &&
           from[length].rank == from->rank)
        length++;
    return length;
}

/* Counts the entries for each owner, run by run. The conditions are there so that in a random list,
 * hardly anything but the count is written at each step. */
static plait_status list_demands(sorter *self)
{
    const map_spec spec = *self->spec;
    demand *const demands = self->demands;
    const int ranks = self->ranks;
    for (int64_t i = 0, length = 0; i < spec.count; i += length) {
        const plait_address *const each = address_at(&spec, i);
        const int rank = each->rank;
        const int64_t index = each->index;
        if (rank < 0 || rank >= ranks || index < 0 || index >= MOST_SLOTS)
            return plait_fail(PLAIT_ERR_ARGUMENT,
                              "entry %" PRId64 " names index %" PRId64 " of rank %d, but ranks go "
                              "from 0 to %d and indices from 0 to 2^60 - 1",
                              i, index, rank, ranks - 1);
        length = min64(run_length(&spec, i), MOST_SLOTS - index);
        if (index == i && rank == self->rank)
            self->stationary += length;
        demand *const of = &demands[rank];
        if (of->count == 0) {
            *of = (demand){.lowest = index, .highest = -1};
            self->owners++;
        }
        of->count += length;
        if (length > 1)
            of->followers += length - 1;
        if (!of->unsorted && index <= of->highest)
            of->unsorted = true;
        if (index < of->lowest)
            of->lowest = index;
        if (index + length > of->highest)
            of->highest = index + length - 1;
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
    } while (self->buckets > self->owners + MOST_BLOCKS);
}

/* Sorts the indices into their buckets. Returns the size of the largest. */
static int64_t sort_into_buckets(const sorter *self)
{
    const map_spec spec = *self->spec;
    const demand *const demands = self->demands;
    int64_t *const next = self->ends;
    if (self->buckets > self->owners) {
        for (int64_t i = 0; i < spec.count; i++)
            next[bucket_of(demands, *address_at(&spec, i))]++;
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
        const plait_address each = *address_at(&spec, i);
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
    if (!plait_dedup_open(&distinct, self->indices, spec.count, largest_bucket, widest))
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
    plait_dedup_close(&distinct);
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
    made->direct = !w->repeats && self->buckets == self->owners;
    if (made->direct)
        return list_leaves_by_owner(self, w);
    if (!plait_leaf_list_make(self->spec->count, self->spec->positions, self->places,
                              &made->leaves))
        return false;
    if (self->buckets > self->owners)
        made->leaves.places->order = w->repeats ? MOSTLY_INTERLEAVED : INTERLEAVED;
    return true;
}

static void note_leaves(const sorter *self, pattern *made)
{
    const map_spec spec = *self->spec;
    made->leaves.count = spec.count;
    made->sides[LEAVES].slots = spec.positions ? spec.length : spec.count;
    made->lowest_leaf = spec.positions ? spec.length : 0;
    made->stationary = spec.positions ? 0 : self->stationary;
    for (int64_t i = 0; spec.positions && i < spec.count; i++) {
        made->lowest_leaf = min64(made->lowest_leaf, spec.positions[i]);
        made->stationary +=
            spec.from[i].index == spec.positions[i] && spec.from[i].rank == self->rank;
    }
}

static plait_status sort(sorter *self, pattern *made, plait_message **requests)
{
    TRY(list_demands(self));
    choose_buckets(self);
    side *const w = &made->sides[LEAVES];
    const int64_t count = self->spec->count;
    note_leaves(self, made);
    w->peers = calloc((size_t)self->owners + 1, sizeof *w->peers);
    *requests = calloc((size_t)self->owners + 1, sizeof **requests);
    self->ends = calloc((size_t)self->buckets + 1, sizeof *self->ends);
    extent numbers = plait_extent_if_free(capped_product(count, 2 * sizeof(int64_t)));
    self->indices = (int64_t *)(void *)numbers.data;
    self->places = numbers.data ? self->indices + count : NULL;
    const bool done = w->peers && *requests && self->ends && numbers.data &&
                      list_owners(self, sort_into_buckets(self), w) &&
                      make_lists(self, made, *requests);
    free(self->ends);
    plait_extent_release(&numbers);
    return done ? PLAIT_OK : plait_no_memory("the map");
}

plait_status plait_pattern_arrange(pattern *self, const map_spec *spec, plait_message **requests)
{
    const int ranks = self->participants.context->size;
    demand *const demands = calloc((size_t)ranks, sizeof *demands);
    if (!demands)
        return plait_no_memory("the map");
    sorter state = {spec, self->participants.context->rank, ranks, .demands = demands};
    const plait_status status = sort(&state, self, requests);
    free(demands);
    return status;
}
