/*
 * One rank's share of an index map, G = G1 P G2. Its ties on the side of v list what each peer
 * wants (G2). Its ties on the side of w divide the receive buffer among the owners, and `places`
 * says where in that buffer each slot of w is found (G1).
 *
 * The buffer keeps the order of first use within each owner. If that is all, the ties of w also
 * list their slots of w, and data need not pass through the buffer.
 */
#ifndef PLAIT_PATTERN_H
#define PLAIT_PATTERN_H

#include "base/pool.h"
#include "copy/local/index_list.h"
#include "map/exchange.h"

#include <plait/map.h>

typedef enum { SIDE_V, SIDE_W } side_name;

#define MOST_SLOTS (INT64_C(1) << 60)

/* The distinct slots that pass between this rank and a peer, who may be the rank itself. */
typedef struct tie {
    int peer;
    int64_t start, count; /* among those of all ties of the side */
    index_list *list;     /* their indices in v or w; for w, only if the pattern is direct */
} tie;

typedef struct side {
    int64_t slots; /* of the array */
    int64_t tied;  /* the sum of the ties' counts */
    int tie_count;
    tie *ties; /* by increasing peer */
    bool repeats;
    plait_address repeated; /* a slot that several entries of w here, or several ties of v, name */
} side;

typedef struct pattern {
    group participants;
    side sides[2];
    index_list *places;
    bool direct;
    bool surveyed;       /* the repeats of v are known */
    plait_mail requests; /* holds the lists of v */
    pool memory;
    int users;
} pattern;

/* How a rank's share of v comes about. */
typedef enum { LENGTH_GIVEN, LENGTH_FOUND, LENGTH_STACKED } length_rule;

typedef struct map_spec {
    length_rule rule; /* if STACKED, each peer's indices count from the end of the one before */
    int64_t owned, count;
    const plait_address *from;
} map_spec;

/* Collective over the participants, whose list of ranks must outlive the pattern. It starts by
 * agreeing on `proposed`. *made is NULL on failure. */
plait_status plait_pattern_create(const group *participants, const collective_call *proposed,
                                  const map_spec *spec, pattern **made);
void plait_pattern_release(pattern *self);

/* Fails unless `count` is in range and, if it is not 0, there are entries. */
plait_status plait_check_entries(int64_t count, const void *entries, const char *name);

/* Local. Looks for repeats on the side of v, which only scatters need to know of. */
plait_status plait_pattern_survey(pattern *self);
/* Local. Each fails with the name of a slot that is tied twice, or not at all. With `bare`, w is
 * the receive buffer. `needs` begins the message. */
plait_status plait_pattern_check_injective(pattern *self, bool bare, const char *needs);
plait_status plait_pattern_check_bijective(pattern *self, bool bare);

/* Local, in requests.c. Fills in the side of w, and makes a message with an index_list for each of
 * its ties. The caller frees their data and *requests, also on failure. */
plait_status plait_pattern_arrange(pattern *self, const map_spec *spec, plait_message **requests);

#endif
