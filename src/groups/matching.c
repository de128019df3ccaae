/*
 * The Hungarian method with shortest augmenting paths. Every place has a profit and every rank a
 * price; their sum covers the weight of each pair, and equals it for matched pairs. Most places
 * simply get their heaviest pair. The others search, heaviest first, for as long as the effort
 * lasts, and after that take the best rank that is still free.
 */
#include "groups/matching.h"

#include "base/pool.h"

#include <stdlib.h>

enum { NOBODY = -1 };
#define UNREACHED INT64_MAX

typedef struct bidder {
    int64_t profit;
    int place;
} bidder;

typedef struct matcher {
    matching_problem problem;
    int *rank_of, *place_of;
    int64_t *profit, *price;
    bidder *waiting;
    /* One search. Of the ranks that it has reached, the first `settled` have final distances. */
    int64_t *distance;
    int *reached_from, *reached;
    int reached_count, settled;
} matcher;

/* The nearest end of a path so far: a free rank, or with NOBODY a place that goes without. */
typedef struct path_end {
    int64_t distance;
    int place, rank;
} path_end;

static edges edges_of(const matcher *self, int place)
{
    return self->problem.edges_of(self->problem.graph, place);
}

static void pair_up(matcher *self, int place, int rank)
{
    self->rank_of[place] = rank;
    if (rank != NOBODY)
        self->place_of[rank] = place;
}

static int64_t present_offer(const matcher *self, int rank)
{
    return self->place_of[rank] == NOBODY ? 0 : self->profit[self->place_of[rank]];
}

/* Takes one of the place's heaviest pairs, if need be from a place that gains less by it. */
static void take_heaviest(matcher *self, int place)
{
    const edges all = edges_of(self, place);
    edge best = {0, NOBODY};
    int64_t rival = 0;
    for (const edge *each = all.items; each < all.items + all.count; each++) {
        if (each->weight < best.weight)
            continue;
        const int64_t offer = present_offer(self, each->rank);
        if (each->weight > best.weight || offer < rival ||
            (offer == rival && each->rank == place)) {
            best = *each;
            rival = offer;
        }
    }
    self->profit[place] = best.weight;
    if (rival >= best.weight)
        return;
    if (self->place_of[best.rank] != NOBODY)
        self->rank_of[self->place_of[best.rank]] = NOBODY;
    pair_up(self, place, best.rank);
}

static void reach_out(matcher *self, int place, int64_t distance, path_end *end)
{
    const int64_t base = distance + self->profit[place];
    if (base < end->distance)
        *end = (path_end){base, place, NOBODY};
    const edges all = edges_of(self, place);
    self->problem.effort -= all.count;
    for (const edge *each = all.items; each < all.items + all.count; each++) {
        const int rank = each->rank;
        const int64_t further = base + self->price[rank] - each->weight;
        if (further >= end->distance || further >= self->distance[rank])
            continue;
        if (self->place_of[rank] == NOBODY) {
            *end = (path_end){further, place, rank};
            continue;
        }
        if (self->distance[rank] == UNREACHED)
            self->reached[self->reached_count++] = rank;
        self->distance[rank] = further;
        self->reached_from[rank] = place;
    }
}

/* Settles the nearest rank and returns it, or NOBODY if none is nearer than `limit`. */
static int settle_nearest(matcher *self, int64_t limit)
{
    int nearest = NOBODY;
    for (int i = self->settled; i < self->reached_count; i++)
        if (self->distance[self->reached[i]] < limit) {
            limit = self->distance[self->reached[i]];
            nearest = i;
        }
    self->problem.effort -= self->reached_count - self->settled;
    if (nearest == NOBODY)
        return NOBODY;
    const int rank = self->reached[nearest];
    self->reached[nearest] = self->reached[self->settled];
    self->reached[self->settled++] = rank;
    return rank;
}

