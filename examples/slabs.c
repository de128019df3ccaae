/*
 * Row slabs to column slabs, as between the two passes of a 2D FFT. The program keeps its own
 * row-major arrays, and the sizes need not divide by the number of ranks.
 */
#include "must.h"

enum { ROWS = 1001, COLS = 703 };

static double value_at(int64_t row, int64_t col)
{
    return (double)(row * COLS + col);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    plait_mesh *mesh = NULL;
    must(plait_mesh_create(MPI_COMM_WORLD, 0, 1, PLAIT_COL_MAJOR, &mesh));

    plait_axis row_slabs = plait_slabs(mesh, PLAIT_OVER_ALL, ROWS);
    plait_axis col_slabs = plait_slabs(mesh, PLAIT_OVER_ALL, COLS);
    plait_dist by_rows = plait_layout(mesh, row_slabs, plait_whole(COLS), PLAIT_ALL, PLAIT_ALL);
    plait_dist by_cols = plait_layout(mesh, plait_whole(ROWS), col_slabs, PLAIT_ALL, PLAIT_ALL);

    double *rows = allocate_share(by_rows);
    double *cols = allocate_share(by_cols);
    for (int64_t i = 0; i < plait_local_rows(by_rows); i++)
        for (int64_t j = 0; j < COLS; j++)
            rows[i * COLS + j] = value_at(plait_global_row(by_rows, i), j);

    /* Whole rows are contiguous before, and whole columns after. */
    must(plait_copy(plait_wrap_const_row_major(by_rows, PLAIT_DOUBLE, rows, COLS),
                    plait_wrap(by_cols, PLAIT_DOUBLE, cols, ROWS)));

    long wrong = 0;
    for (int64_t j = 0; j < plait_local_cols(by_cols); j++)
        for (int64_t i = 0; i < ROWS; i++)
            wrong += cols[j * ROWS + i] != value_at(i, plait_global_col(by_cols, j));
    printf("rank %d had %ld rows and has %ld columns, with %ld wrong entries\n",
           plait_mesh_rank(mesh), (long)plait_local_rows(by_rows), (long)plait_local_cols(by_cols),
           wrong);

    free(rows);
    free(cols);
    plait_mesh_free(mesh);
    MPI_Finalize();
    return wrong != 0;
}
