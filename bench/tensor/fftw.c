/* FFTW-MPI's transpose, and its whole 3D transform against FFTW's local ones joined by plait. */
#include "contest.h"

#include <complex.h>
#include <fftw3-mpi.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

void fftw_begin(void)
{
    fftw_mpi_init();
}

/* FFTW gives all ranks but the last the same number of planes. */
static bool has_fftws_slabs(int64_t n)
{
    return n % bench_ranks() == 0 || n % bench_ranks() == bench_ranks() - 1;
}

static void execute(void *state)
{
    fftw_execute(((entrant *)state)->own);
}

static void destroy(void *state)
{
    fftw_destroy_plan(((entrant *)state)->own);
}

/* Each form is the transpose of a matrix whose entries are lines or single numbers. FFTW may
 * overwrite the source, which plait does not. */
static bool plan_transpose(void *state)
{
    entrant *const self = state;
    const pencils *const p = self->problem;
    if (!has_fftws_slabs(p->n))
        return false;
    const ptrdiff_t n = p->n;
    const ptrdiff_t block = (n + bench_ranks() - 1) / bench_ranks();
    const ptrdiff_t in_rows = p->form == CUT_ACROSS ? n : 1;
    const ptrdiff_t in_cols = p->form == TURNED ? n : 1;
    const bool keeps_order = p->form == SAME_ORDER || p->form == CUT_ACROSS;
    self->own = fftw_mpi_plan_many_transpose(
        n * in_rows, n * in_cols, 2 * n / in_rows / in_cols, block * in_rows, block * in_cols,
        p->ends[0].data, p->ends[1].data, MPI_COMM_WORLD,
        FFTW_MEASURE | FFTW_DESTROY_INPUT | (keeps_order ? FFTW_MPI_TRANSPOSED_OUT : 0));
    return self->own != NULL;
}

const method by_fftw = {"FFTW", BENCH_PEER, plan_transpose, execute, destroy};

/* ---- The whole transform: of a plane wave, into slabs of axis 1 stored as 1, 0, 2 ---- */

typedef struct transform {
    int64_t n;
    plait_tensor between, after; /* plait's own: on either side of its copy */
    fftw_complex *in, *out;      /* `out` is after's data, or for FFTW-MPI the user's memory */
} transform;

typedef struct steps {
    fftw_plan planes, lines;
    plait_plan *turn;
} steps;

static const int64_t wave[] = {3, 5, 7};

static void reset(void *state)
{
    const transform *const p = ((entrant *)state)->problem;
    const int64_t n = p->n;
    fftw_complex *const roots = bench_allocate((size_t)n * sizeof *roots);
    for (int64_t i = 0; i < n; i++)
        roots[i] = cexp(2 * acos(-1) * I * (double)i / (double)n);
    for (int64_t line = 0; line < p->between.count[0] * n; line++) {
        const int64_t phase = wave[0] * (p->between.first[0] + line / n) + wave[1] * (line % n);
        for (int64_t k = 0; k < n; k++)
            p->in[line * n + k] = roots[(phase + wave[2] * k) % n];
    }
    memset(p->out, 0, (size_t)(p->after.count[1] * n * n) * sizeof *p->out);
    free(roots);
}

static bool check(void *state)
{
    const transform *const p = ((entrant *)state)->problem;
    const int64_t n = p->n;
    const int64_t peak = ((wave[1] % n - p->after.first[1]) * n + wave[0] % n) * n + wave[2] % n;
    int64_t wrong = 0;
    for (int64_t i = 0; i < p->after.count[1] * n * n; i++) {
        const fftw_complex error = p->out[i] - (i == peak ? (double)(n * n * n) : 0);
        wrong += !(fabs(creal(error)) + fabs(cimag(error)) < 1e-6);
    }
    return wrong == 0;
}

static bool plan_whole(void *state)
{
    entrant *const self = state;
    const transform *const p = self->problem;
    if (has_fftws_slabs(p->n))
        self->own = fftw_mpi_plan_dft_3d(p->n, p->n, p->n, p->in, p->out, MPI_COMM_WORLD,
                                         FFTW_FORWARD, FFTW_MEASURE | FFTW_MPI_TRANSPOSED_OUT);
    return self->own != NULL;
}

static bool plan_steps(void *state)
{
    entrant *const self = state;
    const transform *const p = self->problem;
    const int n = (int)p->n;
    steps *const made = self->own = bench_allocate(sizeof *made);
    made->planes =
        fftw_plan_many_dft(2, (int[]){n, n}, (int)p->between.count[0], p->in, NULL, 1, n * n,
                           p->between.data, NULL, 1, n * n, FFTW_FORWARD, FFTW_MEASURE);
    made->lines =
        fftw_plan_guru_dft(1, &(fftw_iodim){n, n, n}, 2,
                           (fftw_iodim[]){{(int)p->after.count[1], n * n, n * n}, {n, 1, 1}},
                           p->out, p->out, FFTW_FORWARD, FFTW_MEASURE);
    bench_must(plait_plan_tensor_copy(p->between, p->after, &made->turn));
    return true;
}

static void run_steps(void *state)
{
    const steps *const all = ((entrant *)state)->own;
    fftw_execute(all->planes);
    bench_must(plait_run(all->turn));
    fftw_execute(all->lines);
}

static void free_steps(void *state)
{
    steps *const all = ((entrant *)state)->own;
    fftw_destroy_plan(all->planes);
    fftw_destroy_plan(all->lines);
    plait_plan_free(all->turn);
    free(all);
}

static plait_tensor slabs_of(plait_mesh *mesh, int64_t n, const int *order)
{
    plait_boxes *boxes = NULL;
    plait_tensor made;
    bench_must(plait_boxes_slabs(mesh, 3, (int64_t[]){n, n, n}, order[0], &boxes));
    bench_must(plait_tensor_create(boxes, PLAIT_COMPLEX_DOUBLE, order, NULL, &made));
    plait_boxes_free(boxes);
    return made;
}

void race_fft(plait_mesh *mesh, int64_t n)
{
    static const method ours = {"plait", BENCH_PLAIT, plan_steps, run_steps, free_steps};
    static const method theirs = {"FFTW-MPI", BENCH_PEER, plan_whole, execute, destroy};
    char name[40];
    (void)snprintf(name, sizeof name, "complex-%d", (int)n);
    const bench_case which = {"fft", name, 15 * (double)(n * n * n) * log2((double)n)};
    if (!bench_wanted(which))
        return;
    const int64_t bytes = (n / bench_ranks() + 1) * n * n * (int64_t)sizeof(fftw_complex);
    transform on_plaits = {n, slabs_of(mesh, n, (int[]){0, 1, 2}),
                           slabs_of(mesh, n, (int[]){1, 0, 2}), allocate_lines(bytes), NULL};
    transform on_users = on_plaits;
    on_plaits.out = on_plaits.after.data;
    on_users.out = allocate_lines(bytes);
    entrant entrants[] = {{&on_plaits, NULL}, {&on_users, NULL}};
    bench_contestant contestants[] = {contestant_for(&ours, &entrants[0], reset, check),
                                      contestant_for(&theirs, &entrants[1], reset, check)};
    bench_race(which, contestants, 2);
    free(on_users.in);
    free(on_users.out);
    plait_tensor_free(&on_plaits.between);
    plait_tensor_free(&on_plaits.after);
}
