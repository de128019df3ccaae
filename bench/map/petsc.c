/* PetscSF with its defaults. Its roots are v, and its leaves are w. */
#include "contest.h"

#include <petscsf.h>
#include <stdlib.h>

typedef struct forest {
    PetscSF sf;
    MPI_Datatype slot;
} forest;

/* It takes over the list, so converting the addresses replaces a copy that it would make. */
static void create(entrant *self)
{
    const problem *const p = self->problem;
    forest *const made = bench_allocate(sizeof *made);
    PetscSFNode *nodes = NULL;
    petsc_must(PetscMalloc1((size_t)p->count, &nodes));
    for (int64_t i = 0; i < p->count; i++)
        nodes[i] = (PetscSFNode){.rank = p->from[i].rank, .index = (PetscInt)p->from[i].index};
    petsc_must(PetscSFCreate(MPI_COMM_WORLD, &made->sf));
    petsc_must(PetscSFSetGraph(made->sf, (PetscInt)p->owned, (PetscInt)p->count, NULL,
                               PETSC_OWN_POINTER, nodes, PETSC_OWN_POINTER));
    petsc_must(PetscSFSetUp(made->sf));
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
        petsc_must(PetscSFReduceBegin(f->sf, f->slot, p->w, p->v, MPI_SUM));
        petsc_must(PetscSFReduceEnd(f->sf, f->slot, p->w, p->v, MPI_SUM));
    } else {
        petsc_must(PetscSFBcastBegin(f->sf, f->slot, p->v, p->w, MPI_REPLACE));
        petsc_must(PetscSFBcastEnd(f->sf, f->slot, p->v, p->w, MPI_REPLACE));
    }
}

static void destroy(void *state)
{
    entrant *const self = state;
    forest *const f = self->map;
    if (!f)
        return;
    petsc_must(PetscSFDestroy(&f->sf));
    if (f->slot != MPI_DOUBLE)
        MPI_Type_free(&f->slot);
    free(f);
    self->map = NULL;
}

const library petsc_library = {"PetscSF", create, move, destroy};
