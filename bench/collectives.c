/* Moves between a multivector and its projections on a 1 x p mesh, beside what a careful
 * programmer writes by hand: one MPI collective, with buffers and counts made beforehand, and a
 * memcpy for each block. A root's own part skips the collective's buffer. */
#include "harness/harness.h"

#include <stdlib.h>
#include <string.h>

typedef enum { DEALT, ON_ROOT, ON_EACH } placement;

struct problem;
typedef struct operation {
    const char *name;
    placement from, to;
    bool sums;
    void (*by_hand)(const struct problem *p);
} operation;

typedef struct problem {
    operation operation;
    int64_t n, k, block;
    plait_dist from, to;
    double *source, *target;
    double *staging; /* every rank's part of the multivector, one after another */
    int *counts, *counts_but_root, *offsets;
} problem;

/* ---- By hand ---- */

static int64_t dealt_rows(const problem *p, int rank)
{
    const int64_t period = p->block * bench_ranks();
    const int64_t rest = p->n % period - rank * p->block;
    return p->n / period * p->block + (rest < 0 ? 0 : rest < p->block ? rest : p->block);
}

typedef enum { INTERLEAVE, UNRAVEL } direction;

/* Between the whole vectors and their parts, which lie in staging unless `mine` is given. */
static void weave(const problem *p, direction way, double *whole, double *mine)
{
    const int ranks = bench_ranks();
    const int me = bench_rank();
    for (int64_t col = 0; col < p->k; col++) {
        for (int rank = 0; rank < ranks; rank++) {
            double *part = mine && rank == me ? mine : p->staging + p->offsets[rank];
            part += col * (p->counts[rank] / p->k);
            for (int64_t g = rank * p->block; g < p->n; g += ranks * p->block, part += p->block) {
                const size_t bytes =
                    (size_t)(p->n - g < p->block ? p->n - g : p->block) * sizeof *part;
                if (way == INTERLEAVE)
                    memcpy(whole + col * p->n + g, part, bytes);
                else
                    memcpy(part, whole + col * p->n + g, bytes);
            }
        }
    }
}

static void gather(const problem *p)
{
    MPI_Gatherv(p->source, p->counts_but_root[bench_rank()], MPI_DOUBLE, p->staging,
                p->counts_but_root, p->offsets, MPI_DOUBLE, 0, MPI_COMM_WORLD);
    if (bench_rank() == 0)
        weave(p, INTERLEAVE, p->target, p->source);
}

static void scatter(const problem *p)
{
    if (bench_rank() == 0)
        weave(p, UNRAVEL, p->source, p->target);
    MPI_Scatterv(p->staging, p->counts_but_root, p->offsets, MPI_DOUBLE, p->target,
                 p->counts_but_root[bench_rank()], MPI_DOUBLE, 0, MPI_COMM_WORLD);
}

static void allgather(const problem *p)
{
    MPI_Allgatherv(p->source, p->counts[bench_rank()], MPI_DOUBLE, p->staging, p->counts,
                   p->offsets, MPI_DOUBLE, MPI_COMM_WORLD);
    weave(p, INTERLEAVE, p->target, p->source);
}

static void broadcast(const problem *p)
{
    const bool root = bench_rank() == 0;
    MPI_Bcast(root ? p->source : p->target, (int)(p->n * p->k), MPI_DOUBLE, 0, MPI_COMM_WORLD);
    if (root)
        memcpy(p->target, p->source, (size_t)(p->n * p->k) * sizeof *p->target);
}

