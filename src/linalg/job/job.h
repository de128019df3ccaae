/*
 * One call of the library, from its checks to its status:
 *
 *     plait_job job = plait_job_for("plait_scale");
 *     plait_job_writes(&job, "a", a);
 *     if (plait_job_begin(&job))
 *         ... the algorithm ...
 *     return plait_job_end(&job);
 *
 * The first failure sticks, is the same on all ranks, and turns every later move into nothing.
 * So an algorithm need not look at the status of each step.
 */
#ifndef PLAIT_LINALG_JOB_H
#define PLAIT_LINALG_JOB_H

#include "linalg/local/shares.h"

#include <inttypes.h>

typedef struct plait_job {
    const char *call;
    plait_type type;
    plait_tuning tuning;
    plait_status status;
    int64_t failed_at;
    bool inside; /* the rank is in a mesh of an operand */
    bool several_meshes, refused, running;
    bool unconfirmed;            /* the ranks have not compared their arguments yet */
    plait_choice spans_machines; /* PLAIT_AUTOMATIC until it is known */
    int operand_count, value_count;
    plait_operand operands[5];
    plait_value values[16];
} plait_job;

/* ---- Checking the arguments (checks.c). Name the operands first. ----------------------- */

plait_job plait_job_for(const char *call);
void plait_job_reads(plait_job *job, const char *name, plait_array a);
void plait_job_writes(plait_job *job, const char *name, plait_array a);

