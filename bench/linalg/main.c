/* Linear algebra beside ScaLAPACK, on the same layout and the same BLAS, and beside as many flops
 * of local dgemm. */
#include "problem.h"

#include <cblas.h>
#include <stdio.h>
#include <stdlib.h>

#define COUNT(array) ((int)(sizeof(array) / sizeof((array)[0])))

static const routine routines[] = {
    {"gemm", GEMM, NOTHING, false, CHANGES_C, 2, 0, 0},
    {"cholesky", CHOLESKY, NOTHING, true, CHANGES_A, 0, 0, 1.0 / 3},
    {"lu", LU, NOTHING, false, CHANGES_A, 0, 1, -1.0 / 3},
    {"qr", QR, NOTHING, false, CHANGES_A, 0, 2, -2.0 / 3},
    {"gemv", GEMV, NOTHING, false, CHANGES_C, 2, 0, 0},
    {"symv", SYMV, NOTHING, true, CHANGES_C, 2, 0, 0},
    {"ger", GER, NOTHING, false, CHANGES_A, 2, 0, 0},
    {"trsv", TRSV, NOTHING, true, CHANGES_B, 1, 0, 0},
    {"symm", SYMM, NOTHING, true, CHANGES_C, 2, 0, 0},
    {"syrk", SYRK, NOTHING, false, CHANGES_C, 1, 0, 0},
    {"trmm", TRMM, NOTHING, true, CHANGES_B, 1, 0, 0},
    {"trsm", TRSM, NOTHING, true, CHANGES_B, 1, 0, 0},
    {"cholesky-solve", CHOLESKY_SOLVE, CHOLESKY, true, CHANGES_B, 2, 0, 0},
    {"lu-solve", LU_SOLVE, LU, false, CHANGES_B, 2, 0, 0},
    {"least-squares", LEAST_SQUARES, NOTHING, false, CHANGES_A | CHANGES_C, 4, 2, -2.0 / 3},
    {"cholesky-invert", CHOLESKY_INVERT, CHOLESKY, true, CHANGES_A, 0, 0, 2.0 / 3},
    {"lu-invert", LU_INVERT, LU, false, CHANGES_A, 0, 0, 4.0 / 3},
    {"norm", NORM, NOTHING, false, 0, 2, 0, 0},
    {"dot", DOT, NOTHING, false, 0, 2, 0, 0},
    {"nrm2", VECTOR_NORM, NOTHING, false, 0, 2, 0, 0},
    {"qr-apply", QR_APPLY, QR, false, CHANGES_C, 2, 0, 0},
    {"tridiagonalise", TRIDIAGONALISE, NOTHING, true, CHANGES_A, 0, 0, 4.0 / 3},
};

static void perform(workings *w, task which)
{
    (w->peer ? run_peer : run_plait)(w, which);
}

static bool set_up(void *state)
{
    workings *w = state;
    w->a = duplicate(w->given->a);
    w->b = duplicate(w->given->b);
    w->c = duplicate(w->given->c);
    w->pivots = bench_allocate(sizeof *w->pivots * (size_t)w->given->k);
    w->tau = bench_allocate(sizeof *w->tau * (size_t)w->given->k);
    w->off_diagonal = bench_allocate(sizeof *w->off_diagonal * (size_t)w->given->k);
    if (!(w->routine->changes & CHANGES_A))
        perform(w, w->routine->preparation);
    return true;
}

static bool set_up_peer(void *state)
{
    workings *w = state;
    w->peer = peer_open(w->given);
    return w->peer && set_up(w);
}

static void reset(void *state)
{
    workings *w = state;
    if (w->routine->changes & CHANGES_A) {
        restore(w->given->a, w->a);
        perform(w, w->routine->preparation);
    }
    if (w->routine->changes & CHANGES_B)
        restore(w->given->b, w->b);
    if (w->routine->changes & CHANGES_C)
        restore(w->given->c, w->c);
}

static void run(void *state)
{
    workings *w = state;
    const int64_t before = messages_sent;
    perform(w, w->routine->task);
    w->messages = messages_sent - before;
}

static bool check(void *state)
{
    workings *w = state;
    if (w->peer)
        peer_hand_over(w);
    return is_right(w);
}

static void tear_down(void *state)
{
    workings *w = state;
    if (w->peer)
        peer_close(w->peer);
    free(w->a.data);
    free(w->b.data);
    free(w->c.data);
    free(w->pivots);
    free(w->tau);
    free(w->off_diagonal);
}

/* One product on each rank, of matrices of ones. */
typedef struct local_product {
    int m, n, k;
    double *a, *b, *c;
} local_product;

