/* What no input shows: how much a rank holds, and what follows if one rank's iteration does not
 * converge. The linker sends two of the library's own calls here. */
#include "linalg/job/workspace.h"
#include "linalg/spectral/kernels/kernels.h"
#include "support/harness.h"

#include <math.h>
#include <string.h>

enum { MOST_VALUES = 400 };
typedef enum { ALL_VECTORS, FEW_VECTORS, PENCIL, SVD, TALL_SVD, STANDARD_FORM } task;

static int64_t largest_array, samples_taken, first_spoilt_sample = INT64_MAX;
static plait_spectral_kernels spoilt_kernels;

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names */
__typeof__(plait_workspace_open) __real_plait_workspace_open, __wrap_plait_workspace_open;
__typeof__(plait_spectral_kernels_select) __real_plait_spectral_kernels_select,
    __wrap_plait_spectral_kernels_select;

bool __wrap_plait_workspace_open(plait_workspace *space)
{
    for (int i = 0; i < space->count; i++) {
        const plait_dist dist = space->reserved[i].array->dist;
        largest_array =
            plait_greatest(largest_array, plait_local_rows(dist) * plait_local_cols(dist));
    }
    return __real_plait_workspace_open(space);
}

static void sample(const plait_poles *poles, plait_samples *samples)
{
    __real_plait_spectral_kernels_select()->sample(poles, samples);
    const bool spoilt = samples_taken++ >= first_spoilt_sample;
    for (int lane = 0; lane < PLAIT_SAMPLES && spoilt; lane++)
        samples->values[0][lane] = NAN;
}

const plait_spectral_kernels *__wrap_plait_spectral_kernels_select(void)
{
    spoilt_kernels = *__real_plait_spectral_kernels_select();
    spoilt_kernels.sample = sample;
    return &spoilt_kernels;
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

typedef struct problem {
    task task;
    plait_mesh *mesh;
    plait_array a, b, z;
    double values[MOST_VALUES];
} problem;

static void set_definite(int64_t row, int64_t col, void *entry, void *unused)
{
    (void)unused;
    uint64_t seed = (uint64_t)((row + 1) * (col + 1));
    *(double *)entry = (double)random_between(&seed, -99, 99) / 99 + (row == col) * MOST_VALUES;
}

static problem problem_for(MPI_Comm comm, task which, int64_t n)
{
    problem p = {.task = which};
    const int64_t m = which == TALL_SVD ? 2 * n : n;
    expect_ok(plait_mesh_create(comm, 0, 0, PLAIT_COL_MAJOR, &p.mesh));
    expect_ok(plait_array_create(plait_block_cyclic(p.mesh, m, n, 5, 5, 0, 0), PLAIT_DOUBLE, &p.a));
    expect_ok(plait_array_create(plait_dist_view(p.a.dist, 0, 0, n, n), PLAIT_DOUBLE, &p.b));
    expect_ok(plait_array_create(p.a.dist, PLAIT_DOUBLE, &p.z));
    expect_ok(plait_fill_with(p.a, set_definite, NULL));
    return p;
}

static void free_problem(problem *p)
{
    plait_array_free(&p->a);
    plait_array_free(&p->b);
    plait_array_free(&p->z);
    plait_mesh_free(p->mesh);
}

static plait_status solve(problem *p)
{
    const int64_t n = p->a.dist.cols;
    const plait_spectrum range = plait_spectrum_by_index(0, p->task == FEW_VECTORS ? n / 10 : n);
    memset(p->values, 0, sizeof p->values);
    expect_ok(plait_fill(p->z, 0));
    expect_ok(plait_fill_with(p->b, set_definite, NULL));
    if (p->task == SVD || p->task == TALL_SVD)
        return plait_svd(p->a, p->values, p->z, p->b);
    if (p->task == STANDARD_FORM)
        return plait_to_standard_form(PLAIT_AZ_BZ, p->a, p->b, NULL);
    if (p->task == PENCIL)
        return plait_generalised_eigenvectors(PLAIT_ABZ_Z, p->a, p->b, range, p->values, p->z, NULL,
                                              NULL);
    return plait_eigenvectors(p->a, range, p->values, p->z, NULL);
}

/* Without shared panels, the algorithms choose as they do between machines. The orders are below
 * those of the largest blocks that go to one rank, and above the widths of the panels. */
static void no_rank_holds_much_more_than_its_share(MPI_Comm comm)
{
    const int64_t orders[] = {200, 200, MOST_VALUES, 200, 200, 120};
    for (task which = ALL_VECTORS; which <= STANDARD_FORM; which++)
        for (plait_choice sharing = PLAIT_NEVER; sharing <= PLAIT_ALWAYS; sharing++) {
            describe_case("task %d, sharing %d", (int)which, (int)sharing);
            problem p = problem_for(comm, which, orders[which]);
            const double share = (double)(p.a.dist.rows * p.a.dist.cols) / size_of(comm);
            expect_ok(plait_set_tuning((plait_tuning){.share_panels = sharing}));
            largest_array = 0;
            expect_ok(solve(&p));
            expect_that(largest_array > 0 && (double)largest_array < 1.5 * share,
                        "an array has %.2f shares", (double)largest_array / share);
            free_problem(&p);
        }
    expect_ok(plait_set_tuning((plait_tuning){0}));
}

/* A rank's first samples are for its own slab, and its last for a merge that all share. */
static void one_rank_does_not_converge(MPI_Comm comm)
{
    for (task which = ALL_VECTORS; which <= TALL_SVD; which++) {
        problem p = problem_for(comm, which, 30);
        const bool victim = rank_in(comm) == (int)which % size_of(comm);
        samples_taken = 0;
        expect_ok(solve(&p));
        const int64_t samples = samples_taken;
        const double right = p.values[0];
        for (int part = 0; part <= 2; part++) {
            describe_case("task %d, after %d halves of the samples", (int)which, part);
            samples_taken = 0;
            first_spoilt_sample = victim ? (samples - 1) * part / 2 : INT64_MAX;
            expect_common_error(comm, solve(&p), PLAIT_ERR_NUMERIC, "did not converge");
            double norm = -1;
            expect_ok(plait_norm(PLAIT_NORM_MAX, p.z, &norm));
            expect(norm == 0 && p.values[0] == 0);
        }
        first_spoilt_sample = INT64_MAX;
        expect_ok(solve(&p));
        expect(p.values[0] == right);
        free_problem(&p);
    }
}

int main(int argc, char **argv)
{
    const test tests[] = {
        TEST(no_rank_holds_much_more_than_its_share, RANKS(2) | RANKS(4), default_settings),
        TEST(one_rank_does_not_converge, RANKS(1) | RANKS(3) | RANKS(4), default_settings),
    };
    return test_main(argc, argv, tests, COUNT(tests));
}
