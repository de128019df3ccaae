/* A job's beginning, agreements and end. */
#include "linalg/job/job.h"

#include "linalg/local/threads.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

static bool start_running(plait_job *job, bool taking_part)
{
    job->running = taking_part && plait_job_ok(job);
    if (job->running)
        plait_threads_claim(job->tuning.threads);
    return job->running;
}

/* The first agreement compares all arguments. Later ones only need to reach all ranks. */
static void agree(plait_job *job, plait_status verdict, plait_partial partial)
{
    const bool first = job->unconfirmed;
    job->unconfirmed = false;
    job->status = plait_agree_and_combine(
        job->call, first || job->several_meshes ? job->operand_count : 1, job->operands,
        first ? job->value_count : 0, job->values, verdict, partial, NULL);
    job->refused = !plait_job_ok(job);
}

static void either(void *left, const void *right, void *user)
{
    (void)user;
    *(bool *)left |= *(const bool *)right;
}

/* A plain agreement has room to find out where the ranks run. */
static void agree_on_machines(plait_job *job, plait_status verdict)
{
    bool spans = false;
    for (int i = 0; i < job->operand_count && verdict == PLAIT_OK; i++) {
        const plait_mesh *mesh = job->operands[i].array.dist.mesh;
        spans |= plait_mesh_machine_ranks(mesh) < plait_mesh_size(mesh);
    }
    agree(job, verdict, (plait_partial){&spans, sizeof spans, either, NULL});
    job->spans_machines = spans ? PLAIT_ALWAYS : PLAIT_NEVER;
}

bool plait_job_spans_machines(plait_job *job)
{
    if (job->spans_machines == PLAIT_AUTOMATIC)
        plait_job_agree(job, PLAIT_OK);
    return job->spans_machines == PLAIT_ALWAYS;
}

bool plait_job_begin_ahead(plait_job *job)
{
    plait_job_check_operands(job);
    plait_job_value(job, "the tuning's width", job->tuning.width);
    plait_job_value(job, "the tuning's threads", job->tuning.threads);
    plait_job_value(job, "the tuning's look_ahead", job->tuning.look_ahead);
    plait_job_value(job, "the tuning's share_panels", job->tuning.share_panels);
    plait_job_value(job, "the tuning's rebalance", job->tuning.rebalance);
    job->unconfirmed = true;
    if (!plait_job_ok(job) || !job->inside || job->several_meshes)
        agree_on_machines(job, job->status);
    return start_running(job, job->inside);
}

bool plait_job_confirm(plait_job *job)
{
    if (job->unconfirmed)
        agree_on_machines(job, job->status);
    return plait_job_ok(job);
}

bool plait_job_begin(plait_job *job)
{
    return plait_job_begin_ahead(job) && plait_job_confirm(job);
}

bool plait_job_begin_locally(plait_job *job)
{
    for (int i = 0; i < job->operand_count; i++)
        plait_job_require(job, plait_dist_is_grid(job->operands[i].array.dist),
                          "%s is tiled or a diagonal, so it has no local matrix",
                          job->operands[i].name);
    plait_job_check_operands(job);
    bool has_target = false;
    for (int i = 0; i < job->operand_count && plait_job_ok(job); i++)
        has_target |= job->operands[i].written &&
                      !plait_dense_is_empty(plait_dense_of(job->operands[i].array));
    return start_running(job, has_target);
}

plait_status plait_job_end(plait_job *job)
{
    plait_job_confirm(job);
    if (job->running)
        plait_threads_release();
    /* An agreement has put a name in front already: if the calls differ, the first rank's. */
    if (!plait_job_ok(job) && !job->refused &&
        strncmp(plait_last_error(), job->call, strlen(job->call)) != 0)
        plait_fail(job->status, "%s: %s", job->call, plait_last_error());
    return job->status;
}

plait_status plait_job_end_at(plait_job *job, int64_t *failed_at)
{
    if (failed_at)
        *failed_at = job->failed_at;
    return plait_job_end(job);
}

