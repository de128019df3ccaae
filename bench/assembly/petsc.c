/* PETSc's VecSetValues and MatSetValues, on the same storage. They know only slabs of rows. */
#include "problem.h"

#include <petscmat.h>

static Vec vector;
static Mat matrix;

static bool set_up(void *state)
{
    const problem *const p = state;
    if (!p->in_slabs)
        return false;
    const PetscInt mine = (PetscInt)plait_local_rows(p->a.dist);
    const PetscInt n = (PetscInt)p->a.dist.rows;
    if (p->cols == 1)
        petsc_must(VecCreateMPIWithArray(MPI_COMM_WORLD, 1, mine, n, p->a.data, &vector));
    else
        petsc_must(MatCreateDense(MPI_COMM_WORLD, mine, PETSC_DECIDE, n, n, p->a.data, &matrix));
    return true;
}

static void run(void *state)
{
    const problem *const p = state;
    const InsertMode mode = p->sets ? INSERT_VALUES : ADD_VALUES;
    for (int64_t block = 0; block < p->blocks; block++) {
        PetscInt indices[2 * MOST_SIDE];
        for (int i = 0; i < p->rows + p->cols; i++)
            indices[i] = (PetscInt)indices_of(p, block)[i];
        petsc_must(vector ? VecSetValues(vector, p->rows, indices, p->values, mode)
                          : MatSetValues(matrix, p->rows, indices, p->cols, indices + p->rows,
                                         p->values, mode));
    }
    petsc_must(vector ? VecAssemblyBegin(vector) : MatAssemblyBegin(matrix, MAT_FINAL_ASSEMBLY));
    petsc_must(vector ? VecAssemblyEnd(vector) : MatAssemblyEnd(matrix, MAT_FINAL_ASSEMBLY));
}

static void tear_down(void *state)
{
    (void)state;
    petsc_must(VecDestroy(&vector));
    petsc_must(MatDestroy(&matrix));
}

const method by_petsc = {"PETSc", BENCH_PEER, run, set_up, tear_down};
