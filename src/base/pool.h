/* Memory that is handed out bit by bit and freed all at once. */
#ifndef PLAIT_POOL_H
#define PLAIT_POOL_H

#include "base/basics.h"

typedef struct pool {
    struct pool_block *blocks;
    byte *next;
    int64_t left, total;
} pool;

/* Zeroed room for `count` things, or NULL. */
void *plait_pool_take(pool *self, int64_t count, size_t size);
void plait_pool_free(pool *self);

/* A list that grows in a pool. Starts zeroed. */
typedef struct list {
    void *items;
    int64_t count, room;
} list;

/* Adds a zeroed item and returns it, or NULL. Earlier items may move. */
void *plait_list_append(list *self, pool *memory, size_t size);

#endif
