/*
 * A program that has split its communicator already. A solver on the odd ranks keeps a vector in
 * slabs of its own choosing, and the whole job wants it in even slabs, moving as little as can be.
 */
#include "must.h"

static void set_index(int64_t row, int64_t col, void *entry, void *unused)
{
    (void)col, (void)unused;
    *(double *)entry = (double)row;
}

/* Knows only its own communicator. */
static plait_array solve(MPI_Comm comm)
{
    plait_mesh *mesh = NULL;
    must(plait_mesh_create(comm, 0, 1, PLAIT_COL_MAJOR, &mesh));
    plait_axis slabs;
    must(plait_slabs_from_counts(mesh, PLAIT_OVER_ALL, 1000 + 300 * plait_mesh_rank(mesh), &slabs));
    plait_array x;
    must(plait_array_create(plait_layout(mesh, slabs, plait_whole(1), PLAIT_ALL, PLAIT_ALL),
                            PLAIT_DOUBLE, &x));
    must(plait_fill_with(x, set_index, NULL));
    plait_mesh_free(mesh); /* x keeps it alive */
    return x;
}

/* dst with its ranks in the order that suits src. Free its mesh when done. */
static plait_dist relabelled(plait_dist src, plait_dist dst)
{
    int *members = malloc((size_t)plait_mesh_size(dst.mesh) * sizeof *members);
    must(members ? PLAIT_OK : plait_fail(PLAIT_ERR_MEMORY, "no memory for the order"));

    plait_relabelling outcome;
    must(plait_relabel(src, dst, PLAIT_DOUBLE, members, &outcome));
    plait_mesh *better = NULL;
    must(plait_mesh_sub(dst.mesh, plait_mesh_rows(dst.mesh), plait_mesh_cols(dst.mesh), members,
                        &better));
    dst = plait_dist_on(dst, better);

    if (plait_mesh_rank(better) == 0)
        printf("%ld bytes move instead of %ld\n", (long)outcome.bytes_after,
               (long)outcome.bytes_before);
    free(members);
    return dst;
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    plait_mesh *world = NULL;
    must(plait_mesh_create(MPI_COMM_WORLD, 0, 1, PLAIT_COL_MAJOR, &world));
    bool solving = plait_mesh_rank(world) % 2 == 1 || plait_mesh_size(world) == 1;
    MPI_Comm team;
    MPI_Comm_split(MPI_COMM_WORLD, solving, 0, &team);

    plait_array x = {0}, shared;
    if (solving)
        x = solve(team);
    must(plait_array_share(solving ? &x : NULL, world, &shared));

    plait_axis even = plait_slabs(world, PLAIT_OVER_ALL, shared.dist.rows);
    plait_dist dist =
        relabelled(shared.dist, plait_layout(world, even, plait_whole(1), PLAIT_ALL, PLAIT_ALL));
    double *mine = allocate_share(dist);
    must(plait_copy(shared, plait_wrap(dist, PLAIT_DOUBLE, mine, plait_local_rows(dist))));

    long wrong = 0;
    for (int64_t i = 0; i < plait_local_rows(dist); i++)
        wrong += mine[i] != (double)plait_global_row(dist, i);

    free(mine);
    plait_mesh_free(dist.mesh);
    plait_mesh_free(shared.dist.mesh);
    plait_array_free(&x);
    plait_mesh_free(world);
    MPI_Comm_free(&team);
    MPI_Finalize();
    return wrong != 0;
}