static double *ones(int rows, int cols)
{
    const size_t count = (size_t)rows * (size_t)cols;
    double *entries = bench_allocate(sizeof(double) * count);
    for (size_t i = 0; i < count; i++)
        entries[i] = 1;
    return entries;
}

static bool set_up_dgemm(void *state)
{
    local_product *p = state;
    p->a = ones(p->m, p->k);
    p->b = ones(p->k, p->n);
    p->c = ones(p->m, p->n);
    return true;
}

static void run_dgemm(void *state)
{
    const local_product *p = state;
    cblas_dgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, p->m, p->n, p->k, 1, p->a, p->m, p->b,
                p->k, 0, p->c, p->m);
}

static bool check_dgemm(void *state)
{
    const local_product *p = state;
    return p->c[0] == p->k && p->c[(size_t)p->m * (size_t)p->n - 1] == p->k;
}

static void tear_down_dgemm(void *state)
{
    local_product *p = state;
    free(p->a);
    free(p->b);
    free(p->c);
}

typedef struct entry {
    const char *table;
    task task;
    int m, n, k, block;
    bool upright; /* the mesh is turned to have at least as many rows as columns */
    bool beside_dgemm;
} entry;

static plait_tuning tuning;
static const char look_ahead_table[] = "linalg-look-ahead";

static void race(plait_mesh *const meshes[2], entry e)
{
    const routine *r = &routines[e.task];
    plait_mesh *mesh = meshes[e.upright];
    char name[100];
    snprintf(name, sizeof name, "%s %dx%dx%d %dx%d block %d", r->name, e.m, e.n, e.k,
             plait_mesh_rows(mesh), plait_mesh_cols(mesh), e.block);
    const double m = e.m, k = e.k;
    const double flops = (r->per_mnk * m * e.n + r->per_mkk * m * k + r->per_kkk * k * k) * k;
    const bench_case which = {e.table, name, flops};
    if (!bench_wanted(which))
        return;

    problem given = problem_open(mesh, e.block, e.m, e.n, e.k, r->definite);
    workings ours = {.routine = r, .given = &given, .tuning = tuning}, theirs = ours;
    local_product limit = {.m = e.m, .n = e.m / bench_ranks(), .k = (int)(flops / 2 / m / m)};
    /* A rank-one update can be repeated on its own result, as the other small calls are. */
    const bool consumes = r->changes & (CHANGES_A | CHANGES_B) && e.task != GER;
    bench_contestant contestants[] = {
        {"plait", BENCH_PLAIT, consumes, &ours, set_up, reset, run, check, tear_down, 0},
        {"ScaLAPACK", BENCH_PEER, consumes, &theirs, set_up_peer, reset, run, check, tear_down, 0},
        {"dgemm", BENCH_LIMIT, false, &limit, set_up_dgemm, NULL, run_dgemm, check_dgemm,
         tear_down_dgemm, 0},
    };
    if (e.table == look_ahead_table) {
        ours.tuning.look_ahead = PLAIT_ALWAYS;
        theirs.tuning.look_ahead = PLAIT_NEVER;
        contestants[1].name = "no look-ahead";
        contestants[1].set_up = set_up;
    }
    bench_race(which, contestants, e.beside_dgemm ? 3 : 2);
    if (contestants[0].seconds > 0 && contestants[2].seconds > 0)
        bench_note(which, "plait", "percent of dgemm",
                   100 * contestants[2].seconds / contestants[0].seconds);
    for (int i = 0; i < 2 && bench_between_hosts(); i++)
        if (contestants[i].seconds > 0)
            bench_note(which, contestants[i].name, "messages",
                       (double)(i ? theirs : ours).messages);
    problem_close(&given);
}

static void race_headliners(plait_mesh *const meshes[2], int only_order, int only_block)
{
    const int orders[] = {500, 1000, 2000, 4000}, blocks[] = {8, 32, 128};
    for (task t = GEMM; t <= QR; t++) {
        for (int i = 0; i < (only_order ? 1 : COUNT(orders)); i++) {
            const int n = only_order ? only_order : orders[i];
            for (int j = 0; j < 2 * (only_block ? 1 : COUNT(blocks)); j++)
                race(meshes, (entry){"linalg", t, n, t == GEMM ? n : 1, n,
                                     only_block ? only_block : blocks[j / 2], j % 2, n >= 4000});
        }
    }
}

/* Within one machine there is nothing to gain. */
static void race_look_ahead(plait_mesh *const meshes[2], int n, int block)
{
    for (task t = GEMM; t <= QR && plait_mesh_machine_ranks(meshes[0]) < bench_ranks(); t++) {
        for (int upright = 0; upright < 2; upright++)
            race(meshes,
                 (entry){look_ahead_table, t, n, t == GEMM ? n : 1, n, block, upright, false});
    }
}

