/* One gather or scatter through a model map, compared bit by bit with what the header promises. */
#ifndef TESTS_MAP_TRIAL_H
#define TESTS_MAP_TRIAL_H

#include "model.h"

typedef enum { ONE_SHOT, RUN, START_AND_WAIT, START_AND_TEST, REBOUND, WAYS } way;

typedef struct trial {
    const model_map *map;
    bool scatters;
    bool overlaps; /* v and w are one array on even ranks, and an element apart on odd ones */
    plait_type type;
    plait_op op;
    int64_t width;
    way how;
    uint64_t salt;
    int64_t opaque;        /* unless 0, the bytes travel as opaque elements of this size */
    plait_mesh *allocator; /* unless NULL, the arrays come from plait_allocate */
    const char *strategy;  /* unless NULL, words that the plan's description must have */
} trial;

/* Collective. The kind and the seed name the case if it fails. */
void play(const trial *t, map_kind kind, uint64_t seed);

#endif
