/*
 * Vectors so short, among so few ranks, that planning their moves would take longer than sending
 * all of them to everybody. They travel with the agreement, or if that is past, straight to the
 * ranks that need them. Nothing is planned or allocated, so a view that shifts with each step of an
 * algorithm costs no more than one that stays.
 */
#ifndef PLAIT_LINALG_SHORT_VECTORS_H
#define PLAIT_LINALG_SHORT_VECTORS_H

#include "linalg/job/job.h"

/* The limit is the length of the rooms below, of which a call has up to five on its stack. */
enum { PLAIT_SHORT_BYTES = 8192, PLAIT_MOST_FETCHES = 2 };

/* For one vector. The slack keeps neighbouring rooms out of each other's sets of the cache. */
typedef struct plait_short_room {
    _Alignas(64) char bytes[PLAIT_SHORT_BYTES + 320];
} plait_short_room;

/* `count` columns, one in each room. */
static inline plait_dense plait_short_columns(const plait_routines *routines,
                                              plait_short_room *rooms, int64_t length,
                                              int64_t count)
{
    return (plait_dense){(char *)rooms, length, count, 1, (int64_t)sizeof *rooms / routines->size,
                         routines,      false};
}

/* Whether x and y are such vectors, beside a matrix that is dealt over all ranks of their mesh. All
 * ranks get the same answer. */
bool plait_vectors_are_short(const plait_job *job, const plait_array *a, const plait_array *x,
                             const plait_array *y);

/* A vector, and the columns that are to hold it beside a rank's rows and columns of the matrix. */
typedef struct plait_fetch {
    const plait_array *vector;
    const plait_dense *by_rows, *by_cols; /* NULL if not wanted */
} plait_fetch;

/* Collective. One round, or none if every rank has what it wants. */
void plait_short_fetch(plait_job *job, const plait_dist *matrix, int count,
                       const plait_fetch *fetches);

/* y = alpha * (the sum of all ranks' terms) + beta * y. All duplicates of y get the same bits. */
typedef struct plait_short_product {
    plait_fetch x;
    /* Makes this rank's term, a whole column, once x has been fetched. It writes only scratch. */
    plait_dense (*make_term)(const void *operands);
    const void *operands;
    plait_scalar alpha, beta;
    const plait_array *y;
} plait_short_product;

/* Collective. Up to two rounds. If one rank holds x and y, each other gets one message and sends
 * one. */
void plait_short_multiply(plait_job *job, const plait_dist *matrix,
                          const plait_short_product *product);

#endif
