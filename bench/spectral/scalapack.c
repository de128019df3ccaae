/* ScaLAPACK's drivers. A generalised problem is reduced as applications do it, since only the slow
 * expert driver would do that for them. */
#include "problem.h"
#include "scalapack/blacs.h"

#include <stdlib.h>

/* Fortran passes a distributed matrix as four arguments, and a string's length at the end. */
#define MATRIX void *, const int *, const int *, const int *
#define AT(x) p->x.data, &one, &one, w->x
#define ROOM(list) w->list, &w->list##_room
typedef const char *flag;
typedef const int *count;
typedef const double *real;

void pdsyevd_(flag, flag, count, MATRIX, double *, MATRIX, double *, count, int *, count, int *,
              size_t, size_t);
void pzheevd_(flag, flag, count, MATRIX, double *, MATRIX, double *, count, double *, count, int *,
              count, int *, size_t, size_t);
void pdsyevr_(flag, flag, flag, count, MATRIX, real, real, count, count, int *, int *, double *,
              MATRIX, double *, count, int *, count, int *, size_t, size_t, size_t);
void pzheevr_(flag, flag, flag, count, MATRIX, real, real, count, count, int *, int *, double *,
              MATRIX, double *, count, double *, count, int *, count, int *, size_t, size_t,
              size_t);
void pdsyevx_(flag, flag, flag, count, MATRIX, real, real, count, count, real, int *, int *,
              double *, real, MATRIX, double *, count, int *, count, int *, int *, double *, int *,
              size_t, size_t, size_t);
void pzheevx_(flag, flag, flag, count, MATRIX, real, real, count, count, real, int *, int *,
              double *, real, MATRIX, double *, count, double *, count, int *, count, int *, int *,
              double *, int *, size_t, size_t, size_t);
void pdgesvd_(flag, flag, count, count, MATRIX, double *, MATRIX, MATRIX, double *, count, int *,
              size_t, size_t);
void pdpotrf_(flag, count, MATRIX, int *, size_t);
void pdsyngst_(count, flag, count, MATRIX, MATRIX, double *, double *, count, int *, size_t);
void pdtrsm_(flag, flag, flag, flag, count, count, real, MATRIX, MATRIX);

enum { DIVIDE_AND_CONQUER, MRRR, INVERSE_ITERATION, SVD };

typedef struct workspace {
    int context, a[9], b[9], z[9], vh[9];
    int work_room, reals_room, indices_room;
    double *work, *reals, *gaps;
    int *indices, *failures, *clusters;
} workspace;

static const int one = 1;

int grid_for(const problem *p)
{
    int context = 0;
    Cblacs_get(0, BLACS_DEFAULT_SYSTEM, &context);
    Cblacs_gridinit(&context, "Col", plait_mesh_rows(p->mesh), plait_mesh_cols(p->mesh));
    return context;
}

static void describe(int *descriptor, int context, int block, plait_array a)
{
    const int fields[] = {1, context, (int)a.dist.rows, (int)a.dist.cols, block, block,
                          0, 0,       (int)a.col_stride};
    for (int i = 0; i < 9; i++)
        descriptor[i] = fields[i];
}

/* Every list gets more than any driver asks for, which lets each take its fastest path. */
static bool set_up(void *state)
{
    entrant *e = state;
    const problem *p = e->problem;
    workspace *w = e->own = bench_allocate(sizeof *w);
    w->context = grid_for(p);
    describe(w->a, w->context, p->block, p->a);
    describe(w->b, w->context, p->block, p->b);
    describe(w->z, w->context, p->block, p->z);
    describe(w->vh, w->context, p->block, p->vh);
    const int rows = (int)plait_local_rows(p->a.dist) + 2 * p->block;
    const int cols = (int)plait_local_cols(p->a.dist) + 2 * p->block;
    w->work_room = w->reals_room = 4 * rows * cols + 1000 * p->m + 100000;
    w->indices_room = 20 * p->n + 1000;
    w->work = bench_allocate((size_t)(plait_type_size(p->type) * w->work_room));
    w->reals = bench_allocate(sizeof(double) * (size_t)w->reals_room);
    w->gaps = bench_allocate(sizeof(double) * (size_t)bench_ranks());
    w->indices = bench_allocate(sizeof(int) * (size_t)w->indices_room);
    w->failures = bench_allocate(sizeof(int) * (size_t)p->n);
    w->clusters = bench_allocate(sizeof(int) * 2 * (size_t)bench_ranks());
    return true;
}

