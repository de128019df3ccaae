/* Small collective steps among any ranks of a context, without a communicator of their own. */
#ifndef PLAIT_GROUP_H
#define PLAIT_GROUP_H

#include "comm/context.h"

/* The group of `ranks`, which must increase and outlive it. */
group plait_group_of(context *owner, int size, const int *ranks);

static inline int group_rank(const group *self, int index)
{
    return self->ranks ? self->ranks[index] : index;
}

/* The inverse, for a rank of the group. */
int plait_group_index(const group *self, int rank);

/* Merges into `left` the record of later ranks. */
typedef void merger(void *left, const void *right, void *user);

/* Collective. Merges the records of all into everyone's, along one tree, in about log2(size) steps.
 * `spare` is room for one more record. Short records travel through shared memory where they can.
 */
plait_status plait_group_merge(const group *self, merger *merge, size_t bytes, void *record,
                               void *spare, void *user);

/* Collective. `root` is an index into the group. */
plait_status plait_group_broadcast(const group *self, int root, int64_t bytes, void *data);

/* Collective. `all` has a record for each rank of the group, and the caller's is filled in. */
plait_status plait_group_allgather(const group *self, size_t record_bytes, void *all);

#endif
