/*
 * The BLACS reuse context numbers, so nothing is filed under one. A grid's record hangs on its
 * communicator as an attribute, and goes when blacs_gridexit frees that.
 *
 * Setting plait up on a communicator costs more than ten small grids do, and some programs make a
 * grid for every call. So the first few sets of ranks get a communicator that outlives their grids.
 */
#include "records.h"

#include "blacs.h"

#include <stdlib.h>

enum { MOST_KEPT = 8 };

static int record_key = MPI_KEYVAL_INVALID;
static MPI_Comm kept[MOST_KEPT];
static int kept_count;

static int forget(MPI_Comm comm, int key, void *value, void *unused)
{
    (void)comm, (void)key, (void)unused;
    record *r = value;
    for (int i = 0; i < RECENT_MESHES; i++)
        plait_mesh_free(r->recent[i].mesh);
    while (r->lasting) {
        lasting_mesh *first = r->lasting;
        r->lasting = first->next;
        plait_mesh_free(first->mesh);
        free(first);
    }
    free(r);
    return MPI_SUCCESS;
}

static int finalize(MPI_Comm self, int key, void *value, void *unused)
{
    (void)self, (void)key, (void)value, (void)unused;
    while (kept_count > 0)
        MPI_Comm_free(&kept[--kept_count]);
    MPI_Comm_free_keyval(&record_key);
    return MPI_SUCCESS;
}

static void initialize(void)
{
    int finalize_key = MPI_KEYVAL_INVALID;
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, forget, &record_key, NULL);
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, finalize, &finalize_key, NULL);
    MPI_Comm_set_attr(MPI_COMM_SELF, finalize_key, NULL);
    MPI_Comm_free_keyval(&finalize_key);
}

record *plait_record_on(MPI_Comm comm)
{
    static int64_t records_made;
    if (record_key == MPI_KEYVAL_INVALID)
        initialize();
    record *r = NULL;
    int found = 0;
    MPI_Comm_get_attr(comm, record_key, &r, &found);
    if (found)
        return r;
    r = malloc(sizeof *r);
    if (r) {
        *r = (record){.comm = comm, .serial = ++records_made};
        MPI_Comm_set_attr(comm, record_key, r);
    }
    return r;
}

/* The Fortran interface names the communicator itself. The C one would enter it in a table that
 * the program shares, from which it could never safely be taken again. */
record *plait_record_of(grid g)
{
    const int what = BLACS_SYSTEM_OF_GRID;
    int handle = 0;
    blacs_get_(&g.context, &what, &handle);
    return plait_record_on(MPI_Comm_f2c(handle));
}

bool plait_on_all_ranks(MPI_Comm comm, bool holds)
{
    int all = holds;
    MPI_Allreduce(MPI_IN_PLACE, &all, 1, MPI_INT, MPI_LAND, comm);
    return all;
}

/* All of a set of ranks keep its communicator or none does, so the search needs no agreement. */
static MPI_Comm lasting_twin(MPI_Comm comm)
{
    for (int i = 0; i < kept_count; i++) {
        int likeness = MPI_UNEQUAL;
        MPI_Comm_compare(comm, kept[i], &likeness);
        if (likeness == MPI_CONGRUENT)
            return kept[i];
    }
    if (!plait_on_all_ranks(comm, kept_count < MOST_KEPT))
        return comm;
    MPI_Comm_dup(comm, &kept[kept_count]);
    return kept[kept_count++];
}

record *plait_keeper_for(record *of_grid)
{
    if (!of_grid->keeper)
        of_grid->keeper = plait_record_on(lasting_twin(of_grid->comm));
    return of_grid->keeper;
}
