/* The heaviest matching of n places with n ranks, when most pairs may weigh nothing. */
#ifndef PLAIT_MATCHING_H
#define PLAIT_MATCHING_H

#include "base/basics.h"

typedef struct edge {
    int64_t weight; /* positive; the heaviest matching must stay below 2^61 */
    int rank;
} edge;

typedef struct edges {
    const edge *items;
    int count;
} edges;

/* The pairs of one place, each rank at most once. They need only last until the next call. */
typedef edges edge_source(void *graph, int place);

typedef struct matching_problem {
    int size;
    edge_source *edges_of;
    void *graph;
    int64_t effort; /* edges to look at before settling for a greedy finish */
} matching_problem;

/* Gives every place a rank of its own, preferring rank i for place i. `exact` tells whether the
 * effort was enough to prove that nothing is heavier. */
plait_status plait_match(const matching_problem *problem, int *rank_of, bool *exact);

#endif
