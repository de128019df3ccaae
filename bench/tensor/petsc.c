/* PETSc's DMDA, updating local vectors in place. Its x is the contiguous axis. */
#include "contest.h"

#include <petscdmda.h>
#include <stdlib.h>

typedef struct grid {
    DM da;
    Vec fields[MOST_FIELDS];
} grid;

static bool create(void *state)
{
    entrant *const self = state;
    const stencil *const p = self->problem;
    if (p->n / bench_ranks() < p->width)
        return false;
    grid *const made = self->own = bench_allocate(sizeof *made);
    const PetscInt n = (PetscInt)p->n;
    PetscInt parts[] = {1, 1, 1};
    parts[p->axis] = bench_ranks();
    petsc_must(DMDACreate3d(MPI_COMM_WORLD, DM_BOUNDARY_PERIODIC, DM_BOUNDARY_PERIODIC,
                            DM_BOUNDARY_PERIODIC, p->corners ? DMDA_STENCIL_BOX : DMDA_STENCIL_STAR,
                            n, n, n, parts[2], parts[1], parts[0], 1, (PetscInt)p->width, NULL,
                            NULL, NULL, &made->da));
    petsc_must(DMSetUp(made->da));
    const int64_t points = (p->fields->count[0] + 2 * p->width) * p->fields->strides[0];
    for (int i = 0; i < p->field_count; i++)
        petsc_must(VecCreateSeqWithArray(PETSC_COMM_SELF, 1, (PetscInt)points, p->memory[i],
                                         &made->fields[i]));
    return true;
}

static void update(void *state)
{
    const entrant *const self = state;
    const grid *const g = self->own;
    for (int i = 0; i < ((const stencil *)self->problem)->field_count; i++) {
        petsc_must(DMLocalToLocalBegin(g->da, g->fields[i], INSERT_VALUES, g->fields[i]));
        petsc_must(DMLocalToLocalEnd(g->da, g->fields[i], INSERT_VALUES, g->fields[i]));
    }
}

static void destroy(void *state)
{
    grid *const g = ((entrant *)state)->own;
    for (int i = 0; i < MOST_FIELDS; i++)
        petsc_must(VecDestroy(&g->fields[i]));
    petsc_must(DMDestroy(&g->da));
    free(g);
}

const method by_dmda = {"DMDA", BENCH_PEER, create, update, destroy};
