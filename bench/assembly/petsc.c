/* PETSc's VecSetValues and MatSetValues, on the same storage. They know only slabs of rows. */
#include "problem.h"

#ifdef HAVE_PETSC
#include <petscmat.h>

static Vec vector;
static Mat matrix;

static void must(PetscErrorCode code)
{
    if (code != 0)
        MPI_Abort(MPI_COMM_WORLD, 1);
}

static bool set_up(void *state)
{
    const problem *const p = state;
    if (!p->in_slabs)
        return false;
    must(PetscInitializeNoArguments());
    const PetscInt mine = (PetscInt)plait_local_rows(p->a.dist);
    const PetscInt n = (PetscInt)p->a.dist.rows;
    if (p->cols == 1)
        must(VecCreateMPIWithArray(MPI_COMM_WORLD, 1, mine, n, p->a.data, &vector));
    else
        must(MatCreateDense(MPI_COMM_WORLD, mine, PETSC_DECIDE, n, n, p->a.data, &matrix));
    return true;
}

static void run(void *state)
{
    const problem *const p = state;
    for (int64_t block = 0; block < p->blocks; block++) {
        PetscInt indices[2 * MOST_SIDE];
        for (int i = 0; i < p->rows + p->cols; i++)
            indices[i] = (PetscInt)indices_of(p, block)[i];
        must(vector ? VecSetValues(vector, p->rows, indices, p->values, ADD_VALUES)
                    : MatSetValues(matrix, p->rows, indices, p->cols, indices + p->rows, p->values,
                                   ADD_VALUES));
    }
    must(vector ? VecAssemblyBegin(vector) : MatAssemblyBegin(matrix, MAT_FINAL_ASSEMBLY));
    must(vector ? VecAssemblyEnd(vector) : MatAssemblyEnd(matrix, MAT_FINAL_ASSEMBLY));
}

static void tear_down(void *state)
{
    (void)state;
    must(VecDestroy(&vector));
    must(MatDestroy(&matrix));
    must(PetscFinalize());
}

bench_contestant by_petsc(problem *p)
{
    return (bench_contestant){.name = "PETSc",
                              .role = BENCH_PEER,
                              .state = p,
                              .set_up = set_up,
                              .reset = clear_array,
                              .run = run,
                              .check = array_is_right,
                              .tear_down = tear_down};
}
#else
static bool decline(void *state)
{
    (void)state;
    return false;
}

bench_contestant by_petsc(problem *p)
{
    return (bench_contestant){.name = "PETSc", .role = BENCH_PEER, .state = p, .set_up = decline};
}
#endif
