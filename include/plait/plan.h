/*
 * Plans: a move that is checked and worked out once, and then run often, blocking or started.
 * A plan is bound to its arrays' storage. The user's own memory must outlive its runs.
 */
#ifndef PLAIT_PLAN_H
#define PLAIT_PLAN_H

#include <plait/move.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct plait_plan plait_plan;

/* Collective, like the calls in move.h that they stand for. A rank outside the meshes gets a plan
 * that does nothing. On failure, *plan is NULL. */
PLAIT_API plait_status plait_plan_copy(plait_array src, plait_array dst, plait_plan **plan);
PLAIT_API plait_status plait_plan_add(plait_scalar alpha, plait_array src, plait_scalar beta,
                                      plait_array dst, plait_plan **plan);
PLAIT_API plait_status plait_plan_reduce(plait_array src, plait_op op, plait_array dst,
                                         plait_plan **plan);
PLAIT_API plait_status plait_plan_reduce_add(plait_scalar alpha, plait_array src, plait_scalar beta,
                                             plait_array dst, plait_plan **plan);
PLAIT_API plait_status plait_plan_batch(int count, const plait_move *moves, plait_plan **plan);

/* Collective. Binds an idle plan to other arrays with the same layouts, types and views, but any
 * storage and strides. On failure it keeps its old arrays. */
PLAIT_API plait_status plait_plan_bind(plait_plan *plan, plait_array src, plait_array dst);
/* The same for a batch. The factors may change too, except to or from 0. */
PLAIT_API plait_status plait_plan_bind_batch(plait_plan *plan, int count, const plait_move *moves);

/* Waits for the plan if it is started, then frees it. NULL is ignored. */
PLAIT_API void plait_plan_free(plait_plan *plan);

/* Collective. Runs the plan to its end, in bounded scratch memory. */
PLAIT_API plait_status plait_run(plait_plan *plan);

/* Collective, but waits for nobody. In each execution, all ranks run or all start. Plans may be
 * started and completed in any order. Until this one completes, leave its source unchanged and
 * its target unread. A started plan buffers what it sends and receives. */
PLAIT_API plait_status plait_start(plait_plan *plan);
/* Makes progress, and completes the plan if it can. An idle plan is done. */
PLAIT_API plait_status plait_test(plait_plan *plan, bool *done);
/* Returns once all ranks have started the plan, even if they then block in MPI calls of their
 * own. An idle plan returns at once. */
PLAIT_API plait_status plait_wait(plait_plan *plan);

/* ---- What a plan does ------------------------------------------------------------------ */

/* The calling rank's figures, for one blocking run unless said otherwise. */
typedef struct plait_plan_info {
    /* "local", "shift", "gather", "scatter", "allgather", "broadcast", "exchange",
     * "exchange+allgather", "reduce-scatter", "reduce", "allreduce" or "doubling" */
    const char *route;
    int send_peers, receive_peers;
    int64_t messages; /* sent, through MPI or shared memory */
    int64_t bytes_sent, bytes_received, bytes_kept;
    int64_t scratch;         /* bytes of buffers */
    int64_t started_scratch; /* the same when started */
    /* Totals over all completed executions. */
    int64_t runs, total_bytes_sent, total_bytes_received;
    double seconds_waiting;
    int64_t reserved_[4];
} plait_plan_info;

PLAIT_API plait_status plait_plan_get_info(const plait_plan *plan, plait_plan_info *info);
/* The same as one line of text. Like snprintf, it writes at most `size` bytes and returns the
 * length of the whole text. */
PLAIT_API int plait_plan_describe(const plait_plan *plan, char *text, size_t size);

#ifdef __cplusplus
}
#endif

#endif
