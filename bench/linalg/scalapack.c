/* The same tasks in ScaLAPACK, on the same layout. */
#include "problem.h"
#include "scalapack/blacs.h"

#include <stdlib.h>

/* Fortran passes a distributed matrix as four arguments, and a string's length at the end. */
#define MATRIX double *, const int *, const int *, const int *
#define VECTOR MATRIX, const int *
#define AT(x) w->x.data, &one, &one, p->x
typedef const char *flag;
typedef const int *count;
typedef const double *factor;

void pdgemm_(flag, flag, count, count, count, factor, MATRIX, MATRIX, factor, MATRIX);
void pdgemv_(flag, count, count, factor, MATRIX, VECTOR, factor, VECTOR);
void pdsymv_(flag, count, factor, MATRIX, VECTOR, factor, VECTOR);
void pdger_(count, count, factor, VECTOR, VECTOR, MATRIX);
void pdtrsv_(flag, flag, flag, count, MATRIX, VECTOR);
void pdsymm_(flag, flag, count, count, factor, MATRIX, MATRIX, factor, MATRIX);
void pdsyrk_(flag, flag, count, count, factor, MATRIX, factor, MATRIX);
void pdtrmm_(flag, flag, flag, flag, count, count, factor, MATRIX, MATRIX);
void pdtrsm_(flag, flag, flag, flag, count, count, factor, MATRIX, MATRIX);
void pddot_(count, double *, VECTOR, VECTOR);
void pdnrm2_(count, double *, VECTOR);
void pdscal_(count, factor, VECTOR);
void pdaxpy_(count, factor, VECTOR, VECTOR);
void pdsyr2_(flag, count, factor, VECTOR, VECTOR, MATRIX);
void pdelget_(flag, flag, double *, MATRIX, size_t, size_t);
void pdorm2r_(flag, flag, count, count, count, MATRIX, double *, MATRIX, double *, count, int *,
              size_t, size_t);
void pdpotrf_(flag, count, MATRIX, int *, size_t);
void pdpotrs_(flag, count, count, MATRIX, MATRIX, int *, size_t);
void pdpotri_(flag, count, MATRIX, int *, size_t);
void pdgetrf_(count, count, MATRIX, int *, int *);
void pdgetrs_(flag, count, count, MATRIX, int *, MATRIX, int *, size_t);
void pdgetri_(count, MATRIX, int *, double *, count, int *, count, int *);
void pdgeqrf_(count, count, MATRIX, double *, double *, count, int *);
void pdgels_(flag, count, count, count, MATRIX, MATRIX, double *, count, int *, size_t);
double pdlange_(flag, count, count, MATRIX, double *, size_t);

typedef struct peer {
    int context, a[9], b[9], c[9];
    int room; /* in each of the lists */
    int *pivots, *indices;
    double *tau, *work;
} peer;

static void describe(int *descriptor, int context, int block, plait_array a)
{
    const int fields[] = {1, context, (int)a.dist.rows, (int)a.dist.cols, block, block,
                          0, 0,       (int)a.col_stride};
    for (int i = 0; i < 9; i++)
        descriptor[i] = fields[i];
}

peer *peer_open(const problem *given)
{
    peer *p = bench_allocate(sizeof *p);
    Cblacs_get(0, BLACS_DEFAULT_SYSTEM, &p->context);
    Cblacs_gridinit(&p->context, "Col", plait_mesh_rows(given->mesh), plait_mesh_cols(given->mesh));
    describe(p->a, p->context, given->block, given->a);
    describe(p->b, p->context, given->block, given->b);
    describe(p->c, p->context, given->block, given->c);
    p->room =
        given->k == 1 ? 1 : 2 * (given->m + given->n + given->k + given->block) * given->block;
    p->pivots = bench_allocate(sizeof(int) * (size_t)p->room);
    p->indices = bench_allocate(sizeof(int) * (size_t)p->room);
    p->tau = bench_allocate(sizeof(double) * (size_t)p->room);
    p->work = bench_allocate(sizeof(double) * (size_t)p->room);
    return p;
}

void peer_close(peer *p)
{
    Cblacs_gridexit(p->context);
    free(p->pivots);
    free(p->indices);
    free(p->tau);
    free(p->work);
    free(p);
}

/* Fortran counts from 1. A scalar reaches only the mesh column of its vector, where it is needed.
 */
#define BELOW(x) w->x.data, &(int){j + 2}, &(int){j + 1}, w->peer->x
#define COLUMN(x)                                                                                  \
    BELOW(x), &(int)                                                                               \
    {                                                                                              \
        1                                                                                          \
    }
#define TRAILING w->a.data, &(int){j + 2}, &(int){j + 2}, w->peer->a
#define LENGTH (&(int){w->given->m - j - 1})

static double measure_v(workings *w, int j, double *head)
{
    double norm = 1;
    pdnrm2_(LENGTH, &norm, COLUMN(a));
    pdelget_("C", " ", head, BELOW(a), 1, 1);
    return norm;
}

