/* The pieces of an exchange that has at most one for each peer and direction. */
#ifndef PLAIT_MESSAGE_PLAN_H
#define PLAIT_MESSAGE_PLAN_H

#include "copy/plan/pieces.h"
#include "exchange/exchange.h"

typedef struct peer_pieces {
    int counts[2]; /* of the peers, by SOURCE and TARGET; the rank itself may be one */
    /* A piece's peer, and as `bytes`, its length along the axis. Its index becomes its storage. */
    plait_message (*piece_at)(const void *arguments, numbering end, int index);
    int axis;
    int64_t across, planes; /* its other extents */
    plait_type type;
    bool serial, accumulates;
} peer_pieces;

bool plait_stage_add_peers(piece_stage *found, const peer_pieces *all, const void *arguments);

#endif
