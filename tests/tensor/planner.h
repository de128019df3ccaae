/* The planner alone, for one rank of a job of side x side ranks and a cube of doubles. */
#ifndef TENSOR_PLANNER_H
#define TENSOR_PLANNER_H

#include <plait.h>

typedef enum {
    PENCILS_TO_PENCILS,
    BRICKS_TO_PENCILS,
    SLABS_TO_SLABS,
    GIVEN_TO_PENCILS, /* bricks that the ranks have named, in a scrambled order */
    GHOSTS_OF_BRICKS, /* two layers, periodic, with corners */
    GHOSTS_OF_GIVEN,
    PLANNER_CASES
} planner_case;

typedef struct planner_job {
    planner_case which;
    int side, rank;
    int64_t length;
    int64_t
        stretch; /* of the rank's given box, along the first axis: it makes a gap or an overlap */
} planner_job;

typedef struct planner_costs {
    plait_plan_info info;
    int64_t plan_bytes;
    int64_t counts[2][3]; /* of the rank's box in the source and the target */
    double boxes_seconds; /* for making and checking the source's boxes */
    double plan_seconds;
} planner_costs;

plait_status plan_alone(planner_job job, planner_costs *costs);

#endif