static void scale_v(workings *w, int j, double scale)
{
    pdscal_(LENGTH, &scale, COLUMN(a));
}

static void make_w(workings *w, int j)
{
    double dot = 0;
    pdsymv_("L", LENGTH, &(double){1}, TRAILING, COLUMN(a), &(double){0}, COLUMN(c));
    pddot_(LENGTH, &dot, COLUMN(a), COLUMN(c));
    pdaxpy_(LENGTH, &(double){-dot}, COLUMN(a), COLUMN(c));
}

static void update(workings *w, int j)
{
    pdsyr2_("L", LENGTH, &(double){-2}, COLUMN(a), COLUMN(c), TRAILING);
}

void run_peer(workings *w, task which)
{
    peer *p = w->peer;
    const int one = 1, *m = &w->given->m, *n = &w->given->n, *k = &w->given->k;
    const double unity = 1, zero = 0;
    int info = 0; /* the check finds what went wrong */
    switch (which) {
    case GEMM:
        pdgemm_("N", "N", m, n, k, &unity, AT(a), AT(b), &zero, AT(c));
        break;
    case CHOLESKY:
        pdpotrf_("L", m, AT(a), &info, 1);
        break;
    case LU:
        pdgetrf_(m, k, AT(a), p->pivots, &info);
        break;
    case QR:
        pdgeqrf_(m, k, AT(a), p->tau, p->work, &p->room, &info);
        break;
    case GEMV:
        pdgemv_("N", m, k, &unity, AT(a), AT(b), &one, &zero, AT(c), &one);
        break;
    case SYMV:
        pdsymv_("L", m, &unity, AT(a), AT(b), &one, &zero, AT(c), &one);
        break;
    case GER:
        pdger_(m, k, &unity, AT(c), &one, AT(b), &one, AT(a));
        break;
    case TRSV:
        pdtrsv_("L", "N", "N", m, AT(a), AT(b), &one);
        break;
    case SYMM:
        pdsymm_("L", "L", m, n, &unity, AT(a), AT(b), &zero, AT(c));
        break;
    case SYRK:
        pdsyrk_("L", "N", m, k, &unity, AT(a), &zero, AT(c));
        break;
    case TRMM:
        pdtrmm_("L", "L", "N", "N", m, n, &unity, AT(a), AT(b));
        break;
    case TRSM:
        pdtrsm_("L", "L", "N", "N", m, n, &unity, AT(a), AT(b));
        break;
    case CHOLESKY_SOLVE:
        pdpotrs_("L", m, n, AT(a), AT(b), &info, 1);
        break;
    case LU_SOLVE:
        pdgetrs_("N", m, n, AT(a), p->pivots, AT(b), &info, 1);
        break;
    case LEAST_SQUARES:
        pdgels_("N", m, k, n, AT(a), AT(c), p->work, &p->room, &info, 1);
        break;
    case CHOLESKY_INVERT:
        pdpotri_("L", m, AT(a), &info, 1);
        break;
    case LU_INVERT:
        pdgetri_(m, AT(a), p->pivots, p->work, &p->room, p->indices, &p->room, &info);
        break;
    case NORM:
        w->value = pdlange_("F", m, k, AT(a), p->work, 1);
        break;
    case VECTOR_NORM:
        pdnrm2_(m, &w->value, AT(a), &one);
        break;
    case QR_APPLY:
        pdorm2r_("L", "T", m, n, k, AT(a), p->tau, AT(c), p->work, &p->room, &info, 1, 1);
        break;
    case TRIDIAGONALISE:
        tridiagonalise(w, &(level_2_steps){measure_v, scale_v, make_w, update});
        break;
    case DOT:
        pddot_(m, &w->value, AT(a), &one, AT(c), &one);
        break;
    default:
        break;
    }
}

void peer_hand_over(workings *w)
{
    const task which = w->routine->task;
    if (which == LEAST_SQUARES)
        bench_must(plait_copy(plait_rows(w->c, 0, w->given->k), w->b));
    if (which == DOT || which == VECTOR_NORM) /* only the vectors' mesh column has it */
        MPI_Bcast(&w->value, 1, MPI_DOUBLE, 0, MPI_COMM_WORLD);
    for (int j = 0; which == TRIDIAGONALISE && j < w->given->m; j++)
        MPI_Bcast(&w->off_diagonal[j], 1, MPI_DOUBLE,
                  plait_mesh_rank_at(w->given->mesh, 0, plait_locate(w->a.dist, 0, j).owner.col),
                  MPI_COMM_WORLD);
    if (which != LU)
        return;
    for (int i = 0; i < w->given->m; i++) {
        const int64_t row = plait_local_row(w->a.dist, i);
        w->pivots[i] = row < 0 ? 0 : w->peer->pivots[row] - 1;
    }
    MPI_Allreduce(MPI_IN_PLACE, w->pivots, w->given->m, MPI_INT64_T, MPI_MAX, MPI_COMM_WORLD);
}
