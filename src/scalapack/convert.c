/* The calls of plait/scalapack.h. */
#include "arrays.h"
#include "checks.h"
#include "grids.h"
#include "original.h"

#include <limits.h>
#include <plait/move.h>
#include <plait/scalapack.h>

/* Puts the call's name before the last error, unless all is well. */
static plait_status in_call(const char *name, plait_status status)
{
    return status == PLAIT_OK ? status : plait_fail(status, "%s: %s", name, plait_last_error());
}

/* Local. */
static plait_status find_blacs(const void *caller)
{
    if (!plait_find_original(caller))
        return plait_fail(PLAIT_ERR_ARGUMENT, "the program has loaded no BLACS");
    if (plait_original()->has_64_bit_integers)
        return plait_fail(PLAIT_ERR_ARGUMENT,
                          "the program's BLACS have 64-bit integers, but this call takes int");
    return PLAIT_OK;
}

/* Members have checked their own arguments. Those outside the grid must fail with them. */
static plait_status agree_over(MPI_Comm comm, verdict *v)
{
    int rank = 0;
    MPI_Comm_rank(comm, &rank);
    int objector = v->rank_of_fault ? rank : INT_MAX;
    MPI_Allreduce(MPI_IN_PLACE, &objector, 1, MPI_INT, MPI_MIN, comm);
    if (objector == INT_MAX)
        return PLAIT_OK;
    MPI_Bcast(v->reason, sizeof v->reason, MPI_CHAR, objector, comm);
    return plait_fail(PLAIT_ERR_ARGUMENT, "plait_from_scalapack: on rank %d, %s", objector,
                      v->reason);
}

plait_status plait_from_scalapack(MPI_Comm comm, const int *descriptor, plait_type type, void *data,
                                  plait_array *array)
{
    enum { POSITION = 3 }; /* any that has room for a row and a column before it */
    if (array)
        *array = (plait_array){0};
    if (comm == MPI_COMM_NULL)
        return plait_fail(PLAIT_ERR_ARGUMENT, "plait_from_scalapack: comm is MPI_COMM_NULL");

    verdict v = {0};
    matrix a = {.grid = plait_grid_of(-1)};
    if (find_blacs(__builtin_return_address(0)) != PLAIT_OK)
        plait_object(&v, POSITION, 0, "%s", plait_last_error());
    else if (descriptor && array)
        plait_read_matrix(&(argument){data, 1, 1, descriptor}, &a);
    else
        plait_object(&v, POSITION, 0, "%s is NULL", descriptor ? "array" : "descriptor");
    if (is_member(a.grid))
        plait_check_matrix(&v, POSITION, 'A', &a, a.rows.length, a.cols.length, 0);

    plait_status status = agree_over(comm, &v);
    if (status == PLAIT_OK)
        status = in_call(__func__, plait_lasting_mesh(comm, &a));
    if (status != PLAIT_OK || !array)
        return status;

    const plait_array wrap =
        plait_array_of(&a, (submatrix){a.rows.length, a.cols.length, type, ALL_PARTS});
    if (plait_array_check(wrap) != PLAIT_OK)
        plait_object(&v, POSITION, 0, "%s", plait_last_error());
    status = agree_over(comm, &v);
    if (status == PLAIT_OK)
        *array = wrap;
    return status;
}

plait_status plait_blacs_grid(plait_mesh *mesh, int *context)
{
    if (context)
        *context = -1;
    const plait_operand nothing = {
        "mesh", plait_wrap(plait_multiscalar(mesh, 0, 0, 0, 0), PLAIT_BYTE, NULL, 0), false};
    plait_status status = context ? find_blacs(__builtin_return_address(0))
                                  : plait_fail(PLAIT_ERR_ARGUMENT, "context is NULL");
    status = plait_agree(__func__, 1, &nothing, 0, NULL, status, NULL);
    MPI_Comm members = MPI_COMM_NULL;
    if (status == PLAIT_OK)
        status = in_call(__func__, plait_mesh_comm(mesh, PLAIT_MY_MESH, &members));
    if (status != PLAIT_OK || members == MPI_COMM_NULL || !context)
        return status;

    const plait_position me = plait_mesh_position(mesh);
    MPI_Comm by_rows = MPI_COMM_NULL;
    MPI_Comm_split(members, 0, me.row * plait_mesh_cols(mesh) + me.col, &by_rows);
    const int system = ORIGINAL_FUNCTION(Csys2blacs_handle)(by_rows);
    *context = system;
    ORIGINAL_FUNCTION(Cblacs_gridinit)
    (context, "Row", plait_mesh_rows(mesh), plait_mesh_cols(mesh));
    ORIGINAL_FUNCTION(Cfree_blacs_system_handle)(system);
    MPI_Comm_free(&by_rows);
    MPI_Comm_free(&members);
    return PLAIT_OK;
}

/* ---- From an array to a descriptor ---- */

static plait_status refuse(const char *reason)
{
    return plait_fail(PLAIT_ERR_ARGUMENT, "plait_to_scalapack: %s", reason);
}

/* The mesh row that holds a row, or the mesh column that holds a column, and its index there. */
typedef struct holder {
    int part;
    int64_t index;
} holder;

