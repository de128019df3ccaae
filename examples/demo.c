/* A first look: one vector in several layouts, then a large matrix from one mesh to another. */
#include "must.h"

#include <inttypes.h>

enum { LENGTH = 14, BLOCK = 2, SIDE = 4000, LINE = 4 * LENGTH };

static bool speaking;

static void set_number(int64_t row, int64_t col, void *entry, void *rows)
{
    *(double *)entry = (double)(row + *(const int64_t *)rows * col);
}

static void check_number(int64_t row, int64_t col, void *entry, void *rows)
{
    double want = 0;
    set_number(row, col, &want, rows);
    if (*(const double *)entry != want)
        must(plait_fail(PLAIT_ERR_NUMERIC, "entry (%" PRId64 ", %" PRId64 ") is wrong", row, col));
}

static const char *route_of(const plait_plan *plan)
{
    plait_plan_info info;
    must(plait_plan_get_info(plan, &info));
    return info.route;
}

/* Each rank writes what its memory holds as text, and a copy of bytes brings the texts together. */
static void show(plait_array x)
{
    plait_mesh *mesh = x.dist.mesh;
    char mine[LINE] = "-";
    for (int i = 0, used = 0; i < plait_local_rows(x.dist); i++)
        used += snprintf(mine + used, sizeof mine - (size_t)used, "%g ", ((double *)x.data)[i]);

    int ranks = plait_mesh_size(mesh);
    plait_dist one_each =
        plait_layout(mesh, plait_whole(LINE), plait_slabs(mesh, PLAIT_OVER_ALL_ROW_MAJOR, ranks),
                     PLAIT_ALL, PLAIT_ALL);
    plait_array texts;
    must(plait_array_create(plait_multiscalar(mesh, 0, 0, LINE, ranks), PLAIT_BYTE, &texts));
    must(plait_copy(plait_wrap_const(one_each, PLAIT_BYTE, mine, LINE), texts));
    for (int i = 0, cols = plait_mesh_cols(mesh); speaking && i < ranks; i++)
        printf("  | %-19s%s", (const char *)plait_at(texts, 0, i), (i + 1) % cols ? "" : "  |\n");
    plait_array_free(&texts);
}

static void vector_tour(plait_mesh *mesh)
{
    plait_template t = {mesh, BLOCK};
    const struct {
        const char *title;
        plait_dist dist;
    } stops[] = {
        {"Projected onto mesh column 0", plait_projected(t, PLAIT_ONTO_COL, 0, LENGTH, 1, 0)},
        {"Duplicated in every mesh column",
         plait_projected(t, PLAIT_ONTO_COL, PLAIT_ALL, LENGTH, 1, 0)},
        {"Duplicated in every mesh row",
         plait_projected(t, PLAIT_ONTO_ROW, PLAIT_ALL, LENGTH, 1, 0)},
        {"A multivector again", plait_multivector(t, LENGTH, 1, 0)},
    };
    plait_array x;
    must(plait_array_create(plait_multivector(t, LENGTH, 1, 0), PLAIT_DOUBLE, &x));
    must(plait_fill_with(x, set_number, &x.dist.rows));
    if (speaking)
        printf("The numbers 0 to %d, dealt in blocks of %d over a %d x %d mesh. Each cell is a "
               "rank.\n\n"
               "A multivector\n",
               LENGTH - 1, BLOCK, plait_mesh_rows(mesh), plait_mesh_cols(mesh));
    show(x);

    for (size_t i = 0; i < sizeof stops / sizeof *stops; i++) {
        plait_array next;
        plait_plan *plan = NULL;
        must(plait_array_create(stops[i].dist, PLAIT_DOUBLE, &next));
        must(plait_plan_copy(x, next, &plan));
        must(plait_run(plan));
        must(plait_fill_with(next, check_number, &next.dist.rows));
        if (speaking)
            printf("\n%s (route: %s)\n", stops[i].title, route_of(plan));
        show(next);
        plait_plan_free(plan);
        plait_array_free(&x);
        x = next;
    }
    plait_array_free(&x);
}

static void large_matrix(plait_mesh *mesh)
{
    plait_mesh *other = NULL;
    must(plait_mesh_create(MPI_COMM_WORLD, plait_mesh_cols(mesh), 0, PLAIT_ROW_MAJOR, &other));
    plait_dist from = plait_block_cyclic(mesh, SIDE, SIDE, 32, 32, 0, 0);
    plait_dist to = plait_block_cyclic(other, SIDE, SIDE, 100, 100, 0, 0);
    plait_array a = plait_wrap(from, PLAIT_DOUBLE, allocate_share(from), plait_local_rows(from));
    plait_array b = plait_wrap(to, PLAIT_DOUBLE, allocate_share(to), plait_local_rows(to));
    must(plait_fill_with(a, set_number, &a.dist.rows));
    must(plait_fill(b, -1));

    MPI_Barrier(MPI_COMM_WORLD);
    double start = MPI_Wtime();
    must(plait_copy(a, b));
    MPI_Barrier(MPI_COMM_WORLD);
    double seconds = MPI_Wtime() - start;

    must(plait_fill_with(b, check_number, &b.dist.rows));
    MPI_Barrier(MPI_COMM_WORLD);
    if (speaking)
        printf(
            "\nA %d x %d matrix (%d MB) in the program's own memory went from blocks of 32 on a\n"
            "%d x %d mesh to blocks of 100 on a %d x %d mesh in %.0f ms. Every entry is right.\n",
            SIDE, SIDE, SIDE * SIDE * 8 / 1000000, plait_mesh_rows(mesh), plait_mesh_cols(mesh),
            plait_mesh_rows(other), plait_mesh_cols(other), 1e3 * seconds);
    free(a.data);
    free(b.data);
    plait_mesh_free(other);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    plait_mesh *mesh = NULL;
    must(plait_mesh_create(MPI_COMM_WORLD, 0, 0, PLAIT_COL_MAJOR, &mesh));
    speaking = plait_mesh_rank(mesh) == 0;
    vector_tour(mesh);
    large_matrix(mesh);
    plait_mesh_free(mesh);
    MPI_Finalize();
    return 0;
}
