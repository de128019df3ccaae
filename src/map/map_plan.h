/* Gathers and scatters, as a kind of plan. A slot is a column: its rows are the slot's elements,
 * and an index list says where each column lies. */
#ifndef PLAIT_MAP_PLAN_H
#define PLAIT_MAP_PLAN_H

#include "exchange/message_plan.h"
#include "map/pattern.h"

/* Slot j of plane i is at data + i * plane_step + j * slot_step. */
typedef struct slot_array {
    byte *data;
    int64_t slot_step, plane_step;
} slot_array;

/* The kind's arguments. */
typedef struct map_arguments {
    pattern *pattern;
    side_name source;
    plait_type type;
    plait_op op;
    int64_t planes, slot_elements; /* the same on ranks that send to each other */
    int64_t serial, width;         /* of the user's map and call; the same on all ranks */
    slot_array arrays[2];          /* by side */
} map_arguments;

extern const plan_kind plait_map_kind;

/* The arguments that a plan of this kind is bound to. */
const map_arguments *plait_map_plan_arguments(const plait_plan *plan);

#endif