static void reduce_scatter(const problem *p)
{
    weave(p, UNRAVEL, p->source, NULL);
    MPI_Reduce_scatter(p->staging, p->target, p->counts, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
}

static void allreduce(const problem *p)
{
    MPI_Allreduce(p->source, p->target, (int)(p->n * p->k), MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
}

/* ---- The data ---- */

static int64_t local_rows(const problem *p, placement where)
{
    if (where == DEALT)
        return dealt_rows(p, bench_rank());
    return where == ON_EACH || bench_rank() == 0 ? p->n : 0;
}

/* Writes scale * (an entry's place in the whole) + shift to each entry, or compares with that. */
static bool visit(const problem *p, placement where, plait_array array, double scale, double shift,
                  bool writing)
{
    const int64_t rows = local_rows(p, where);
    const int64_t skip = where == DEALT ? p->block * (bench_ranks() - 1) : 0;
    bool equal = true;
    for (int64_t col = 0; col < p->k && rows > 0; col++) {
        double *entries = (double *)array.data + col * array.col_stride;
        int64_t place = col * p->n + (where == DEALT ? p->block * bench_rank() : 0);
        for (int64_t first = 0; first < rows; first += p->block, place += skip) {
            for (int64_t i = first; i < first + p->block && i < rows; i++, place++) {
                const double value = scale * (double)place + shift;
                if (writing)
                    entries[i] = value;
                equal &= entries[i] == value;
            }
        }
    }
    return equal;
}

static plait_dist dist_for(const problem *p, plait_mesh *mesh, placement where)
{
    const plait_template t = {mesh, p->block};
    if (where == DEALT)
        return plait_multivector(t, p->n, p->k, 0);
    return plait_projected(t, PLAIT_ONTO_COL, where == ON_EACH ? PLAIT_ALL : 0, p->n, p->k, 0);
}

static double *new_entries(int64_t count)
{
    return bench_allocate((size_t)count * sizeof(double));
}

static void problem_fill_in(problem *p, plait_mesh *mesh)
{
    const size_t ranks = (size_t)bench_ranks();
    p->from = dist_for(p, mesh, p->operation.from);
    p->to = dist_for(p, mesh, p->operation.to);
    p->source = new_entries(local_rows(p, p->operation.from) * p->k);
    p->target = new_entries(local_rows(p, p->operation.to) * p->k);
    p->staging = new_entries(p->n * p->k);
    p->counts = bench_allocate(3 * ranks * sizeof *p->counts);
    p->counts_but_root = p->counts + ranks;
    p->offsets = p->counts_but_root + ranks;
    for (int rank = 0, offset = 0; rank < bench_ranks(); offset += p->counts[rank++]) {
        p->counts[rank] = (int)(dealt_rows(p, rank) * p->k);
        p->counts_but_root[rank] = rank == 0 ? 0 : p->counts[rank];
        p->offsets[rank] = offset;
    }
}

/* ---- The contestants ---- */

typedef struct attempt {
    const problem *problem;
    plait_array source, target;
    plait_plan *plan;
} attempt;

static plait_array wrap(plait_dist dist, double *data)
{
    const int64_t rows = plait_local_rows(dist);
    return plait_wrap(dist, PLAIT_DOUBLE, data, rows > 0 ? rows : 1);
}

static bool set_up_own(void *state)
{
    attempt *a = state;
    bench_must(plait_array_create(a->problem->from, PLAIT_DOUBLE, &a->source));
    bench_must(plait_array_create(a->problem->to, PLAIT_DOUBLE, &a->target));
    return true;
}

static bool set_up_plan(void *state)
{
    attempt *a = state;
    bench_must(a->problem->operation.sums
                   ? plait_plan_reduce(a->source, PLAIT_SUM, a->target, &a->plan)
                   : plait_plan_copy(a->source, a->target, &a->plan));
    return true;
}

static void tear_down(void *state)
{
    attempt *a = state;
    plait_plan_free(a->plan);
    plait_array_free(&a->source);
    plait_array_free(&a->target);
}

/* Each rank's contribution to a sum is shifted by its number. */
static void reset(void *state)
{
    const attempt *a = state;
    const operation *op = &a->problem->operation;
    visit(a->problem, op->from, a->source, 1, op->sums ? bench_rank() : 0, true);
    visit(a->problem, op->to, a->target, 0, -1, true);
}

static bool check(void *state)
{
    const attempt *a = state;
    const operation *op = &a->problem->operation;
    const double terms = op->sums ? bench_ranks() : 1;
    return visit(a->problem, op->to, a->target, terms, terms * (terms - 1) / 2, false);
}

static void run_one_shot(void *state)
{
    const attempt *a = state;
    bench_must(a->problem->operation.sums ? plait_reduce(a->source, PLAIT_SUM, a->target)
                                          : plait_copy(a->source, a->target));
}

static void run_plan(void *state)
{
    bench_must(plait_run(((attempt *)state)->plan));
}

static void run_by_hand(void *state)
{
    const problem *p = ((attempt *)state)->problem;
    p->operation.by_hand(p);
}

static void race_operation(problem p, plait_mesh *mesh)
{
    const double bytes = (double)(p.n * p.k) * sizeof(double);
    char name[100];
    (void)snprintf(name, sizeof name, "%s %.0f kB k%lld b%lld", p.operation.name, bytes / 1e3,
                   (long long)p.k, (long long)p.block);
    const bench_case which = {"collective", name, bytes};
    if (!bench_wanted(which))
        return;
    problem_fill_in(&p, mesh);

    bench_contestant ways[] = {
        {.name = "one-shot", .run = run_one_shot},
        {.name = "own-arrays", .set_up = set_up_own, .run = run_one_shot},
        {.name = "plan", .set_up = set_up_plan, .run = run_plan},
        {.name = "MPI", .role = BENCH_PEER, .run = run_by_hand},
    };
    enum { WAYS = sizeof ways / sizeof *ways };
    attempt attempts[WAYS];
    for (int i = 0; i < WAYS; i++) {
        attempts[i] = (attempt){&p, wrap(p.from, p.source), wrap(p.to, p.target), NULL};
        ways[i].state = &attempts[i];
        ways[i].reset = reset;
        ways[i].check = check;
        ways[i].tear_down = tear_down;
    }
    bench_race(which, ways, WAYS);
    free(p.source);
    free(p.target);
    free(p.staging);
    free(p.counts);
}

int main(int argc, char **argv)
{
    static const operation operations[] = {
        {"gather", DEALT, ON_ROOT, false, gather},
        {"scatter", ON_ROOT, DEALT, false, scatter},
        {"allgather", DEALT, ON_EACH, false, allgather},
        {"broadcast", ON_ROOT, ON_EACH, false, broadcast},
        {"reduce-scatter", ON_EACH, DEALT, true, reduce_scatter},
        {"allreduce", ON_EACH, ON_EACH, true, allreduce},
    };
    static const problem sizes[] = {
        {.n = 1250, .k = 1, .block = 16},      {.n = 3125, .k = 4, .block = 32},
        {.n = 125000, .k = 1, .block = 64},    {.n = 156250, .k = 8, .block = 100},
        {.n = 12500000, .k = 1, .block = 128},
    };
    double block = 0;
    const bench_option option = {"block", "for all sizes, unless it is 0", &block};
    bench_begin(argc, argv, &option, 1);
    plait_mesh *mesh = NULL;
    bench_must(plait_mesh_create(MPI_COMM_WORLD, 1, 0, PLAIT_COL_MAJOR, &mesh));

    for (size_t i = 0; i < sizeof operations / sizeof *operations; i++) {
        for (size_t k = 0; k < sizeof sizes / sizeof *sizes; k++) {
            problem p = sizes[k];
            p.operation = operations[i];
            p.block = block >= 1 ? (int64_t)block : p.block;
            race_operation(p, mesh);
        }
    }
    plait_mesh_free(mesh);
    return bench_end();
}
