/* Watches MPI, to see which layouts go to a file straight from their memory, and that the others
 * pass through buffers within the scratch limit. */
#include "io/folder.h"
#include "oracle/numbered.h"

#include <stdlib.h>

enum { LIMIT = 64 * 1024, HEADER = 128 };

static struct {
    uintptr_t begin, end; /* of the user's memory */
    int64_t direct_bytes, longest_buffered;
} seen;

static void note(const void *buffer, int bytes)
{
    if ((uintptr_t)buffer >= seen.begin && (uintptr_t)buffer < seen.end)
        seen.direct_bytes += bytes;
    else if (bytes > seen.longest_buffered)
        seen.longest_buffered = bytes;
}

PLAIT_API int MPI_File_write_at(MPI_File fh, MPI_Offset offset, const void *buf, int count,
                                MPI_Datatype datatype, MPI_Status *status)
{
    note(buf, count);
    return PMPI_File_write_at(fh, offset, buf, count, datatype, status);
}

PLAIT_API int MPI_File_read_at(MPI_File fh, MPI_Offset offset, void *buf, int count,
                               MPI_Datatype datatype, MPI_Status *status)
{
    note(buf, count);
    return PMPI_File_read_at(fh, offset, buf, count, datatype, status);
}

static void expect_route(const char *name, plait_dist dist, int64_t padding, bool direct)
{
    describe_case("%s", name);
    const int64_t ld = plait_local_rows(dist) + padding;
    const int64_t size = ld * plait_local_cols(dist);
    double *const data = allocate(size, sizeof *data);
    const plait_array a = plait_wrap(dist, PLAIT_DOUBLE, data, ld);
    plait_array other = blank(in_blocks(dist.mesh, dist.rows, dist.cols, 50));
    number_entries(a);

    seen.begin = (uintptr_t)data;
    seen.end = (uintptr_t)(data + size);
    seen.direct_bytes = seen.longest_buffered = 0;
    expect_ok(plait_save(a, "a.npy"));
    expect_ok(plait_fill(a, SENTINEL));
    expect_ok(plait_load("a.npy", a));
    expect_equal(seen.direct_bytes, direct ? 2 * 8 * local_size(a) : 0);
    expect(seen.longest_buffered <= (direct ? HEADER : LIMIT / 4));
    expect_equal(misnumbered(a), 0);

    expect_ok(plait_load("a.npy", other));
    expect_equal(misnumbered(other), 0);
    plait_array_free(&other);
    free(data);
}

static void long_runs_need_no_copy(MPI_Comm comm)
{
    plait_mesh *const mesh = frugal_mesh(comm); /* of one row */
    enter_folder(comm);
    expect_route("wide blocks", plait_block_cyclic(mesh, 500, 470, 9, 50, 0, 1), 0, true);
    expect_route("narrow blocks", plait_block_cyclic(mesh, 500, 470, 9, 9, 0, 1), 0, false);
    expect_route("short padded columns", plait_block_cyclic(mesh, 500, 470, 9, 50, 0, 1), 1, false);
    expect_route("long padded columns", plait_block_cyclic(mesh, 20000, 7, 9, 2, 0, 0), 3, true);
    expect_route("long pieces of columns",
                 plait_multivector((plait_template){mesh, 30000}, 170000, 2, 7), 5, true);
    expect_route("duplicates", plait_multiscalar(mesh, PLAIT_ALL, PLAIT_ALL, 300, 300), 0, false);
    leave_folder(comm);
    plait_mesh_free(mesh);
}

int main(int argc, char **argv)
{
    const test tests[] = {TEST(long_runs_need_no_copy, RANKS(3), default_settings)};
    return test_main(argc, argv, tests, COUNT(tests));
}
