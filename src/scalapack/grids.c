/*
 * A move's meshes are made for the grid whose ranks all call: its host. Those outside an inner grid
 * never hear of its end, so only the meshes used last are kept. All of the host's ranks see the
 * same calls, and so agree on hits and misses without a word.
 */
#include "grids.h"

#include "profile.h"
#include "records.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_MATRICES = 2 };
/* A grid that fills its host needs no spokesman: each rank uses its own serial number. */
enum { EVERY_RANK = -1 };

static plait_status out_of_memory(void)
{
    return plait_fail(PLAIT_ERR_MEMORY, "no memory is left to describe a BLACS grid");
}

static plait_status not_one_grid(void)
{
    return plait_fail(PLAIT_ERR_ARGUMENT,
                      "a descriptor's contexts do not make one whole grid: all its ranks must call "
                      "and name it, and any other must give the context -1");
}

/* ---- Telling those outside a grid ---- */

typedef struct announcement {
    grid_name name;
    int spokesmen, grid_rows, grid_cols;
    dimension rows, cols;
} announcement;

/* The rank at (0, 0) of each grid speaks for it, and all others add zeros. */
static plait_status announce(MPI_Comm comm, int count, matrix *matrices, grid_name *names)
{
    announcement news[MOST_MATRICES];
    memset(news, 0, sizeof news);
    int rank = 0;
    MPI_Comm_rank(comm, &rank);
    for (int i = 0; i < count; i++) {
        const matrix *a = &matrices[i];
        if (a->grid.my_row == 0 && a->grid.my_col == 0)
            news[i] = (announcement){
                {rank, names[i].serial}, 1, a->grid.rows, a->grid.cols, a->rows, a->cols};
    }
    const int words = count * (int)(sizeof *news / sizeof(unsigned));
    MPI_Allreduce(MPI_IN_PLACE, news, words, MPI_UNSIGNED, MPI_SUM, comm);
    for (int i = 0; i < count; i++) {
        if (news[i].spokesmen != 1)
            return not_one_grid();
        matrix *a = &matrices[i];
        names[i] = news[i].name;
        if (!is_member(a->grid)) {
            a->rows = news[i].rows;
            a->cols = news[i].cols;
            a->grid.my_row = a->grid.my_col = -1;
        }
        a->grid.rows = news[i].grid_rows;
        a->grid.cols = news[i].grid_cols;
    }
    return PLAIT_OK;
}

/* ---- Making meshes ---- */

/* Turns each rank's place in the grid, or -1, into the rank at each place. */
static bool invert(const int *places, int size, int64_t grid_size, int *ranks)
{
    int members = 0;
    for (int place = 0; place < size; place++)
        ranks[place] = -1;
    for (int rank = 0; rank < size; rank++) {
        const int place = places[rank];
        if (place < 0)
            continue;
        if (place >= size || place >= grid_size || ranks[place] >= 0)
            return false;
        ranks[place] = rank;
        members++;
    }
    return members > 0 && members == grid_size;
}

static plait_status create_mesh(MPI_Comm comm, grid g, plait_mesh **mesh)
{
    const double start = plait_profile_clock();
    int size = 0;
    int rank = 0;
    MPI_Comm_size(comm, &size);
    MPI_Comm_rank(comm, &rank);
    int *places = malloc(2 * (size_t)size * sizeof *places);
    if (!plait_on_all_ranks(comm, places != NULL) || !places) {
        free(places);
        return out_of_memory();
    }
    int *ranks = places + size;
    const int place = g.my_row < 0 ? -1 : g.my_row * g.cols + g.my_col;
    MPI_Allgather(&place, 1, MPI_INT, places, 1, MPI_INT, comm);
    const plait_status status =
        invert(places, size, (int64_t)g.rows * g.cols, ranks)
            ? plait_mesh_create_on(comm, g.rows, g.cols, PLAIT_ROW_MAJOR, ranks, mesh)
            : not_one_grid();
    free(places);
    plait_profile_set_up(rank == 0 && comm != MPI_COMM_SELF, start);
    return status;
}

