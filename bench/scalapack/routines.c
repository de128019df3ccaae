/*
 * The stand-in's routines against the originals. The smallest cases show what the stand-in adds to
 * a call. With PLAIT_HAND_BACK=0, the others show where plait starts to win.
 */
#include "../harness/harness.h"
#include "scalapack/blacs.h"

#include <dlfcn.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

int numroc_(const int *length, const int *block, const int *part, const int *source,
            const int *parts);

enum { OPERANDS = 3, MOST_ARGUMENTS = 40, LARGEST_TINY = 16 };

/* A character for each argument. Capitals are options, and digits the matrices. n and k are sizes,
 * a is 1.0, o is 0.0, and i is 1. w is a workspace with its length, and j one of integers. p is
 * IPIV, v the values, r room for another result, c the context, and f INFO. */
typedef struct routine {
    const char *name, *arguments;
    int result; /* the matrix that is compared */
} routine;

static const routine routines[] = {
    {"pdgemr2d", "nk02c", 2},
    {"pdtrmr2d", "UNnk02c", 2},
    {"pdgeadd", "Nnka0a2", 2},
    {"pdtradd", "UNnka0a2", 2},
    {"pdtran", "nka0o2", 2},
    {"pdgemm", "NNnnka01a2", 2},
    {"pdgemm", "TNnkna01a2", 2},
    {"pdgemm", "NTnnka01a2", 2},
    {"pdsymm", "LUnka01a2", 2},
    {"pdsymm", "RLkna01a2", 2},
    {"pdsyrk", "LNnka0a2", 2},
    {"pdsyrk", "UTnka0a2", 2},
    {"pdsyr2k", "LNnka01a2", 2},
    {"pdtrmm", "LUNNnka01", 1},
    {"pdtrmm", "RLTNkna01", 1},
    {"pdtrsm", "LUNNnka01", 1},
    {"pdtrsm", "LLTNnka01", 1},
    {"pdtrsm", "RUNNkna01", 1},
    {"pdpotrf", "Un0f", 0},
    {"pdpotrf", "Ln0f", 0},
    {"pdpotrs", "Unk01f", 1},
    {"pdpotri", "Un0f", 0},
    {"pdtrtri", "UNn0f", 0},
    {"pdgetrf", "nk0pf", 0},
    {"pdgetrs", "Nnk0p1f", 1},
    {"pdgetri", "n0pwjf", 0},
    {"pdgels", "Nnki01wf", 1},
    {"pdsygst", "iUn20rf", 2},
    {"pdsygst", "iLn20rf", 2},
    {"pdsyevd", "VUn0v2wjf", 2},
    {"pdsyevr", "VIUn0ooikrrv2wjf", 2},
    {"pdsyevx", "VILn0ooikorrvo2wjrrrf", 2},
    {"pdsyevx", "NAUn0ooinorrvo2wjrrrf", 2},
    {"pdgesvd", "VVnk0v12wf", 1},
};

typedef struct problem {
    const routine *routine;
    int n, k, rows, cols, descriptor[9];
    int my_row, my_col, grid_rows, grid_cols;
    double *inputs[OPERANDS], *matrices[OPERANDS], *expected, *values, *expected_values;
    double *work;
    int *iwork, *pivots, *room, lwork, liwork, info;
    void *arguments[MOST_ARGUMENTS];
} problem;

typedef struct contestant {
    problem *problem;
    void *function;
} contestant;

static size_t entries_of(const problem *p)
{
    return (size_t)p->rows * (size_t)p->cols;
}

static int global_index(const problem *p, int local, int part, int parts)
{
    const int block = p->descriptor[4];
    return (local / block * parts + part) * block + local % block;
}

/* The first matrix is positive definite, with eigenvalues near 1, 2, 3 and so on. */
static void fill_inputs(const problem *p)
{
    for (int which = 0; which < OPERANDS; which++)
        for (size_t at = 0; at < entries_of(p); at++) {
            const int i = global_index(p, (int)(at % (size_t)p->rows), p->my_row, p->grid_rows);
            const int j = global_index(p, (int)(at / (size_t)p->rows), p->my_col, p->grid_cols);
            uint64_t state = (uint64_t)(i + 1) * (uint64_t)(j + 1) * OPERANDS + (uint64_t)which;
            const double noise = (double)(bench_random(&state) % 2001) / 1000 - 1;
            p->inputs[which][at] = which > 0 ? noise : i == j ? i + 1 : noise / sqrt(p->n) / 4;
        }
    for (int i = 0; i < p->rows; i++)
        p->pivots[i] = global_index(p, i, p->my_row, p->grid_rows) + 1;
}