static void reprice(matcher *self, int root, int64_t length)
{
    self->profit[root] -= length;
    for (int i = 0; i < self->reached_count; i++) {
        const int rank = self->reached[i];
        if (i < self->settled) {
            self->price[rank] += length - self->distance[rank];
            self->profit[self->place_of[rank]] -= length - self->distance[rank];
        }
        self->distance[rank] = UNREACHED;
    }
    self->reached_count = self->settled = 0;
}

/* Returns false, with the matching as it was, if the effort runs out. */
static bool augment(matcher *self, int root)
{
    path_end end = {UNREACHED, root, NOBODY};
    int64_t distance = 0;
    for (int place = root;;) {
        if (self->problem.effort <= 0)
            return false;
        reach_out(self, place, distance, &end);
        const int rank = settle_nearest(self, end.distance);
        if (rank == NOBODY)
            break;
        place = self->place_of[rank];
        distance = self->distance[rank];
    }
    reprice(self, root, end.distance);
    for (int place = end.place, rank = end.rank;; place = self->reached_from[rank]) {
        const int given_up = self->rank_of[place];
        pair_up(self, place, rank);
        if (place == root)
            return true;
        rank = given_up;
    }
}

static void take_best_free(matcher *self, int place)
{
    const edges all = edges_of(self, place);
    edge best = {0, NOBODY};
    for (const edge *each = all.items; each < all.items + all.count; each++)
        if (each->weight > best.weight && self->place_of[each->rank] == NOBODY)
            best = *each;
    pair_up(self, place, best.rank);
}

static void hand_out_the_rest(matcher *self)
{
    for (int place = 0; place < self->problem.size; place++)
        if (self->rank_of[place] == NOBODY && self->place_of[place] == NOBODY)
            pair_up(self, place, place);
    for (int place = 0, rank = 0; place < self->problem.size; place++) {
        if (self->rank_of[place] != NOBODY)
            continue;
        while (self->place_of[rank] != NOBODY)
            rank++;
        pair_up(self, place, rank);
    }
}

static int by_falling_profit(const void *left, const void *right)
{
    const bidder *const a = left;
    const bidder *const b = right;
    return a->profit != b->profit ? compare64(b->profit, a->profit) : a->place - b->place;
}

static bool solve(matcher *self)
{
    const int size = self->problem.size;
    for (int i = 0; i < size; i++) {
        self->rank_of[i] = self->place_of[i] = NOBODY;
        self->distance[i] = UNREACHED;
    }
    for (int place = 0; place < size; place++)
        take_heaviest(self, place);
    size_t count = 0;
    for (int place = 0; place < size; place++)
        if (self->rank_of[place] == NOBODY && self->profit[place] > 0)
            self->waiting[count++] = (bidder){self->profit[place], place};
    qsort(self->waiting, count, sizeof *self->waiting, by_falling_profit);

    bool exact = true;
    for (size_t i = 0; i < count; i++) {
        exact = exact && augment(self, self->waiting[i].place);
        if (!exact)
            take_best_free(self, self->waiting[i].place);
    }
    hand_out_the_rest(self);
    return exact;
}

plait_status plait_match(const matching_problem *problem, int *rank_of, bool *exact)
{
    const int64_t size = problem->size;
    pool memory = {0};
    int *const numbers = plait_pool_take(&memory, 3 * size, sizeof *numbers);
    int64_t *const amounts = plait_pool_take(&memory, 3 * size, sizeof *amounts);
    bidder *const waiting = plait_pool_take(&memory, size, sizeof *waiting);
    const bool allocated = numbers && amounts && waiting;
    if (allocated) {
        matcher self = {.problem = *problem,
                        .place_of = numbers,
                        .reached_from = numbers + size,
                        .reached = numbers + 2 * size,
                        .profit = amounts,
                        .price = amounts + size,
                        .distance = amounts + 2 * size,
                        .waiting = waiting};
        self.rank_of = rank_of;
        *exact = solve(&self);
    }
    plait_pool_free(&memory);
    return allocated ? PLAIT_OK : plait_no_memory("the search");
}
