/* Saving and loading among the hazards of a file system, and with wrong arguments. */
#include "io/folder.h"
#include "oracle/numbered.h"

#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

enum { N = 200 };

static plait_mesh *mesh;
static plait_array numbers, loaded;

static void begin(MPI_Comm comm)
{
    mesh = frugal_mesh(comm);
    numbers = numbered(in_blocks(mesh, N, N, 7));
    loaded = blank(in_blocks(mesh, N, N, 16));
    enter_folder(comm);
}

static void end(MPI_Comm comm)
{
    leave_folder(comm);
    FREE_ARRAYS(&numbers, &loaded);
    plait_mesh_free(mesh);
}

static void expect_numbers_in(const char *path)
{
    expect_ok(plait_fill(loaded, SENTINEL));
    expect_ok(plait_load(path, loaded));
    expect_equal(misnumbered(loaded), 0);
}

/* A limit on the size of files stands in for a full disk. It hits the first rank as it reserves
 * room, and any rank as it writes. */
static void a_failed_save_leaves_the_earlier_file(MPI_Comm comm)
{
    begin(comm);
    struct rlimit usual;
    getrlimit(RLIMIT_FSIZE, &usual);
    (void)signal(SIGXFSZ, SIG_IGN);
    const char *const paths[] = {"a.npy", "a.mtx"};
    for (int k = 0; k < COUNT(paths); k++) {
        expect_ok(plait_save(numbers, paths[k]));
        for (int full = 0; full < size_of(comm); full++) {
            if (rank_in(comm) == full)
                setrlimit(RLIMIT_FSIZE, &(struct rlimit){N * N * 4, usual.rlim_max});
            expect_common_error(
                comm, plait_save(plait_transposed(plait_upper(numbers, -N + 2)), paths[k]),
                PLAIT_ERR_FILE, "cannot write it: File too large");
            setrlimit(RLIMIT_FSIZE, &usual);
            expect_numbers_in(paths[k]);
        }
    }
    MPI_Barrier(comm);
    expect_equal(count_files(), COUNT(paths));
    end(comm);
}

static void links_and_permissions_survive(MPI_Comm comm)
{
    begin(comm);
    const mode_t mask = umask(022);
    struct stat facts;
    if (rank_in(comm) == 0)
        expect(mkdir("d", 0700) == 0 && symlink("b.npy", "d/a.npy") == 0 &&
               symlink("d/a.npy", "a.npy") == 0);
    expect_ok(plait_save(loaded, "a.npy"));
    if (rank_in(comm) == 0)
        expect(stat("d/b.npy", &facts) == 0 && (facts.st_mode & 0777) == 0644 &&
               chmod("d/b.npy", 0640) == 0);
    expect_ok(plait_save(numbers, "a.npy"));
    expect(lstat("a.npy", &facts) == 0 && S_ISLNK(facts.st_mode));
    expect(stat("d/b.npy", &facts) == 0 && (facts.st_mode & 0777) == 0640);
    expect_numbers_in("d/b.npy");
    umask(mask);
    end(comm);
}

static void any_name_is_a_name(MPI_Comm comm)
{
    begin(comm);
    char folder[NAME_MAX + 1];
    char long_path[2 * NAME_MAX + 2];
    snprintf(folder, sizeof folder, "%0*d", NAME_MAX, 0);
    snprintf(long_path, sizeof long_path, "%s/%0*d.npy", folder, NAME_MAX - 4, 1);
    expect_common_error(comm, plait_save(numbers, long_path), PLAIT_ERR_FILE,
                        "001.npy: cannot create it: No such file or directory");
    if (rank_in(comm) == 0)
        expect(mkdir(folder, 0700) == 0);
    const char *const paths[] = {long_path, "at 12:30.npy", "ufs:%s%n \xC3\xA9.npy", ".npy"};
    for (int k = 0; k < COUNT(paths); k++) {
        expect_ok(plait_save(numbers, paths[k]));
        expect(access(paths[k], R_OK) == 0);
        expect_numbers_in(paths[k]);
    }
    end(comm);
}

static void only_regular_files_are_used(MPI_Comm comm)
{
    begin(comm);
    if (rank_in(comm) == 0)
        expect(mkfifo("pipe.npy", 0600) == 0 && symlink("loop.npy", "loop.npy") == 0);
    expect_common_error(comm, plait_load("pipe.npy", loaded), PLAIT_ERR_FILE, "not a regular file");
    expect_common_error(comm, plait_save(numbers, "pipe.npy"), PLAIT_ERR_FILE,
                        "not a regular file");
    expect_common_error(comm, plait_save(numbers, "loop.npy"), PLAIT_ERR_FILE, "cannot create it");
    end(comm);
}