static holder holder_of(plait_dist dist, plait_along along, int64_t index)
{
    if (along == PLAIT_ROWS) {
        const plait_location at = plait_locate(dist, index, 0);
        return (holder){at.owner.row, at.row};
    }
    const plait_location at = plait_locate(dist, 0, index);
    return (holder){at.owner.col, at.col};
}

/* The first block is where global and local indices are equal on the first holder. */
static int64_t first_block_of(plait_dist dist, plait_along along, int64_t length, int source)
{
    int64_t inside = 1;
    int64_t too_long = length + 1;
    while (too_long - inside > 1) {
        const int64_t middle = inside + (too_long - inside) / 2;
        const holder last = holder_of(dist, along, middle - 1);
        if (last.part == source && last.index == middle - 1)
            inside = middle;
        else
            too_long = middle;
    }
    return inside;
}

static plait_status describe_dimension(plait_dist dist, plait_along along, dimension *d)
{
    const plait_axis axis = plait_dist_axis(dist, along);
    const bool rows = along == PLAIT_ROWS;
    const int parts = rows ? plait_mesh_rows(dist.mesh) : plait_mesh_cols(dist.mesh);
    const int others = plait_mesh_size(dist.mesh) / parts;
    const bool whole = axis.over == PLAIT_WHOLE;
    if (!whole && axis.over != (rows ? PLAIT_OVER_ROWS : PLAIT_OVER_COLS) && others > 1)
        return refuse(rows ? "the rows are dealt over mesh columns"
                           : "the columns are dealt over mesh rows");
    if (!whole && axis.block == 0)
        return refuse("an axis is irregular");
    if (axis.length > INT_MAX)
        return refuse("the array has more than INT_MAX rows or columns");

    /* Dealt across a mesh dimension of one rank, an axis is whole too. */
    const bool crossed = axis.over == (rows ? PLAIT_OVER_COLS : PLAIT_OVER_ROWS);
    const int64_t all = axis.length > 0 ? axis.length : 1;
    const int block = (int)(whole || crossed || axis.block > INT_MAX ? all : axis.block);
    *d = (dimension){(int)axis.length, block, block, 0, 1};
    if (parts == 1 || dist.rows == 0 || dist.cols == 0)
        return PLAIT_OK;

    const int source = holder_of(dist, along, 0).part;
    d->source = source == PLAIT_ALL ? REPLICATED : source;
    const int64_t first = first_block_of(dist, along, axis.length, source);
    if (first < axis.length || first > block)
        d->first_block = (int)first;
    return PLAIT_OK;
}

static bool stands_for(grid g, const plait_mesh *mesh)
{
    const plait_position me = plait_mesh_position(mesh);
    if (me.row == PLAIT_NONE)
        return !is_member(g);
    return g.rows == plait_mesh_rows(mesh) && g.cols == plait_mesh_cols(mesh) &&
           g.my_row == me.row && g.my_col == me.col;
}

plait_status plait_to_scalapack(plait_array array, int context,
                                int descriptor[PLAIT_DESCRIPTOR_LENGTH])
{
    plait_status status = in_call(__func__, plait_array_check(array));
    if (status == PLAIT_OK)
        status = in_call(__func__, find_blacs(__builtin_return_address(0)));
    if (status != PLAIT_OK)
        return status;
    const plait_traits traits = plait_array_traits(array);
    const bool has_imaginary =
        array.type == PLAIT_COMPLEX_FLOAT || array.type == PLAIT_COMPLEX_DOUBLE;
    matrix a = {.grid = plait_grid_of(context)};
    if (!descriptor)
        return refuse("descriptor is NULL");
    if (!stands_for(a.grid, array.dist.mesh))
        return refuse("the grid does not match the array's mesh: see plait_blacs_grid");
    if (!plait_dist_is_grid(array.dist))
        return refuse("the array is tiled or a diagonal");
    if (traits.trapezoid || (traits.conjugated && has_imaginary))
        return refuse("the array is a triangular or conjugated view");

    status = describe_dimension(array.dist, PLAIT_ROWS, &a.rows);
    if (status == PLAIT_OK)
        status = describe_dimension(array.dist, PLAIT_COLS, &a.cols);
    if (status != PLAIT_OK)
        return status;

    /* A stride says nothing unless there is a second entry for it to reach. */
    const int64_t rows = plait_local_rows(array.dist);
    const int64_t cols = plait_local_cols(array.dist);
    const int64_t ld = rows > 0 && cols > 1 ? array.col_stride : rows > 0 ? rows : 1;
    if (rows > 1 && cols > 0 && array.row_stride != 1)
        return refuse("the array is not stored by columns");
    if (ld > INT_MAX)
        return refuse("the array's leading dimension is more than INT_MAX");
    a.ld = (int)ld;
    a.descriptor_type = a.rows.first_block == a.rows.block && a.cols.first_block == a.cols.block
                            ? PLAIN_BLOCKS
                            : WITH_FIRST_BLOCK;
    plait_write_descriptor(&a, descriptor);
    return PLAIT_OK;
}