static void reset(void *state)
{
    const problem *p = ((const contestant *)state)->problem;
    for (int which = 0; which < OPERANDS; which++)
        memcpy(p->matrices[which], p->inputs[which], entries_of(p) * sizeof(double));
}

static void **add_arguments(problem *p, const char *letter, void **next)
{
    static int first = 1;
    static double one = 1, zero = 0;
    void *const singles[] = {
        &p->n, &p->k, &one, &zero, &first, p->pivots, p->values, &p->descriptor[1], &p->info};
    static const char names[] = "nkaoipvcf";
    const char *single = strchr(names, *letter);
    if (single) {
        *next++ = singles[single - names];
    } else if (*letter == 'w' || *letter == 'j') {
        *next++ = *letter == 'w' ? (void *)p->work : (void *)p->iwork;
        *next++ = *letter == 'w' ? &p->lwork : &p->liwork;
    } else if (*letter == 'r') {
        *next++ = p->room + 2 * (letter - p->routine->arguments) * (p->n + bench_ranks());
    } else if (*letter <= '9') {
        *next++ = p->matrices[*letter - '0'];
        *next++ = &first;
        *next++ = &first;
        *next++ = p->descriptor;
    } else {
        *next++ = (void *)letter;
    }
    return next;
}

static void list_arguments(problem *p)
{
    void **next = p->arguments;
    for (const char *letter = p->routine->arguments; *letter; letter++)
        next = add_arguments(p, letter, next);
    while (next < p->arguments + MOST_ARGUMENTS)
        *next++ = (void *)1; /* the lengths of the options */
}

#define WORDS void *, void *, void *, void *, void *
#define FIVE(a) (a)[0], (a)[1], (a)[2], (a)[3], (a)[4]

static void run(void *state)
{
    const contestant *c = state;
    void *const *list = c->problem->arguments;
    void (*function)(WORDS, WORDS, WORDS, WORDS, WORDS, WORDS, WORDS, WORDS) = NULL;
    memcpy(&function, &c->function, sizeof function);
    function(FIVE(list), FIVE(list + 5), FIVE(list + 10), FIVE(list + 15), FIVE(list + 20),
             FIVE(list + 25), FIVE(list + 30), FIVE(list + 35));
}

static void reset_and_run(void *state)
{
    reset(state);
    run(state);
}

static bool is_close(const double *got, const double *want, size_t count, bool any_sign)
{
    bool close = true;
    for (size_t i = 0; i < count; i++)
        close &= fabs(any_sign ? fabs(got[i]) - fabs(want[i]) : got[i] - want[i]) <=
                 1e-8 * (1 + fabs(want[i]));
    return close;
}

static size_t value_count(const problem *p)
{
    return (size_t)(strchr(p->routine->arguments, 'k') ? p->k : p->n);
}

static bool check(void *state)
{
    const problem *p = ((const contestant *)state)->problem;
    const bool spectral = strchr(p->routine->arguments, 'v');
    return p->info == 0 &&
           is_close(p->matrices[p->routine->result], p->expected, entries_of(p), spectral) &&
           is_close(p->values, p->expected_values, value_count(p), false);
}

static void *allocate_numbers(size_t count)
{
    return bench_allocate((count + 1) * sizeof(double));
}

static problem make_problem(const routine *r, int context, int block, int n, int k)
{
    problem p = {.routine = r, .n = n, .k = k};
    Cblacs_gridinfo(context, &p.grid_rows, &p.grid_cols, &p.my_row, &p.my_col);
    p.rows = numroc_(&n, &block, &p.my_row, &(int){0}, &p.grid_rows);
    p.cols = numroc_(&n, &block, &p.my_col, &(int){0}, &p.grid_cols);
    memcpy(p.descriptor, (int[]){1, context, n, n, block, block, 0, 0, p.rows > 0 ? p.rows : 1},
           sizeof p.descriptor);
    for (int which = 0; which < OPERANDS; which++) {
        p.inputs[which] = allocate_numbers(entries_of(&p));
        p.matrices[which] = allocate_numbers(entries_of(&p));
    }
    p.lwork = 4 * (n + 4 * block + 64) * (n + 4 * block + 64);
    p.liwork = 20 * (n + block + bench_ranks());
    p.expected = allocate_numbers(entries_of(&p));
    p.values = allocate_numbers((size_t)n);
    p.expected_values = allocate_numbers((size_t)n);
    p.work = allocate_numbers((size_t)p.lwork);
    p.iwork = allocate_numbers((size_t)p.liwork);
    p.pivots = allocate_numbers((size_t)n + (size_t)block);
    p.room = allocate_numbers((size_t)MOST_ARGUMENTS * (size_t)(n + bench_ranks()));
    fill_inputs(&p);
    return p;
}