static bool is_named(recent_mesh entry, grid_name name)
{
    return entry.mesh && entry.name.serial == name.serial && entry.name.spokesman == name.spokesman;
}

static plait_status recall_or_create(grid_comm *place, grid_name name, matrix *a)
{
    recent_mesh *recent = place->recent;
    size_t at = 0;
    while (at < RECENT_MESHES - 1 && !is_named(recent[at], name))
        at++;
    recent_mesh entry = recent[at];
    if (!is_named(entry, name)) {
        entry.name = name;
        const plait_status status = create_mesh(place->comm, a->grid, &entry.mesh);
        if (status != PLAIT_OK)
            return status;
        plait_mesh_free(recent[at].mesh);
    }
    memmove(recent + 1, recent, at * sizeof *recent);
    recent[0] = entry;
    a->mesh = entry.mesh;
    return PLAIT_OK;
}

plait_status plait_meshes_within(const grid *host, int count, matrix *matrices)
{
    grid_comm *place = plait_grid_comm_of(host->context);
    if (!place)
        return out_of_memory();

    /* If the grids fill the host, every rank can tell so, and knows all that it needs. */
    grid_name names[MOST_MATRICES] = {{0}};
    bool known_to_all = true;
    for (int i = 0; i < count; i++) {
        const grid g = matrices[i].grid;
        known_to_all &= is_member(g) && g.rows * g.cols == host->rows * host->cols;
        if (i > 0 && g.context == matrices->grid.context)
            names[i] = names[0];
        else if (is_member(g))
            names[i] = (grid_name){EVERY_RANK, plait_serial_of(g.context)};
    }
    plait_status status = known_to_all ? PLAIT_OK : announce(place->comm, count, matrices, names);
    for (int i = 0; i < count && status == PLAIT_OK; i++)
        status = recall_or_create(place, names[i], &matrices[i]);
    return status;
}

static bool same_places(const plait_mesh *a, const plait_mesh *b)
{
    bool same =
        plait_mesh_rows(a) == plait_mesh_rows(b) && plait_mesh_cols(a) == plait_mesh_cols(b);
    for (int row = 0; same && row < plait_mesh_rows(a); row++)
        for (int col = 0; same && col < plait_mesh_cols(a); col++)
            same = plait_mesh_rank_at(a, row, col) == plait_mesh_rank_at(b, row, col);
    return same;
}

plait_status plait_lasting_mesh(MPI_Comm comm, matrix *a)
{
    lasting_mesh *fresh = calloc(1, sizeof *fresh);
    if (!plait_on_all_ranks(comm, fresh != NULL) || !fresh) {
        free(fresh);
        return out_of_memory();
    }
    grid_name name = {0};
    plait_status status = announce(comm, 1, a, &name);
    if (status == PLAIT_OK)
        status = create_mesh(comm, a->grid, &fresh->mesh);

    const lasting_mesh *known = plait_lasting_on(comm);
    while (known && !same_places(known->mesh, fresh->mesh))
        known = known->next;
    a->mesh = known ? known->mesh : fresh->mesh;
    if (status == PLAIT_OK && !known) {
        plait_lasting_add(comm, fresh);
    } else {
        plait_mesh_free(fresh->mesh);
        free(fresh);
    }
    return status;
}

bool plait_has_mesh_alone(void)
{
    return plait_lasting_on(MPI_COMM_SELF) != NULL;
}

plait_status plait_mesh_alone(matrix *a)
{
    const lasting_mesh *known = plait_lasting_on(MPI_COMM_SELF);
    if (known) {
        a->mesh = known->mesh;
        return PLAIT_OK;
    }
    matrix on_one_rank = {.grid = {.rows = 1, .cols = 1}};
    const plait_status status = plait_lasting_mesh(MPI_COMM_SELF, &on_one_rank);
    a->mesh = on_one_rank.mesh;
    return status;
}
