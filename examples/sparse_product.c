/*
 * A sparse matrix times a vector, and its transpose times a vector. Each rank has some rows, with
 * global column numbers. It renumbers them once, to read x straight from the receive buffer.
 */
#include "must.h"

enum { N = 20000, PER_ROW = 5 };

/* Entry k of a row: three near the diagonal, and two anywhere. */
static int64_t column_of(int64_t row, int64_t k)
{
    return k < 3 ? (row + N + k - 1) % N : (row * row + 7919 * k) % N;
}

static double value_of(int64_t row, int64_t k)
{
    return (double)(1 + (row + k) % 7);
}

static double x_at(int64_t index)
{
    return (double)(index % 101);
}

/* Compares y with A x, and z with the transpose of A times x, by the definitions. */
static long count_wrong(plait_dist dist, const double *y, double *z)
{
    long wrong = 0;
    for (int64_t row = 0; row < N; row++) {
        double sum = 0;
        for (int64_t k = 0; k < PER_ROW; k++) {
            const int64_t held = plait_local_row(dist, column_of(row, k));
            sum += value_of(row, k) * x_at(column_of(row, k));
            if (held >= 0)
                z[held] -= value_of(row, k) * x_at(row);
        }
        wrong += plait_local_row(dist, row) >= 0 && y[plait_local_row(dist, row)] != sum;
    }
    for (int64_t i = 0; i < plait_local_rows(dist); i++)
        wrong += z[i] != 0;
    return wrong;
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    plait_mesh *mesh = NULL;
    must(plait_mesh_create(MPI_COMM_WORLD, 0, 1, PLAIT_COL_MAJOR, &mesh));
    const plait_dist dist = plait_layout(mesh, plait_slabs(mesh, PLAIT_OVER_ALL, N), plait_whole(1),
                                         PLAIT_ALL, PLAIT_ALL);
    const int64_t entries = plait_local_rows(dist) * PER_ROW;
    int64_t *columns = must_allocate(entries, sizeof *columns);
    double *values = must_allocate(entries, sizeof *values);
    double *x = allocate_share(dist);
    double *y = allocate_share(dist);
    double *z = allocate_share(dist);
    for (int64_t e = 0; e < entries; e++) {
        const int64_t row = plait_global_row(dist, e / PER_ROW);
        columns[e] = column_of(row, e % PER_ROW);
        values[e] = value_of(row, e % PER_ROW);
        x[e / PER_ROW] = x_at(row);
    }

    /* The columns turn from global numbers into places in the buffer. */
    plait_map *map = NULL;
    plait_map *fetch = NULL;
    must(plait_map_create_global(dist, entries, columns, NULL, &map));
    must(plait_map_factor(map, columns, &fetch));
    plait_map_free(map);
    double *buffer = must_allocate(plait_map_count(fetch), sizeof *buffer);

    /* y = A x */
    must(plait_map_gather(fetch, PLAIT_DOUBLE, 1, x, buffer));
    for (int64_t e = 0; e < entries; e++)
        y[e / PER_ROW] += values[e] * buffer[columns[e]];

    /* z = A^T x: the same steps, transposed and in reverse. */
    for (int64_t i = 0; i < plait_map_count(fetch); i++)
        buffer[i] = 0;
    for (int64_t e = 0; e < entries; e++)
        buffer[columns[e]] += values[e] * x[e / PER_ROW];
    must(plait_map_scatter(fetch, PLAIT_DOUBLE, 1, PLAIT_SUM, buffer, z));

    const long wrong = count_wrong(dist, y, z);
    printf("rank %d has %ld entries in %ld distinct columns, and %ld wrong results\n",
           plait_mesh_rank(mesh), (long)entries, (long)plait_map_count(fetch), wrong);

    void *const blocks[] = {columns, values, x, y, z, buffer};
    for (size_t i = 0; i < sizeof blocks / sizeof *blocks; i++)
        free(blocks[i]);
    plait_map_free(fetch);
    plait_mesh_free(mesh);
    MPI_Finalize();
    return wrong != 0;
}