static void free_problem(const problem *p)
{
    for (int which = 0; which < OPERANDS; which++)
        free(p->inputs[which]), free(p->matrices[which]);
    free(p->expected), free(p->values), free(p->expected_values);
    free(p->work), free(p->iwork), free(p->pivots), free(p->room);
}

static void race(void *stand_in, const routine *r, int context, int block, int n, int k)
{
    char name[64];
    char symbol[16];
    const bool tiny = n <= LARGEST_TINY;
    const int options = (int)strspn(r->arguments + (*r->arguments == 'i'), "AILNRTUV");
    snprintf(name, sizeof name, "%s %.*s %d x %d", r->name, options,
             r->arguments + (*r->arguments == 'i'), n, k);
    snprintf(symbol, sizeof symbol, "%s_", r->name);
    const bench_case which = {tiny ? "stand-in-tiny" : "stand-in", name, 0};
    if (!bench_wanted(which) || (k != n && !strchr(r->arguments, 'k')))
        return;

    problem p = make_problem(r, context, tiny ? 2 : block, n, k);
    list_arguments(&p);
    contestant ours = {&p, dlsym(stand_in, symbol)};
    contestant theirs = {&p, dlsym(RTLD_DEFAULT, symbol)};
    reset(&theirs);
    run(&theirs);
    memcpy(p.expected, p.matrices[r->result], entries_of(&p) * sizeof(double));
    memcpy(p.expected_values, p.values, (size_t)n * sizeof(double));
    /* Tiny calls are timed many in a row, so those that spoil their input restore it themselves. */
    void (*timed)(void *) =
        tiny && (r->result != 2 || strchr(r->arguments, 'f')) ? reset_and_run : run;
    bench_contestant both[] = {
        {"stand-in", BENCH_PLAIT, !tiny, &ours, .reset = reset, .run = timed, .check = check},
        {"ScaLAPACK", BENCH_PEER, !tiny, &theirs, .reset = reset, .run = timed, .check = check}};
    bench_race(which, both, 2);
    free_problem(&p);
}

int main(int argc, char **argv)
{
    double size = 0, thin = 0, block = 32, grid_rows = 1;
    const bench_option options[] = {
        {"size", "the order of the matrices; 0 for several from 0 to 800", &size},
        {"thin", "the other size of products, solutions and ranges; 0 for the same", &thin},
        {"block", "the blocks' size", &block},
        {"grid-rows", "the rows of the BLACS grid", &grid_rows}};
    bench_begin(argc, argv, options, (int)(sizeof options / sizeof *options));
    /* Loaded privately, so that the originals' calls to each other stay theirs. */
    void *stand_in = dlopen(STAND_IN_PATH, RTLD_NOW | RTLD_LOCAL);
    if (!stand_in)
        bench_must(plait_fail(PLAIT_ERR_ARGUMENT, "%s", dlerror()));

    int context = 0;
    Cblacs_get(-1, BLACS_DEFAULT_SYSTEM, &context);
    Cblacs_gridinit(&context, "Row", (int)grid_rows, bench_ranks() / (int)grid_rows);
    const int sizes[] = {size > 0 ? (int)size : 0, 1, 4, 16, 30, 300, 800};
    for (size_t i = 0; i < (size > 0 ? 1 : sizeof sizes / sizeof *sizes); i++)
        for (size_t r = 0; r < sizeof routines / sizeof *routines; r++)
            race(stand_in, &routines[r], context, (int)block, sizes[i],
                 thin > 0 && thin < sizes[i] ? (int)thin : sizes[i]);
    Cblacs_gridexit(context);
    return bench_end();
}
