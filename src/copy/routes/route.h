/*
 * A route is a way to make a move: a test of whether it applies, and the stages that it takes. Each
 * has a file of its own, unless it differs from another only in name, and a row in the table in
 * route.c. The test sees only the structure of the two layouts, and nothing that differs between
 * ranks.
 */
#ifndef PLAIT_ROUTE_H
#define PLAIT_ROUTE_H

#include "copy/routes/move_plan.h"
#include "dist/placement.h"

/* How the target of a copy lies relative to its source. The sets have a bit for each of the mesh's
 * two dimensions. A gather onto one mesh column, say, has lost that of the columns and is pinned in
 * it; the ranks of each mesh row are then one scope, in which it is an MPI_Gather. */
typedef struct relation {
    placement from, to;
    bool narrows,
        widens; /* every rank's share of the target is within its source's; or contains it */
    unsigned lost, gained; /* only the source is dealt along these; or only the target */
    unsigned copied;       /* the source has one owner along these, and the target duplicates */
} relation;

/* What the routes' tests look at. */
typedef struct route_query {
    const plait_move *move; /* its op is PLAIT_REPLACE unless its source is duplicated */
    const plan_conditions *conditions;
    /* For a copy between grids of one mesh. An axis that lies in one block can be read as dealt or
     * as not, so there are up to four. */
    relation relations[4];
    int relation_count;
} route_query;

typedef struct route {
    const char *name, *reason;
    /* One of these two is the test. Each may fill in the scope. */
    bool (*applies)(const route_query *query, route_scope *scope);
    bool (*applies_to_grids)(const relation *layouts, route_scope *scope);
    bool (*add_stages)(move_plan *plan);
    collective_kind collective; /* that its last stage can be between nodes */
} route;

extern const route plait_route_local, plait_route_broadcast, plait_route_allgather,
    plait_route_gather, plait_route_scatter, plait_route_shift, plait_route_exchange_allgather,
    plait_route_doubling, plait_route_allreduce_by_slabs, plait_route_reduce_by_slabs,
    plait_route_allreduce, plait_route_reduce_scatter, plait_route_reduce, plait_route_exchange;

/* All of them. The first that applies is taken. */
enum { ROUTE_COUNT = 14 };
extern const route *const plait_routes[];

const route *plait_route_of(const plait_move *move, const plan_conditions *conditions,
                            route_scope *scope);

/* ---- What several routes use ---- */

/* The one stage in which each entry goes straight to its holders. In exchange.c. */
bool plait_add_exchange(move_plan *plan);
/* The duplicates of the target each fill a slab of it, and then pass that on to the others. In
 * exchange_allgather.c, as is the scope of that allgather. */
bool plait_add_stages_by_target_slabs(move_plan *plan);
route_scope plait_scope_of_duplicates(const plait_dist *dst);
/* Whether the ranks of a reduction would otherwise receive much more than they hold. In
 * reduce_by_slabs.c. */
bool plait_slabs_pay(const route_query *query);

/* Whether, outside the scopes that vary so, the target is only where the source is. In scopes.c. */
bool plait_stays_in_scopes(const relation *layouts, unsigned varying, route_scope *scope);

static inline int64_t largest_share_bytes(const plait_array *a, plait_type type)
{
    return capped_product(plait_dist_largest_share(&a->dist), size_of(type));
}

/* Whether a reduction costs latency rather than bandwidth. */
static inline bool is_small_reduction(const route_query *query)
{
    return largest_share_bytes(&query->move->src, query->move->dst.type) <=
           min64(SMALL_SHARE, query->conditions->options.scratch_limit / ROUND_DIVISOR);
}

/* Whether all of a move can travel with the agreement, which no route with a second step beats. */
static inline bool fits_the_agreement(const plait_move *move, const plan_conditions *conditions)
{
    return conditions->attaches &&
           largest_share_bytes(&move->src, move->src.type) <= ATTACHMENT_WITH_RDMA;
}

#endif