static void tear_down(void *state)
{
    workspace *w = ((entrant *)state)->own;
    Cblacs_gridexit(w->context);
    void *all[] = {w->work, w->reals, w->gaps, w->indices, w->failures, w->clusters, w};
    for (size_t i = 0; i < sizeof all / sizeof *all; i++)
        free(all[i]);
}

static void solve_standard(const problem *p, workspace *w, int driver)
{
    const bool is_real = p->type == PLAIT_DOUBLE;
    const char *range = p->wanted < p->n ? "I" : "A";
    const double unused = 0, tolerance = 0, usual_clusters = -1;
    int info = 0, values = 0, vectors = 0;
    if (driver == DIVIDE_AND_CONQUER && is_real)
        pdsyevd_("V", "L", &p->n, AT(a), p->values, AT(z), ROOM(work), ROOM(indices), &info, 1, 1);
    else if (driver == DIVIDE_AND_CONQUER)
        pzheevd_("V", "L", &p->n, AT(a), p->values, AT(z), ROOM(work), ROOM(reals), ROOM(indices),
                 &info, 1, 1);
    else if (driver == MRRR && is_real)
        pdsyevr_("V", range, "L", &p->n, AT(a), &unused, &unused, &one, &p->wanted, &values,
                 &vectors, p->values, AT(z), ROOM(work), ROOM(indices), &info, 1, 1, 1);
    else if (driver == MRRR)
        pzheevr_("V", range, "L", &p->n, AT(a), &unused, &unused, &one, &p->wanted, &values,
                 &vectors, p->values, AT(z), ROOM(work), ROOM(reals), ROOM(indices), &info, 1, 1,
                 1);
    else if (is_real)
        pdsyevx_("V", range, "L", &p->n, AT(a), &unused, &unused, &one, &p->wanted, &tolerance,
                 &values, &vectors, p->values, &usual_clusters, AT(z), ROOM(work), ROOM(indices),
                 w->failures, w->clusters, w->gaps, &info, 1, 1, 1);
    else
        pzheevx_("V", range, "L", &p->n, AT(a), &unused, &unused, &one, &p->wanted, &tolerance,
                 &values, &vectors, p->values, &usual_clusters, AT(z), ROOM(work), ROOM(reals),
                 ROOM(indices), w->failures, w->clusters, w->gaps, &info, 1, 1, 1);
}

/* A failure shows in the check of the result. */
static void run(void *state)
{
    const entrant *e = state;
    const problem *p = e->problem;
    workspace *w = e->own;
    const int lengths[] = {w->work_room, w->reals_room, w->indices_room};
    double scale = 0;
    int info = 0;
    if (p->task == GENERALISED) {
        pdpotrf_("L", &p->n, AT(b), &info, 1);
        pdsyngst_(&one, "L", &p->n, AT(a), AT(b), &scale, ROOM(work), &info, 1);
    }
    if (p->task == SINGULAR)
        pdgesvd_("V", "V", &p->m, &p->n, AT(a), p->values, AT(z), AT(vh), ROOM(work), &info, 1, 1);
    else
        solve_standard(p, w, e->variant);
    if (p->task == GENERALISED)
        pdtrsm_("L", "L", "T", "N", &p->n, &p->wanted, &(double){1}, AT(b), AT(z));
    /* Some drivers write to the lengths that they are given. */
    w->work_room = lengths[0];
    w->reals_room = lengths[1];
    w->indices_room = lengths[2];
}

int add_scalapack(problem *p, bench_contestant *contestants, entrant *entrants)
{
    static const char *const names[][4] = {{"pdsyevd", "pdsyevr", "pdsyevx", "pdgesvd"},
                                           {"pzheevd", "pzheevr", "pzheevx", "pzgesvd"}};
    /* Inverse iteration is far behind on a whole spectrum. */
    const int first = p->task == SINGULAR ? SVD : DIVIDE_AND_CONQUER;
    const int last = p->task == SINGULAR ? SVD : p->wanted < p->n ? INVERSE_ITERATION : MRRR;
    for (int driver = first; driver <= last; driver++) {
        *entrants++ = (entrant){.problem = p, .variant = driver};
        *contestants++ = (bench_contestant){.name = names[p->type != PLAIT_DOUBLE][driver],
                                            .role = BENCH_PEER,
                                            .set_up = set_up,
                                            .run = run,
                                            .tear_down = tear_down};
    }
    return last - first + 1;
}
