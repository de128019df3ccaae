/* Recognising a route by the structure of two layouts. It depends on nothing that differs
 * between ranks. */
#ifndef PLAIT_ROUTE_H
#define PLAIT_ROUTE_H

#include "copy/run/stage.h"

#include <plait/move.h>

/* Of the routes that fit a copy, the first is taken. */
typedef enum {
    ROUTE_LOCAL,
    ROUTE_BROADCAST,
    ROUTE_ALLGATHER,
    ROUTE_GATHER,
    ROUTE_SCATTER,
    ROUTE_SHIFT,
    ROUTE_EXCHANGE,
    ROUTE_SPREAD, /* each duplicate of the target gets a slab of it, and they allgather */

    /* Each rank of the target combines all contributions to its share. */
    ROUTE_REDUCE_SCATTER,
    ROUTE_REDUCE,
    ROUTE_ALLREDUCE,
    /* The work is first divided into slabs among the target's duplicates, or the source's. */
    ROUTE_ALLREDUCE_BY_SLABS,
    ROUTE_REDUCE_BY_SLABS,
    ROUTE_DOUBLING,
    ROUTE_COUNT
} route_kind;

typedef struct route {
    route_kind kind;
    unsigned varying; /* the lines that its collective runs in */
    coords root;      /* pinned coordinates of those lines, and of their roots */
} route;

typedef struct route_facts {
    const char *name, *reason;
    collective_kind collective;
} route_facts;

extern const route_facts plait_route_facts[ROUTE_COUNT];

/* What planning depends on besides the moves. The same on all ranks. */
typedef struct terms {
    plait_options options;
    int ranks;          /* that take part */
    bool one_node;      /* they all share memory */
    int64_t slot_bytes; /* of the context */
} terms;

/* The move's op must be PLAIT_REPLACE unless its source is duplicated. */
route plait_route_of(const plait_move *move, const terms *given);

#endif