static void one_wrong_rank_fails_all(MPI_Comm comm)
{
    begin(comm);
    const bool last = rank_in(comm) == size_of(comm) - 1;
    plait_file_info info;
    expect_ok(plait_save(numbers, "a.npy"));
    expect_common_error(comm, plait_save(numbers, last ? NULL : "a.npy"), PLAIT_ERR_ARGUMENT,
                        "path is NULL");
    expect_common_error(comm, plait_load(last ? "b.npy" : "a.npy", loaded), PLAIT_ERR_MISMATCH,
                        "'b.npy' is not 'a.npy'");
    expect_common_error(comm, plait_inspect(mesh, "a.npy", last ? NULL : &info), PLAIT_ERR_ARGUMENT,
                        "info is NULL");
    expect_common_error(comm, plait_save(numbers, "a.csv"), PLAIT_ERR_ARGUMENT,
                        "plait_save: a.csv: the path must end in .npy or .mtx");
    plait_array freed = blank(loaded.dist);
    const plait_array stale = freed;
    plait_array_free(&freed);
    expect_common_error(comm, plait_load("a.npy", stale), PLAIT_ERR_ARGUMENT, "freed");
    expect_error(plait_inspect(NULL, "a.npy", &info), PLAIT_ERR_ARGUMENT, "NULL");

    /* As on a node that does not share the file system. */
    if (last)
        expect(mkdir("elsewhere", 0700) == 0 && chdir("elsewhere") == 0);
    expect_common_error(comm, plait_load("a.npy", loaded), PLAIT_ERR_FILE, "No such file");
    expect_common_error(comm, plait_save(loaded, "a.npy"), PLAIT_ERR_FILE, "No such file");
    if (last)
        put_text(MPI_COMM_SELF, "a.npy", "another file");
    expect_common_error(comm, plait_load("a.npy", loaded), PLAIT_ERR_FILE, "different files");
    expect_equal(count_of(loaded, SENTINEL), local_size(loaded));
    end(comm);
}

static void raw_calls_check_the_file(MPI_Comm comm)
{
    begin(comm);
    const plait_order order = PLAIT_COL_MAJOR;
    MPI_File file = MPI_FILE_NULL;
    expect_common_error(comm, plait_write_at(numbers, file, 0, order), PLAIT_ERR_ARGUMENT,
                        "MPI_FILE_NULL");
    MPI_File_open(comm, "raw", MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL, &file);
    expect_common_error(comm, plait_write_at(numbers, file, -1, order), PLAIT_ERR_ARGUMENT,
                        "offset is -1");
    expect_common_error(comm, plait_write_at(numbers, file, 0, (plait_order)0), PLAIT_ERR_ARGUMENT,
                        "order is 0");
    expect_common_error(comm, plait_write_at(numbers, file, rank_in(comm), order),
                        PLAIT_ERR_MISMATCH, "offset");
    expect_common_error(comm, plait_read_at(file, 0, order, loaded), PLAIT_ERR_ARGUMENT,
                        "writing only");
    expect_ok(plait_write_at(numbers, file, 100, order));
    MPI_File_close(&file);

    MPI_File_open(comm, "raw", MPI_MODE_RDONLY, MPI_INFO_NULL, &file);
    expect_common_error(comm, plait_read_at(file, 101, order, loaded), PLAIT_ERR_FILE,
                        "it has 320100 bytes, but its entries need 320101");
    MPI_File_set_view(file, 100, MPI_DOUBLE, MPI_DOUBLE, "native", MPI_INFO_NULL);
    expect_common_error(comm, plait_read_at(file, 0, order, loaded), PLAIT_ERR_ARGUMENT,
                        "consecutive bytes");
    expect_equal(count_of(loaded, SENTINEL), local_size(loaded));
    MPI_File_set_view(file, 60, MPI_BYTE, MPI_BYTE, "native", MPI_INFO_NULL);
    expect_ok(plait_read_at(file, 40, order, loaded));
    expect_equal(misnumbered(loaded), 0);
    MPI_File_close(&file);
    end(comm);
}

/* The file is sparse, so it takes no room. */
static void offsets_beyond_32_bits(MPI_Comm comm)
{
    begin(comm);
    const int64_t offset = (INT64_C(1) << 32) - 1000;
    MPI_File file = MPI_FILE_NULL;
    MPI_Offset size = 0;
    MPI_File_open(comm, "raw", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file);
    expect_ok(plait_write_at(numbers, file, offset, PLAIT_ROW_MAJOR));
    expect_ok(plait_read_at(file, offset, PLAIT_ROW_MAJOR, loaded));
    MPI_File_get_size(file, &size);
    expect_equal(size, offset + N * N * 8);
    expect_equal(misnumbered(loaded), 0);
    MPI_File_close(&file);
    end(comm);
}

#define must expect_ok

/* The example in docs/files.md. */
static void arrays_share_a_file(MPI_Comm comm)
{
    enum { HEADER_BYTES = 24 };
    begin(comm);
    const plait_array a = plait_cols(numbers, 0, 30);
    const plait_array b = plait_transposed(plait_cols(numbers, 30, N - 30));
    MPI_File file = MPI_FILE_NULL;
    MPI_File_open(comm, "state", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file);
    const int64_t second = HEADER_BYTES + a.dist.rows * a.dist.cols * plait_type_size(a.type);
    must(plait_write_at(a, file, HEADER_BYTES, PLAIT_COL_MAJOR));
    must(plait_write_at(b, file, second, PLAIT_ROW_MAJOR));
    MPI_File_close(&file);

    MPI_File_open(comm, "state", MPI_MODE_RDONLY, MPI_INFO_NULL, &file);
    expect_ok(plait_read_at(file, HEADER_BYTES, PLAIT_COL_MAJOR, loaded));
    expect_equal(misnumbered(loaded), 0);
    MPI_File_close(&file);
    end(comm);
}

int main(int argc, char **argv)
{
    const test tests[] = {
        TEST(a_failed_save_leaves_the_earlier_file, RANKS(2), without_shared_memory),
        TEST(links_and_permissions_survive, RANKS(2), default_settings),
        TEST(any_name_is_a_name, RANKS(2), default_settings),
        TEST(only_regular_files_are_used, RANKS(2), default_settings),
        TEST(one_wrong_rank_fails_all, RANKS(3), default_settings),
        TEST(offsets_beyond_32_bits, RANKS(2), default_settings),
        TEST(arrays_share_a_file, RANKS(3), default_settings),
        TEST(raw_calls_check_the_file, RANKS(3), default_settings)};
    return test_main(argc, argv, tests, COUNT(tests));
}
