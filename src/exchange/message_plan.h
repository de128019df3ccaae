/* The pieces of an exchange that has at most one for each peer and direction. */
#ifndef PLAIT_MESSAGE_PLAN_H
#define PLAIT_MESSAGE_PLAN_H

#include "copy/plan/pieces.h"
#include "exchange/exchange.h"

typedef struct peer_pieces {
    int counts[2]; /* of the peers, by SOURCE and TARGET; the rank itself may be one */
    /* The peer with this index, and in `bytes` the length of its piece along `axis`, which for a
     * map is in slots. The piece keeps the index in storage[end]. */
    plait_message (*piece_at)(const void *arguments, numbering end, int index);
    int axis;
    int64_t across, planes; /* its other extents */
    plait_type type;
    bool one_thread, accumulates;
} peer_pieces;

bool plait_stage_add_peers(piece_stage *found, const peer_pieces *all, const void *arguments);

#endif