static void race_others(plait_mesh *const meshes[2], int n, int block, bool upright)
{
    const struct {
        task task;
        int m, n, k;
    } cases[] = {
        {GEMV, n, 1, n},
        {SYMV, n, 1, n},
        {GER, n, 1, n},
        {TRSV, n, 1, n},
        {SYMM, n, n, n},
        {SYRK, n, n, n},
        {TRMM, n, n, n},
        {TRSM, n, n, n},
        {CHOLESKY_SOLVE, n, 1, n},
        {LU_SOLVE, n, 1, n},
        {CHOLESKY_SOLVE, n, n, n},
        {LU_SOLVE, n, 50, n},
        {LU_SOLVE, n, n, n},
        {CHOLESKY_INVERT, n, 1, n},
        {LU_INVERT, n, 1, n},
        {NORM, n, 1, n},
        {LEAST_SQUARES, 2 * n, 4, n / 2},
        {QR, 20 * n, 1, 100},
        {GEMM, 20 * n, 100, 100},
        {DOT, 100 * n, 1, 1},
        {SYMM, n, n / 4, n},
        {TRSM, n, n / 4, n},
    };
    for (int i = 0; i < COUNT(cases); i++)
        race(meshes, (entry){"linalg-more", cases[i].task, cases[i].m, cases[i].n, cases[i].k,
                             block, upright, false});
}

/* Calls whose time goes into messages and bookkeeping. */
static void race_short_calls(plait_mesh *const meshes[2], int only_order, int block, bool upright)
{
    const int n = only_order ? only_order : 400, large = only_order ? only_order : 1500;
    const entry entries[] = {
        {"linalg-small", DOT, n, 1, 1, block, upright, false},
        {"linalg-small", VECTOR_NORM, n, 1, 1, block, upright, false},
        {"linalg-small", GEMV, n, 1, n, block, upright, false},
        {"linalg-small", SYMV, n, 1, n, block, upright, false},
        {"linalg-small", GER, n, 1, n, block, upright, false},
        {"linalg-unblocked", QR_APPLY, n, 1, n, block, upright, false},
        {"linalg-unblocked", TRIDIAGONALISE, n, n, n, block, upright, false},
        {"linalg-unblocked", QR_APPLY, large, 1, large, block, upright, false},
    };
    /* On a mesh of one row a vector lies on one rank, and the PBLAS tells the others nothing about
     * it. plait gives them the result, so the two would not be doing the same job. */
    const int first = plait_mesh_rows(meshes[upright]) > 1 ? 0 : 2;
    for (int i = first; i < COUNT(entries) - (large == n); i++)
        race(meshes, entries[i]);
}

int main(int argc, char **argv)
{
    double order = 0, block = 0, width = 0, look_ahead = 0, share_panels = 0;
    const bench_option options[] = {
        {"order", "n, instead of the usual ones", &order},
        {"block", "the layout's block, instead of the usual ones", &block},
        {"width", "plait's panel width", &width},
        {"look-ahead", "1 for always, 2 for never", &look_ahead},
        {"share-panels", "1 for always, 2 for never", &share_panels},
    };
    bench_begin(argc, argv, options, COUNT(options));
    const plait_choice choices[] = {PLAIT_AUTOMATIC, PLAIT_ALWAYS, PLAIT_NEVER};
    tuning = (plait_tuning){
        .width = (int)width,
        .look_ahead = choices[(look_ahead >= 1) + (look_ahead >= 2)],
        .share_panels = choices[(share_panels >= 1) + (share_panels >= 2)],
    };

    plait_mesh *meshes[2];
    bench_must(plait_mesh_create(MPI_COMM_WORLD, 0, 0, PLAIT_COL_MAJOR, &meshes[0]));
    bench_must(plait_mesh_create(MPI_COMM_WORLD, plait_mesh_cols(meshes[0]), 0, PLAIT_COL_MAJOR,
                                 &meshes[1]));
    race_headliners(meshes, (int)order, (int)block);
    const int usual_block = block > 0 ? (int)block : 64;
    race_look_ahead(meshes, order > 0 ? (int)order : 2000, usual_block);
    for (int upright = 0; upright < 2; upright++) {
        race(meshes, (entry){"linalg-more", GEMM, 512, 512, 100000, usual_block, upright, true});
        race_short_calls(meshes, (int)order, usual_block, upright);
        race_others(meshes, order > 0 ? (int)order : 500, usual_block, upright);
        if (order == 0)
            race_others(meshes, 2000, usual_block, upright);
    }
    plait_mesh_free(meshes[0]);
    plait_mesh_free(meshes[1]);
    return bench_end();
}