bool plait_job_agree(plait_job *job, plait_status verdict)
{
    if (plait_job_ok(job))
        agree_on_machines(job, verdict);
    return plait_job_ok(job);
}

void plait_job_pool(plait_job *job, plait_partial partial)
{
    if (plait_job_ok(job))
        agree(job, PLAIT_OK, partial);
}

void plait_job_record(plait_job *job, plait_status status)
{
    /* The ranks of the other meshes have not heard of a failure, and would wait for ever. */
    if (job->several_meshes)
        plait_job_agree(job, status);
    else if (plait_job_ok(job))
        job->status = status;
}

plait_job plait_job_on_first_mesh(const plait_job *job)
{
    plait_job part = *job;
    part.several_meshes = false;
    part.inside = plait_mesh_rank(job->operands[0].array.dist.mesh) != PLAIT_NONE;
    return part;
}

void plait_job_fail_at(plait_job *job, int64_t column, const char *problem)
{
    if (column < 0 || !plait_job_ok(job))
        return;
    job->failed_at = column;
    job->status = plait_fail(PLAIT_ERR_NUMERIC, "%s at column %" PRId64, problem, column);
}

int64_t plait_job_width(const plait_job *job, int64_t preferred, int64_t most)
{
    const int64_t width = job->tuning.width > 0 ? job->tuning.width : preferred;
    return plait_greatest(1, plait_least(width, most));
}

enum { MOST_NUMBERS = 6 };

typedef struct numbers {
    bool present;
    union {
        double reals[MOST_NUMBERS];
        int64_t integers[MOST_NUMBERS];
    };
} numbers;

typedef struct combination {
    plait_op op;
    bool of_integers;
} combination;

static double combined_reals(plait_op op, double a, double b)
{
    if (op == PLAIT_SUM || isunordered(a, b))
        return a + b;
    return (a < b) == (op == PLAIT_MIN) ? a : b;
}

static int64_t combined_integers(plait_op op, int64_t a, int64_t b)
{
    return op == PLAIT_SUM ? a + b : (a < b) == (op == PLAIT_MIN) ? a : b;
}

static void combine_numbers(void *left, const void *right, void *user)
{
    const combination *how = user;
    numbers a, b;
    memcpy(&a, left, sizeof a);
    memcpy(&b, right, sizeof b);
    for (int i = 0; i < MOST_NUMBERS && a.present && b.present; i++) {
        if (how->of_integers)
            a.integers[i] = combined_integers(how->op, a.integers[i], b.integers[i]);
        else
            a.reals[i] = combined_reals(how->op, a.reals[i], b.reals[i]);
    }
    memcpy(left, a.present ? &a : &b, sizeof a);
}

static void combine(plait_job *job, const plait_mesh *mesh, combination how, void *values,
                    size_t bytes)
{
    numbers mine;
    memset(&mine, 0, sizeof mine); /* the padding travels too */
    mine.present = plait_mesh_rank(mesh) != PLAIT_NONE;
    if (mine.present)
        memcpy(mine.reals, values, bytes);
    plait_job_pool(job, (plait_partial){&mine, sizeof mine, combine_numbers, &how});
    if (plait_job_ok(job))
        memcpy(values, mine.reals, bytes);
}

void plait_job_combine_reals(plait_job *job, const plait_mesh *mesh, plait_op op, int count,
                             void *values)
{
    combine(job, mesh, (combination){op, false}, values, (size_t)count * sizeof(double));
}

void plait_job_combine(plait_job *job, plait_op op, plait_array list)
{
    combine(job, list.dist.mesh, (combination){op, list.type == PLAIT_INT64}, list.data,
            (size_t)(list.dist.rows * plait_type_size(list.type)));
}

int64_t plait_job_first(plait_job *job, plait_mesh *mesh, int64_t found)
{
    combine(job, mesh, (combination){PLAIT_MIN, true}, &found, sizeof found);
    return found == INT64_MAX ? -1 : found;
}
