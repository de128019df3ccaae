/* Exchanges of plain messages, for data that has no layout. All are collective over comm. */
#ifndef PLAIT_EXCHANGE_H
#define PLAIT_EXCHANGE_H

#include <plait/base.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Sparse exchange ------------------------------------------------------------------- */

/* `rank` is the receiver of a message that is handed over, and the sender of one that arrived. */
typedef struct plait_message {
    int rank;
    int64_t bytes;
    const void *data;
} plait_message;

/* What arrived, by increasing sender. Each message's data is aligned for any type. */
typedef struct plait_mail {
    int count;
    const plait_message *messages;
    /* private */
    int64_t bytes_, reserved_[2];
} plait_mail;

/* Sends `count` messages, in any order and at most one to each rank, and collects those that are
 * addressed to the caller, who need not know of them. An empty message arrives too, so exchanging
 * the mail's messages returns the originals. Besides its own messages, a rank sends O(log p).
 * On failure, the mail is empty. */
PLAIT_API plait_status plait_exchange(MPI_Comm comm, int count, const plait_message *messages,
                                      plait_mail *mail);
/* Local. Leaves the mail empty. NULL is ignored. */
PLAIT_API void plait_mail_free(plait_mail *mail);

/* ---- All-to-all ------------------------------------------------------------------------ */

/* Rank r gets the send_counts[r] elements at send_offsets[r] of `send`, and what it sends lands at
 * receive_offsets[r] of `receive`. NULL offsets stand for parts that follow each other in the order
 * of the ranks. Receive counts that differ from the senders' give PLAIT_ERR_MISMATCH, and receive
 * regions that overlap each other PLAIT_ERR_ARGUMENT. They may overlap what is sent. */
PLAIT_API plait_status plait_alltoall(MPI_Comm comm, plait_type type, const void *send,
                                      const int64_t *send_counts, const int64_t *send_offsets,
                                      void *receive, const int64_t *receive_counts,
                                      const int64_t *receive_offsets);

/* The same, but each receive region only has room for receive_limits[r] elements, and the rest of
 * it keeps its values. receive_counts, unless NULL, gets how many came from each rank; it may be
 * receive_limits itself. A part that is too long gives PLAIT_ERR_MISMATCH, with nothing written. */
PLAIT_API plait_status plait_alltoall_up_to(MPI_Comm comm, plait_type type, const void *send,
                                            const int64_t *send_counts, const int64_t *send_offsets,
                                            void *receive, const int64_t *receive_limits,
                                            const int64_t *receive_offsets,
                                            int64_t *receive_counts);

/* The same, but works out the receive side. *received gets the parts in the order of the ranks;
 * release it with free(). receive_counts, unless NULL, gets a count for each rank, and *total,
 * unless NULL, their sum. On failure, *received is NULL. */
PLAIT_API plait_status plait_alltoall_allocate(MPI_Comm comm, plait_type type, const void *send,
                                               const int64_t *send_counts,
                                               const int64_t *send_offsets, void **received,
                                               int64_t *receive_counts, int64_t *total);

#ifdef __cplusplus
}
#endif

#endif
