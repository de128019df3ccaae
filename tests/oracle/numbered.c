#include "oracle/numbered.h"

#include <stdlib.h>

plait_mesh *new_mesh(MPI_Comm comm, int rows, int cols)
{
    plait_mesh *mesh = NULL;
    if (!expect_ok(plait_mesh_create(comm, rows, cols, PLAIT_ROW_MAJOR, &mesh)))
        abort();
    return mesh;
}

plait_mesh *mesh_from(MPI_Comm comm, int first, int rows, int cols)
{
    int *ranks = allocate(rows * cols, sizeof *ranks);
    for (int i = 0; i < rows * cols; i++)
        ranks[i] = first + i;
    plait_mesh *mesh = NULL;
    if (!expect_ok(plait_mesh_create_on(comm, rows, cols, PLAIT_ROW_MAJOR, ranks, &mesh)))
        abort();
    free(ranks);
    return mesh;
}

plait_dist in_blocks(plait_mesh *mesh, int64_t m, int64_t n, int64_t block)
{
    return plait_block_cyclic(mesh, m, n, block, block, 0, 0);
}

typedef struct census {
    int64_t rows;
    double value;
    int64_t entries, equal, misnumbered;
} census;

static void set_number(int64_t row, int64_t col, void *entry, void *rows)
{
    *(double *)entry = (double)(row + *(const int64_t *)rows * col);
}

static void count_entry(int64_t row, int64_t col, void *entry, void *context)
{
    census *c = context;
    c->entries++;
    c->equal += *(const double *)entry == c->value;
    c->misnumbered += *(const double *)entry != (double)(row + c->rows * col);
}

static census take_census(plait_array a, double value)
{
    census c = {.rows = a.dist.rows, .value = value};
    expect_ok(plait_fill_with(a, count_entry, &c));
    return c;
}

void number_entries(plait_array a)
{
    expect_ok(plait_fill_with(a, set_number, &a.dist.rows));
}

plait_array blank(plait_dist dist)
{
    plait_array a;
    if (!expect_ok(plait_array_create(dist, PLAIT_DOUBLE, &a)))
        abort();
    expect_ok(plait_fill(a, SENTINEL));
    return a;
}

plait_array numbered(plait_dist dist)
{
    plait_array a = blank(dist);
    number_entries(a);
    return a;
}

int64_t misnumbered(plait_array a)
{
    return take_census(a, 0).misnumbered;
}

int64_t count_of(plait_array a, double value)
{
    return take_census(a, value).equal;
}

int64_t local_size(plait_array a)
{
    return take_census(a, 0).entries;
}

void expect_entry(plait_array a, int64_t row, int64_t col, double value)
{
    const double *entry = plait_at(a, row, col);
    if (entry)
        expect_that(*entry == value, "(%d,%d) is %g, not %g", (int)row, (int)col, *entry, value);
}

void free_arrays(plait_array *const *arrays)
{
    for (; *arrays; arrays++)
        plait_array_free(*arrays);
}