/* Fails the job, unless it has failed already. */
void plait_job_refuse(plait_job *job, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
/* The words of the complaint are evaluated only if there is one. */
#define plait_job_require(job, holds, ...) ((holds) ? (void)0 : plait_job_refuse(job, __VA_ARGS__))

static inline void plait_job_require_shape(plait_job *job, const char *name, plait_array a,
                                           int64_t rows, int64_t cols)
{
    plait_job_require(job, a.dist.rows == rows && a.dist.cols == cols,
                      "%s is %" PRId64 " x %" PRId64 ", but must be %" PRId64 " x %" PRId64, name,
                      a.dist.rows, a.dist.cols, rows, cols);
}

void plait_job_require_square(plait_job *job, const char *name, plait_array a);
void plait_job_require_triangle(plait_job *job, const char *name, plait_array a);
void plait_job_require_whole(plait_job *job, const char *name, plait_array a);
/* Checks that a is a triangle or a whole square, which stands for its lower one. Returns it as a
 * lower triangle, transposed if need be. */
plait_array plait_job_lower_half(plait_job *job, const char *name, plait_array a);

/* Arguments that the ranks must agree on. */
void plait_job_alpha(plait_job *job, plait_scalar alpha);
void plait_job_beta(plait_job *job, plait_scalar beta);
void plait_job_side(plait_job *job, plait_side side);
void plait_job_unit(plait_job *job, plait_unit unit);
void plait_job_form(plait_job *job, plait_form form);

static inline void plait_job_value(plait_job *job, const char *name, double value)
{
    job->values[job->value_count++] = (plait_value){name, value};
}

uint64_t plait_checksum(uint64_t sum, const void *data, int64_t bytes);
/* `count` swaps among `rows` rows. */
void plait_job_pivots(plait_job *job, const int64_t *pivots, int64_t count, int64_t rows);
void plait_job_tau(plait_job *job, const plait_scalar *tau, int64_t count);

/* The checks that every call has: a BLAS, sizes and overlap. */
void plait_job_check_operands(plait_job *job);

/* ---- Running (job.c) ------------------------------------------------------------------- */

/* Collective. Whether the call is right on all ranks, and this one takes part. */
bool plait_job_begin(plait_job *job);
/* The same as far as this rank can tell, for calls so short that a round of messages counts. The
 * agreement travels with the first collective step below. Until then, the algorithm may write to
 * nothing but its workspace. */
bool plait_job_begin_ahead(plait_job *job);
/* Collective. Makes up for that agreement, if it is still due. Returns plait_job_ok. */
bool plait_job_confirm(plait_job *job);
/* Begins without a word to other ranks, if this one holds some of a target. */
bool plait_job_begin_locally(plait_job *job);
plait_status plait_job_end(plait_job *job);
plait_status plait_job_end_at(plait_job *job, int64_t *failed_at);

static inline bool plait_job_ok(const plait_job *job)
{
    return job->status == PLAIT_OK;
}

/* Collective. Makes one rank's failure everybody's. Returns plait_job_ok. */
bool plait_job_agree(plait_job *job, plait_status verdict);
/* Collective. Combines a part from every rank of the job. */
void plait_job_pool(plait_job *job, plait_partial partial);
/* Collective. Gives every rank of the job the sum, minimum or maximum of up to 6 doubles that the
 * ranks of one mesh have. */
void plait_job_combine_reals(plait_job *job, const plait_mesh *mesh, plait_op op, int count,
                             void *values);
/* The same for a list of doubles, complex doubles or int64. */
void plait_job_combine(plait_job *job, plait_op op, plait_array list);
/* The least index that a mesh's ranks have found, or -1. Those that found none pass INT64_MAX. */
int64_t plait_job_first(plait_job *job, plait_mesh *mesh, int64_t found);
/* Collective. Whether messages between the ranks cross a network. */
bool plait_job_spans_machines(plait_job *job);
/* Collective. Takes the status of a collective call on some of the job's meshes. */
void plait_job_record(plait_job *job, plait_status status);
/* For work on the first operand alone, which the ranks of other meshes skip. Record its status
 * afterwards. */
plait_job plait_job_on_first_mesh(const plait_job *job);
/* Does nothing if column is -1. All ranks must pass the same. */
void plait_job_fail_at(plait_job *job, int64_t column, const char *problem);

/* The panel width: the user's or else `preferred`, and from 1 to `most`. */
int64_t plait_job_width(const plait_job *job, int64_t preferred, int64_t most);

static inline bool plait_chosen(plait_choice choice, bool if_automatic)
{
    return choice == PLAIT_AUTOMATIC ? if_automatic : choice == PLAIT_ALWAYS;
}

/* ---- Moving data (moves.c). Every rank of the job makes each call. --------------------- */

void plait_job_batch(plait_job *job, int count, const plait_move *moves);
/* src and dst may overlap only if some entries must change ranks. */
void plait_job_copy(plait_job *job, plait_array src, plait_array dst);
/* dst = alpha * (the sum of the duplicates of src) + beta * dst */
void plait_job_sum(plait_job *job, plait_scalar alpha, plait_array src, plait_scalar beta,
                   plait_array dst);
void plait_job_scale(plait_job *job, plait_scalar alpha, plait_array a);

/* Moves that travel together. */
typedef struct plait_small_batch {
    int count;
    plait_move moves[4];
} plait_small_batch;

static inline plait_small_batch plait_small_batch_empty(void)
{
    plait_small_batch batch;
    batch.count = 0; /* the moves are large, and stay unread */
    return batch;
}

void plait_small_batch_add(plait_small_batch *batch, plait_array src, plait_array dst);
/* The same for a buffer in a workspace, which is filled at once if no entry must change ranks. */
void plait_small_batch_fill(plait_small_batch *batch, plait_array src, plait_array buffer);
/* Returns an array that will hold src in the layout of the buffer, with zeros outside its
 * trapezoid: the buffer, or src itself if that is in place already. */
plait_array plait_small_batch_fetch(plait_small_batch *batch, plait_array src, plait_array buffer);
/* Makes the moves, and leaves the batch empty. */
void plait_job_deliver(plait_job *job, plait_small_batch *batch);

/* `count` values on each rank of a mesh, as an array. */
plait_array plait_list_on(plait_mesh *mesh, plait_type type, int64_t count, void *values);
/* Hands values that the ranks of one mesh have to the job's other ranks. */
void plait_job_share(plait_job *job, plait_array list);

/* For column-major results, whole or lower trapezoids, that every rank of a mesh has computed for
 * itself. Ranks with different BLAS kernels round differently, and may even choose other pivots. If
 * any differ, all get those of the first rank. */
void plait_job_equalise(plait_job *job, int count, const plait_array *results);

#endif
