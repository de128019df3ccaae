/* ELPA's one-stage and two-stage solvers, with their default kernels. */
#include "problem.h"
#include "scalapack/blacs.h"

#include <elpa/elpa.h>
#include <stdlib.h>

typedef struct solver {
    elpa_t handle;
    int context;
} solver;

static void must(int error)
{
    if (error != ELPA_OK)
        bench_must(plait_fail(PLAIT_ERR_ARGUMENT, "ELPA: %s", elpa_strerr(error)));
}

static void set(const solver *s, const char *name, int64_t value)
{
    int error = ELPA_OK;
    elpa_set_integer(s->handle, name, (int)value, &error);
    must(error);
}

static bool set_up(void *state)
{
    entrant *e = state;
    const problem *p = e->problem;
    const plait_position here = plait_mesh_position(p->mesh);
    solver *s = e->own = bench_allocate(sizeof *s);
    int error = elpa_init(ELPA_API_VERSION);
    must(error);
    s->handle = elpa_allocate(&error);
    must(error);
    s->context = grid_for(p);
    set(s, "na", p->n);
    set(s, "nev", p->wanted);
    set(s, "local_nrows", plait_local_rows(p->a.dist));
    set(s, "local_ncols", plait_local_cols(p->a.dist));
    set(s, "nblk", p->block);
    set(s, "mpi_comm_parent", MPI_Comm_c2f(MPI_COMM_WORLD));
    set(s, "process_row", here.row);
    set(s, "process_col", here.col);
    set(s, "blacs_context", s->context);
    must(elpa_setup(s->handle));
    set(s, "solver", e->variant);
    return true;
}

static void run(void *state)
{
    const entrant *e = state;
    const problem *p = e->problem;
    const solver *s = e->own;
    int error = ELPA_OK;
    if (p->task == GENERALISED)
        elpa_generalized_eigenvectors_d(s->handle, p->a.data, p->b.data, p->values, p->z.data, 0,
                                        &error);
    else if (p->type == PLAIT_DOUBLE)
        elpa_eigenvectors_double(s->handle, p->a.data, p->values, p->z.data, &error);
    else
        elpa_eigenvectors_double_complex(s->handle, p->a.data, p->values, p->z.data, &error);
    must(error);
}

static void tear_down(void *state)
{
    solver *s = ((entrant *)state)->own;
    int error = ELPA_OK;
    elpa_deallocate(s->handle, &error);
    must(error);
    Cblacs_gridexit(s->context);
    free(s);
}

int add_elpa(problem *p, bench_contestant *contestants, entrant *entrants)
{
    static const char *const names[] = {"ELPA1", "ELPA2"};
    static const int stages[] = {ELPA_SOLVER_1STAGE, ELPA_SOLVER_2STAGE};
    const int count = p->task == SINGULAR ? 0 : 2;
    for (int i = 0; i < count; i++) {
        entrants[i] = (entrant){.problem = p, .variant = stages[i]};
        contestants[i] = (bench_contestant){.name = names[i],
                                            .role = BENCH_PEER,
                                            .set_up = set_up,
                                            .run = run,
                                            .tear_down = tear_down};
    }
    return count;
}
