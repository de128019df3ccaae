/*
 * The BLACS reuse context numbers, so nothing is filed under one. What is known of a grid hangs on
 * its communicator as attributes, and goes when blacs_gridexit frees that. Nothing is allocated
 * without an agreement, so ranks cannot differ in what they have on record.
 *
 * Setting plait up on a communicator costs more than ten small grids do, and some programs make a
 * grid for every call. So the first few sets of ranks get a communicator that outlives their grids.
 */
#include "records.h"

#include "original.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_KEPT = 8 };
typedef enum { SERIAL, SPREAD, GRID_COMM, LASTING_MESHES, ATTRIBUTES } attribute;

static int keys[ATTRIBUTES];
static bool has_keys;
static grid_comm kept[MOST_KEPT];
static int kept_count;

/* ---- Attributes ---- */

static void free_recent(const grid_comm *place)
{
    for (int i = 0; i < RECENT_MESHES; i++)
        plait_mesh_free(place->recent[i].mesh);
}

static int forget_grid_comm(MPI_Comm comm, int key, void *value, void *unused)
{
    (void)key, (void)unused;
    grid_comm *place = value;
    if (place->comm == comm) { /* and so it is not one of those that are kept */
        free_recent(place);
        free(place);
    }
    return MPI_SUCCESS;
}

static int forget_lasting(MPI_Comm comm, int key, void *value, void *unused)
{
    (void)comm, (void)key, (void)unused;
    for (lasting_mesh *item = value, *next = NULL; item; item = next) {
        next = item->next;
        plait_mesh_free(item->mesh);
        free(item);
    }
    return MPI_SUCCESS;
}

static int finalize(MPI_Comm self, int key, void *value, void *unused)
{
    (void)self, (void)key, (void)value, (void)unused;
    while (kept_count > 0) {
        free_recent(&kept[--kept_count]);
        MPI_Comm_free(&kept[kept_count].comm);
    }
    for (attribute which = SERIAL; which < ATTRIBUTES; which++)
        MPI_Comm_free_keyval(&keys[which]);
    return MPI_SUCCESS;
}

static void make_keys(void)
{
    int finalize_key = MPI_KEYVAL_INVALID;
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, MPI_COMM_NULL_DELETE_FN, &keys[SERIAL], NULL);
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, MPI_COMM_NULL_DELETE_FN, &keys[SPREAD], NULL);
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, forget_grid_comm, &keys[GRID_COMM], NULL);
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, forget_lasting, &keys[LASTING_MESHES], NULL);
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, finalize, &finalize_key, NULL);
    MPI_Comm_set_attr(MPI_COMM_SELF, finalize_key, NULL);
    MPI_Comm_free_keyval(&finalize_key);
    has_keys = true;
}

static void *look_up(MPI_Comm comm, attribute which)
{
    if (!has_keys)
        make_keys();
    void *value = NULL;
    int found = 0;
    MPI_Comm_get_attr(comm, keys[which], &value, &found);
    return found ? value : NULL;
}

lasting_mesh *plait_lasting_on(MPI_Comm comm)
{
    return look_up(comm, LASTING_MESHES);
}

void plait_lasting_add(MPI_Comm comm, lasting_mesh *item)
{
    /* Setting the attribute again would free the list, so the first item stays first. */
    lasting_mesh *first = plait_lasting_on(comm);
    item->next = first ? first->next : NULL;
    if (first)
        first->next = item;
    else
        MPI_Comm_set_attr(comm, keys[LASTING_MESHES], item);
}

/* ---- Grids ---- */

/* The Fortran interface names the communicator itself. The C one would enter it in a table that
 * the program shares, from which it could never safely be taken again. */
MPI_Comm plait_comm_of_grid(int context)
{
    const int what = BLACS_SYSTEM_OF_GRID;
    int handle = 0;
    plait_original()->get(&context, &what, &handle);
    return MPI_Comm_f2c(handle);
}

int64_t plait_serial_of(int context)
{
    static intptr_t grids_seen;
    MPI_Comm comm = plait_comm_of_grid(context);
    const intptr_t serial = (intptr_t)look_up(comm, SERIAL);
    if (serial != 0)
        return serial;
    MPI_Comm_set_attr(comm, keys[SERIAL], (void *)++grids_seen);
    return grids_seen;
}

bool plait_on_all_ranks(MPI_Comm comm, bool holds)
{
    int all = holds;
    MPI_Allreduce(MPI_IN_PLACE, &all, 1, MPI_INT, MPI_LAND, comm);
    return all;
}

spread plait_spread_of(int context)
{
    return (spread)(intptr_t)look_up(plait_comm_of_grid(context), SPREAD);
}

void plait_find_spread(int context)
{
    if (plait_spread_of(context) != UNKNOWN_SPREAD)
        return;
    MPI_Comm comm = plait_comm_of_grid(context);
    char own[MPI_MAX_PROCESSOR_NAME] = "";
    char first[MPI_MAX_PROCESSOR_NAME];
    MPI_Get_processor_name(own, &(int){0});
    MPI_Bcast(memcpy(first, own, sizeof own), sizeof first, MPI_CHAR, 0, comm);
    const bool together = plait_on_all_ranks(comm, strcmp(own, first) == 0);
    MPI_Comm_set_attr(comm, keys[SPREAD], (void *)(intptr_t)(together ? ONE_HOST : SEVERAL_HOSTS));
}

/* All of a set of ranks keep its communicator or none does, so the search needs no agreement. */
static grid_comm *kept_grid_comm(MPI_Comm comm)
{
    for (int i = 0; i < kept_count; i++) {
        int likeness = MPI_UNEQUAL;
        MPI_Comm_compare(comm, kept[i].comm, &likeness);
        if (likeness != MPI_UNEQUAL)
            return &kept[i];
    }
    return NULL;
}

readiness plait_readiness_of(int context)
{
    MPI_Comm comm = plait_comm_of_grid(context);
    return look_up(comm, GRID_COMM) ? GRID_IS_SET_UP
           : kept_grid_comm(comm)   ? RANKS_ARE_SET_UP
                                    : NOT_SET_UP;
}

static grid_comm *find_grid_comm(MPI_Comm comm)
{
    grid_comm *known = kept_grid_comm(comm);
    if (known)
        return known;
    if (plait_on_all_ranks(comm, kept_count < MOST_KEPT)) {
        MPI_Comm_dup(comm, &kept[kept_count].comm);
        return &kept[kept_count++];
    }
    grid_comm *passing = malloc(sizeof *passing);
    if (!plait_on_all_ranks(comm, passing != NULL) || !passing) {
        free(passing);
        return NULL;
    }
    *passing = (grid_comm){.comm = comm};
    return passing;
}

grid_comm *plait_grid_comm_of(int context)
{
    MPI_Comm comm = plait_comm_of_grid(context);
    grid_comm *place = look_up(comm, GRID_COMM);
    if (place)
        return place;
    place = find_grid_comm(comm);
    if (place)
        MPI_Comm_set_attr(comm, keys[GRID_COMM], place);
    return place;
}
