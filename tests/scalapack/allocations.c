/* Each allocation of the stand-in, and of plait beneath it, fails in turn on one rank. Both are
 * linked into this program, so that faults/system.c stands between them and the system. */
#include "faults/system.h"
#include "scalapack/routines/routines.h"
#include "support.h"

#include <math.h>
#include <plait/scalapack.h>
#include <stdlib.h>

gemr2d_routine pdgemr2d_;
geadd_routine pdgeadd_;

enum { SIZE = 9, RANK_COUNT = 5 };

/* Made anew for each failure, so that plait has to be set up again. */
typedef struct scene {
    MPI_Comm comm;
    int host, inner;
    test_matrix a, b;
} scene;

typedef struct trial {
    const char *name;
    plait_status (*call)(const scene *s);
    int inner_ranks; /* of the target's grid; 0 if that is the host */
    int target_block;
    bool lasts; /* the set-up does, so a second try would leave no step to fail */
} trial;

static const int size = SIZE, first = 1;

static plait_status reported(void)
{
    const complaint c = take_complaint();
    return c.info ? plait_fail((plait_status)c.info, "%s", c.text) : PLAIT_OK;
}

static plait_status by_gemr2d(const scene *s)
{
    pdgemr2d_(&size, &size, s->a.data, &first, &first, s->a.descriptor, s->b.data, &first, &first,
              s->b.descriptor, &s->host);
    return reported();
}

static plait_status by_geadd(const scene *s)
{
    pdgeadd_("N", &size, &size, &(double){1}, s->a.data, &first, &first, s->a.descriptor,
             &(double){0}, s->b.data, &first, &first, s->b.descriptor);
    return reported();
}

static plait_status by_conversion(const scene *s)
{
    plait_array a;
    plait_array b;
    plait_status status =
        plait_from_scalapack(s->comm, s->a.descriptor, PLAIT_DOUBLE, s->a.data, &a);
    if (status == PLAIT_OK)
        status = plait_from_scalapack(s->comm, s->b.descriptor, PLAIT_DOUBLE, s->b.data, &b);
    return status == PLAIT_OK ? plait_copy(a, b) : status;
}

static test_matrix square(int context, int block)
{
    const extent e = {SIZE, block, block, 0, 1};
    return make_matrix('d', context, e, e, 0);
}

static scene set_scene(MPI_Comm comm, const int *order, trial t)
{
    scene s = {.host = make_grid(comm, 1, size_of(comm), order), .inner = -1};
    MPI_Comm_dup(comm, &s.comm);
    if (t.inner_ranks > 0)
        s.inner = make_grid(comm, t.inner_ranks, 1, NULL);
    s.a = square(s.host, 2);
    s.b = square(t.inner_ranks > 0 ? s.inner : s.host, t.target_block);
    fill_matrix(&s.a, SMALL_NUMBERS, 1);
    return s;
}

static void strike(scene *s)
{
    free(s->a.data), free(s->b.data);
    free_grid(s->inner), free_grid(s->host);
    MPI_Comm_free(&s->comm);
}

/* Collective. Returns false if the call has no such step. */
static bool survives(MPI_Comm comm, const int *order, trial t, int step)
{
    scene s = set_scene(comm, order, t);
    const test_matrix before = clone_matrix(&s.b);
    const test_matrix right = clone_matrix(&s.b);
    fill_matrix(&right, SMALL_NUMBERS, 1);

    const int victim = size_of(comm) - 1;
    describe_case("step %d of %s", step, t.name);
    if (rank_in(comm) == victim)
        fail_steps(MEMORY_STEPS, step, 1);
    const plait_status status = t.call(&s);
    int verdict[] = {stop_failing() != NULL, (int)status};
    MPI_Bcast(verdict, 2, MPI_INT, victim, comm);
    if (verdict[1] == PLAIT_OK) {
        expect_ok(status);
    } else {
        expect(verdict[0]);
        expect_common_error(comm, status, PLAIT_ERR_MEMORY, "memory");
        expect(same_bits(&s.b, &before));
        if (!t.lasts)
            expect_ok(t.call(&s));
    }
    expect(same_bits(&s.b, &right) || (t.lasts && status != PLAIT_OK));
    free(before.data), free(right.data);
    strike(&s);
    return verdict[0];
}

static int count_failures(MPI_Comm comm, const int *order, trial t)
{
    int step = 0;
    while (survives(comm, order, t, step))
        step++;
    return step;
}

/* Between equal layouts each rank works alone, and so fails alone. */
static void an_allocation_fails_in_a_local_addition(MPI_Comm comm)
{
    expect(count_failures(comm, NULL, (trial){"p?geadd", by_geadd, 0, 2, true}) >= 5);
}

