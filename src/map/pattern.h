/*
 * One rank's share of an index map, G = G1 P G2. Roots are slots of v, and leaves are slots of w.
 * The peer lists of the roots say what each peer wants (G2). Those of the leaves divide the receive
 * buffer among the owners, and the leaf list says where in that buffer each leaf is found (G1).
 *
 * The buffer keeps the order of first use within each owner. If that is all, the pattern skips
 * the buffer: the peer lists of the leaves name slots of w itself.
 */
#ifndef PLAIT_PATTERN_H
#define PLAIT_PATTERN_H

#include "copy/local/index_list.h"
#include "exchange/exchange.h"
#include "map/scratch.h"

#include <plait/map.h>

typedef enum { ROOTS, LEAVES } side_name;

#define MOST_SLOTS (INT64_C(1) << 60)

/* The distinct slots that pass between this rank and a peer, who may be the rank itself. */
typedef struct peer_list {
    int peer;
    int64_t start, count; /* among those of all peers of the side */
    /* Their indices in v or w; none if they run on from `start`, or are leaves of a pattern that
     * needs its buffer. */
    index_list *list;
} peer_list;

typedef struct side {
    int64_t slots;  /* of the array */
    int64_t listed; /* the sum of the peers' counts */
    int peer_count;
    peer_list *peers; /* by increasing rank */
    bool repeats;
    plait_address repeated; /* a root that several leaves here, or several peers, name */
} side;

/* Leaf k is w[positions[k]], and is found at buffer[places[k]]. A NULL list is 0, 1, 2 ... */
typedef struct leaf_list {
    int64_t count;
    index_list *positions, *places;
} leaf_list;

typedef struct pattern {
    group participants;
    side sides[2];
    bool skips_buffer;
    leaf_list leaves;       /* only their count, if the pattern skips the buffer */
    int64_t lowest_leaf;    /* no leaf has a lower position in w */
    bool repeats_known;     /* on the side of the roots */
    plait_mail requests;    /* holds the lists of the roots */
    struct pattern *lender; /* or this one does */
    int users;

    /* A leaf is stationary if it would be its own root, were v and w one array. */
    int64_t stationary;
    leaf_list moving;         /* the others, once plait_pattern_list_moving has been called */
    index_list *moving_roots; /* of those among them whose roots are on this rank */
} pattern;

static inline void add_peer_list(side *self, int peer, int64_t count, index_list *indices)
{
    self->peers[self->peer_count++] = (peer_list){peer, self->listed, count, indices};
    self->listed += count;
}

static inline void signature_add_map(signature *fields, int64_t serial)
{
    signature_add(fields, "the number of the map, counted as they were made", serial);
}

/* The slots that stay on this rank, or NULL. */
static inline const peer_list *own_list(const pattern *self, side_name which)
{
    const side *const ends = &self->sides[which];
    for (int i = 0; i < ends->peer_count; i++)
        if (ends->peers[i].peer == self->participants.context->rank)
            return &ends->peers[i];
    return NULL;
}

/* How a rank's number of roots comes about. With STACKED, it has one for each entry that names it.
 */
typedef enum { LENGTH_GIVEN, LENGTH_FOUND, LENGTH_STACKED } length_rule;

typedef struct map_spec {
    length_rule rule;
    int64_t owned, count;
    const plait_address *from;
    const int *ranks;         /* in place of `from`, if the rule is STACKED */
    const int64_t *positions; /* of the leaves in w, or NULL if they are all of it, in order */
    int64_t length;           /* of w, if there are positions */
} map_spec;

/* Collective over the participants, whose list of ranks must outlive the pattern. It starts by
 * agreeing on `proposed`. *made is NULL on failure. */
plait_status plait_pattern_create(const group *participants, const collective_call *proposed,
                                  const map_spec *spec, pattern **made);
/* Local. The pattern whose w is the receive buffer of `whole`, or NULL. */
pattern *plait_pattern_of_buffer(pattern *whole);
void plait_pattern_release(pattern *self);

/* Fails unless the argument with this name is from 0 to MOST_SLOTS. In checks.c, as are the
 * next two. */
plait_status plait_check_slots(const char *name, int64_t slots);
/* Fails unless `count` is in that range and, if it is not 0, there are entries. */
plait_status plait_check_entries(int64_t count, const void *entries, const char *name);
/* Fails unless the user's positions differ from each other, and lie below `length`. */
plait_status plait_check_positions(int64_t count, const int64_t *positions, int64_t length);

/* Local. Looks for roots that several peers name, which only scatters need to know of. */
plait_status plait_pattern_find_repeats(pattern *self);
/* Local. Each fails with the name of a root that has two leaves, or none. `needs` begins the
 * message. */
plait_status plait_pattern_check_injective(pattern *self, const char *needs);
plait_status plait_pattern_check_bijective(pattern *self);

/* The first steps of making a pattern, both local. They fill in the leaves, and make a message for
 * each of their owners: with an index_list, which the caller frees even on failure; or if the rule
 * is STACKED, with just their number as its length. In requests.c and to_ranks.c. */
plait_status plait_pattern_arrange(pattern *self, const map_spec *spec, plait_message *requests);
plait_status plait_pattern_arrange_to_ranks(pattern *self, const map_spec *spec,
                                            plait_message *requests);

/* ---- Leaf lists: in leaves.c. All are local. ---- */

/* `positions` may be NULL. Returns false without memory. */
bool plait_leaf_list_make(int64_t count, const int64_t *positions, const int64_t *places,
                          leaf_list *made);
/* Writes the position and the place of each leaf, in no particular order. */
void plait_pattern_expand_leaves(const pattern *self, int64_t *positions, int64_t *places);
/* For a pattern with stationary leaves. The moving ones get a buffer of their own: what comes from
 * other ranks, in its usual order, and then a slot for each of the moving roots. */
plait_status plait_pattern_list_moving(pattern *self);

#endif
