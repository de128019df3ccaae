/* Eigenproblems and the SVD with vectors, beside ScaLAPACK's drivers and ELPA, on the same layout
 * and the same BLAS. */
#include "problem.h"

#include <stdio.h>

#define COUNT(array) ((int)(sizeof(array) / sizeof((array)[0])))

static void run_plait(void *state)
{
    const problem *p = ((entrant *)state)->problem;
    const plait_spectrum range = plait_spectrum_by_index(0, p->wanted);
    if (p->task == STANDARD)
        bench_must(plait_eigenvectors(p->a, range, p->values, p->z, NULL));
    else if (p->task == GENERALISED)
        bench_must(plait_generalised_eigenvectors(PLAIT_AZ_BZ, p->a, p->b, range, p->values, p->z,
                                                  NULL, NULL));
    else
        bench_must(plait_svd(p->a, p->values, p->z, p->vh));
}

static void race(const char *kind, problem p)
{
    char name[100];
    snprintf(name, sizeof name, "%s %dx%d on %dx%d block %d", kind, p.m, p.n,
             plait_mesh_rows(p.mesh), plait_mesh_cols(p.mesh), p.block);
    const bench_case which = {p.wanted < p.n ? "spectral-tenth" : "spectral", name,
                              (double)p.m * p.n * (double)plait_type_size(p.type)};
    if (!bench_wanted(which))
        return;
    problem_open(&p);
    entrant entrants[BENCH_MOST_CONTESTANTS] = {{.problem = &p}};
    bench_contestant contestants[BENCH_MOST_CONTESTANTS] = {
        {.name = "plait", .role = BENCH_PLAIT, .run = run_plait}};
    int count = 1;
#ifdef WITH_SCALAPACK
    count += add_scalapack(&p, contestants + count, entrants + count);
#endif
#ifdef WITH_ELPA
    count += add_elpa(&p, contestants + count, entrants + count);
#endif
    for (int i = 0; i < count; i++) {
        contestants[i].consumes_input = true;
        contestants[i].state = &entrants[i];
        contestants[i].reset = restore_input;
        contestants[i].check = is_solved;
    }
    bench_race(which, contestants, count);
    problem_close(&p);
}

/* The slower kinds stop at smaller orders, unless one is asked for. */
static void race_order(plait_mesh *mesh, int n, int block, bool every_kind)
{
    const plait_type real = PLAIT_DOUBLE, complex_type = PLAIT_COMPLEX_DOUBLE;
    const struct {
        const char *name;
        task task;
        plait_type type;
        int m, wanted, largest;
    } kinds[] = {
        {"symmetric", STANDARD, real, n, n, 4000},
        {"symmetric", STANDARD, real, n, (n + 9) / 10, 4000},
        {"hermitian", STANDARD, complex_type, n, n, 2000},
        {"hermitian", STANDARD, complex_type, n, (n + 9) / 10, 2000},
        {"generalised", GENERALISED, real, n, n, 2000},
        {"svd", SINGULAR, real, n, n, 1000},
        {"tall-svd", SINGULAR, real, 8 * n, n, 500},
    };
    for (int i = 0; i < COUNT(kinds); i++) {
        if (every_kind || n <= kinds[i].largest)
            race(kinds[i].name, (problem){.task = kinds[i].task,
                                          .type = kinds[i].type,
                                          .m = kinds[i].m,
                                          .n = n,
                                          .block = block,
                                          .wanted = kinds[i].wanted,
                                          .mesh = mesh});
    }
}

int main(int argc, char **argv)
{
    double order = 0, block = 32, mesh_rows = 0;
    const bench_option options[] = {
        {"order", "n, instead of the usual ones", &order},
        {"block", "the layout's block", &block},
        {"mesh-rows", "the rows of the mesh; 0 for the squarest", &mesh_rows},
    };
    bench_begin(argc, argv, options, COUNT(options));
    plait_mesh *mesh;
    bench_must(plait_mesh_create(MPI_COMM_WORLD, (int)mesh_rows, 0, PLAIT_COL_MAJOR, &mesh));
    if (order > 0)
        race_order(mesh, (int)order, (int)block, true);
    for (int n = 500; n <= 4000 && order == 0; n *= 2)
        race_order(mesh, n, (int)block, false);
    plait_mesh_free(mesh);
    return bench_end();
}
