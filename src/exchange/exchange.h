/* The sparse exchange among any group of a context. Ranks in messages are the context's. */
#ifndef PLAIT_EXCHANGE_PRIVATE_H
#define PLAIT_EXCHANGE_PRIVATE_H

#include "comm/agree.h"

#include <plait/exchange.h>

/* Far beyond any memory, but small enough for arithmetic. */
#define LARGEST_MESSAGE (INT64_C(1) << 60)

/* Collective over the participants, and plait_exchange in all else. It starts by agreeing on
 * `proposed`, so the caller's verdict and facts cost no step of their own; the messages are not
 * read unless the verdict is PLAIT_OK. Errors carry proposed->call. */
plait_status plait_group_exchange(const group *participants, const collective_call *proposed,
                                  int count, const plait_message *messages, plait_mail *received);

/* Its two halves, both collective, for callers who place what arrives themselves. */
typedef struct sparse_exchange {
    const group *participants;
    const char *call;
    int out_count, in_count;
    const plait_message *out; /* the caller's */
    plait_message *in;        /* by increasing sender, without data yet; release it with free() */
    bool keeps_own;           /* see plait_sparse_keep_own */
} sparse_exchange;

plait_status plait_sparse_announce(const group *participants, const collective_call *proposed,
                                   int count, const plait_message *messages,
                                   sparse_exchange *sparse);
/* Local. A message to the caller itself is then read where it is, and not copied. */
void plait_sparse_keep_own(sparse_exchange *sparse);
/* Local. Places the messages that have no data yet in a row, each at a multiple of `alignment`, and
 * returns how many bytes they take. Without `room`, it only counts those. */
int64_t plait_sparse_place(sparse_exchange *sparse, int64_t alignment, const byte *room);
/* Agrees on the verdict, and moves the messages to where sparse->in now points. */
plait_status plait_sparse_deliver(const sparse_exchange *sparse, plait_status verdict);

#endif
