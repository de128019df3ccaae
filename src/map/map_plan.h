/* A gather or a scatter as a transfer, with the local steps before and after it. */
#ifndef PLAIT_MAP_PLAN_H
#define PLAIT_MAP_PLAN_H

#include "map/pattern.h"
#include "map/transfer.h"

/* All that a plan depends on, and the arrays that it is bound to. */
typedef struct map_arguments {
    pattern *pattern;
    bool bare; /* w is the receive buffer */
    side_name source;
    plait_type type;
    plait_op op;
    int64_t lines, slot_bytes;
    bool overlap; /* between v and w on this rank */
    slot_array arrays[2];
} map_arguments;

typedef struct map_plan {
    transfer transfer;
    map_arguments map_arguments;
    extent buffers[2];   /* by side; none if its ties reach the array directly */
    strand **strands[2]; /* for each tie */
} map_plan;

/* Local. The plan keeps the pattern alive. The caller frees *made, also on failure. */
plait_status plait_map_plan_make(const map_arguments *task, bool startable, map_plan **made);
/* Points it to other arrays, which overlap only if the plan's did. */
void plait_map_plan_bind(map_plan *self, const slot_array *arrays);

/* Whether the two sides, with `slots` each, lie in overlapping stretches of memory. */
bool plait_map_arrays_overlap(const map_arguments *task, const int64_t *slots);

#endif