static void an_allocation_fails_on_ranks_that_are_kept(MPI_Comm comm)
{
    expect(count_failures(comm, NULL, (trial){"p?gemr2d", by_gemr2d, 2, 3, true}) >= 5);
}

/* The first rank keeps a set of ranks for each choice of the others, until it has no more room. */
static void fill_the_room_for_kept_sets(MPI_Comm comm)
{
    for (int others = 0; others < 8; others++) {
        const int rank = rank_in(comm);
        MPI_Comm set = MPI_COMM_NULL;
        MPI_Comm_split(comm, rank == 0 || others >> (rank - 1) & 1 ? 0 : MPI_UNDEFINED, 0, &set);
        if (set == MPI_COMM_NULL)
            continue;
        scene s = set_scene(set, NULL, (trial){.target_block = 3});
        expect_ok(by_gemr2d(&s));
        strike(&s);
        MPI_Comm_free(&set);
    }
}

static void an_allocation_fails_on_other_ranks(MPI_Comm comm)
{
    static const trial trials[] = {{"p?gemr2d", by_gemr2d, RANK_COUNT, 3, false},
                                   {"p?gemr2d to an inner grid", by_gemr2d, 2, 3, false},
                                   {"p?geadd", by_geadd, 0, 3, false},
                                   {"plait_from_scalapack", by_conversion, 2, 3, false}};
    fill_the_room_for_kept_sets(comm);
    const holdings before = held_now();
    for (int i = 0; i < COUNT(trials); i++)
        expect(count_failures(comm, (const int[]){4, 3, 2, 1, 0}, trials[i]) >= 10);
    expect_no_leak_since(before);
}

/* Collective. Of diag(4, 16, 36, ...), by pdpotrf or pdsyev, which only the shared library exports.
 * Returns false if the call has no such step. */
static bool computes_or_reports(MPI_Comm comm, int context, bool factors, int step)
{
    static symbol potrf = {"pdpotrf", "pdpotrf_", &plait_ppotrf, PLAIT_DOUBLE, .by_value = false};
    static symbol syev = {"pdsyev", "pdsyev_", &plait_pheev, PLAIT_DOUBLE, .by_value = false};
    test_matrix a = square(context, 2);
    double *entries = (void *)a.data;
    int *cols = list_indices(&a, PLAIT_COLS);
    for (int j = 0; j < a.local_cols; j++)
        entries[cols[j] + j * a.ld] = 4 * (cols[j] + 1) * (cols[j] + 1);
    double values[SIZE] = {0}, work[999];
    int n = SIZE, one = 1, length = COUNT(work), info = -1;
    void *for_potrf[] = {"L", &n, entries, &one, &one, a.descriptor, &info};
    void *for_syev[] = {"N",  "L",  &n,   entries,      &one, &one,    a.descriptor, values,
                        NULL, &one, &one, a.descriptor, work, &length, &info};

    describe_case("step %d of %s", step, factors ? "pdpotrf" : "pdsyev");
    if (rank_in(comm) == 1)
        fail_steps(MEMORY_STEPS, step, 1);
    plait_enter(factors ? &potrf : &syev, factors ? COUNT(for_potrf) : COUNT(for_syev),
                factors ? for_potrf : for_syev, NULL);
    int failed = stop_failing() != NULL;
    MPI_Bcast(&failed, 1, MPI_INT, 1, comm);
    const plait_status status = reported();
    if (factors && status != PLAIT_OK)
        expect_common_error(comm, status, PLAIT_ERR_MEMORY, "memory");
    else
        for (int j = 0; j < a.local_cols; j++)
            expect(fabs((factors ? entries[cols[j] + j * a.ld] : sqrt(values[cols[j]])) -
                        2 * (cols[j] + 1)) < 1e-12);
    expect_equal(info, status);
    free(cols), free(a.data);
    return failed;
}

/* The eigensolver only reads its matrix, so the original can always take over. */
static void an_allocation_fails_in_a_routine_that_computes(MPI_Comm comm)
{
    const int context = make_grid(comm, 1, 2, NULL);
    for (int factors = 0; factors < 2; factors++) {
        int step = 0;
        while (computes_or_reports(comm, context, factors, step))
            step++;
        expect(step >= 2);
    }
    free_grid(context);
}

int main(int argc, char **argv)
{
    const test tests[] = {
        TEST(an_allocation_fails_in_a_local_addition, RANKS(1), default_settings),
        TEST(an_allocation_fails_on_ranks_that_are_kept, RANKS(3), default_settings),
        TEST(an_allocation_fails_in_a_routine_that_computes, RANKS(2), default_settings),
        TEST(an_allocation_fails_on_other_ranks, RANKS(RANK_COUNT), without_shared_memory)};
    forbid_handing_back();
    return test_main(argc, argv, tests, COUNT(tests));
}
