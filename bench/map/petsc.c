/* PetscSF with its defaults. Its roots are v, and its leaves are w. */
#include "contest.h"

#include <petscsf.h>
#include <stdlib.h>

typedef struct forest {
    PetscSF sf;
    MPI_Datatype slot;
} forest;

static void must(PetscErrorCode code)
{
    bench_must(code == 0 ? PLAIT_OK
                         : plait_fail(PLAIT_ERR_ARGUMENT, "PETSc's error %d", (int)code));
}

void petsc_begin(void)
{
    must(PetscInitializeNoArguments());
}

void petsc_end(void)
{
    must(PetscFinalize());
}

/* It takes over the list, so converting the addresses replaces a copy that it would make. */
static void create(entrant *self)
{
    const problem *const p = self->problem;
    forest *const made = bench_allocate(sizeof *made);
    PetscSFNode *nodes = NULL;
    must(PetscMalloc1((size_t)p->count, &nodes));
    for (int64_t i = 0; i < p->count; i++)
        nodes[i] = (PetscSFNode){.rank = p->from[i].rank, .index = (PetscInt)p->from[i].index};
    must(PetscSFCreate(MPI_COMM_WORLD, &made->sf));
    must(PetscSFSetGraph(made->sf, (PetscInt)p->owned, (PetscInt)p->count, NULL, PETSC_OWN_POINTER,
                         nodes, PETSC_OWN_POINTER));
    must(PetscSFSetUp(made->sf));
    made->slot = MPI_DOUBLE;
    if (p->width > 1) {
        MPI_Type_contiguous((int)p->width, MPI_DOUBLE, &made->slot);
        MPI_Type_commit(&made->slot);
    }
    self->map = made;
}

static void move(void *state)
{
    const entrant *const self = state;
    const problem *const p = self->problem;
    const forest *const f = self->map;
    if (p->scatters) {
        must(PetscSFReduceBegin(f->sf, f->slot, p->w, p->v, MPI_SUM));
        must(PetscSFReduceEnd(f->sf, f->slot, p->w, p->v, MPI_SUM));
    } else {
        must(PetscSFBcastBegin(f->sf, f->slot, p->v, p->w, MPI_REPLACE));
        must(PetscSFBcastEnd(f->sf, f->slot, p->v, p->w, MPI_REPLACE));
    }
}

static void destroy(void *state)
{
    entrant *const self = state;
    forest *const f = self->map;
    if (!f)
        return;
    must(PetscSFDestroy(&f->sf));
    if (f->slot != MPI_DOUBLE)
        MPI_Type_free(&f->slot);
    free(f);
    self->map = NULL;
}

const library petsc_library = {"PetscSF", create, move, destroy};
