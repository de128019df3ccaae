#include "io/folder.h"

#include <dirent.h>
#include <ftw.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static char folder[PATH_MAX];
static char earlier_directory[PATH_MAX];

void enter_folder(MPI_Comm comm)
{
    const char *const parent = getenv("TMPDIR");
    snprintf(folder, sizeof folder, "%s/plait-XXXXXX", parent ? parent : "/tmp");
    if (rank_in(comm) == 0)
        expect(mkdtemp(folder) != NULL);
    MPI_Bcast(folder, sizeof folder, MPI_CHAR, 0, comm);
    if (!getcwd(earlier_directory, sizeof earlier_directory) || chdir(folder) != 0)
        MPI_Abort(comm, EXIT_FAILURE);
}

static int remove_entry(const char *path, const struct stat *facts, int kind, struct FTW *place)
{
    (void)facts, (void)kind, (void)place;
    return remove(path);
}

void leave_folder(MPI_Comm comm)
{
    expect(chdir(earlier_directory) == 0);
    MPI_Barrier(comm);
    if (rank_in(comm) == 0)
        expect(nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS) == 0);
}

int count_files(void)
{
    int count = -2;
    DIR *const listing = opendir(".");
    while (listing && readdir(listing))
        count++;
    if (listing)
        closedir(listing);
    return count;
}

void put_bytes(MPI_Comm comm, const char *path, const void *bytes, size_t count)
{
    MPI_Barrier(comm);
    if (rank_in(comm) == 0) {
        (void)remove(path); /* file systems flush a file that is truncated and written again */
        FILE *const file = fopen(path, "wb");
        expect(file && fwrite(bytes, 1, count, file) == count && fclose(file) == 0);
    }
    MPI_Barrier(comm);
}

void put_text(MPI_Comm comm, const char *path, const char *text)
{
    put_bytes(comm, path, text, strlen(text));
}

void put_npy(MPI_Comm comm, const char *path, const char *dictionary, const void *data,
             size_t bytes)
{
    const size_t length = strlen(dictionary);
    char *const file = allocate((int64_t)(11 + length + bytes), 1);
    sprintf(file, "\x93NUMPY\1%c%c%c%s", 0, (int)(length % 256), (int)(length / 256), dictionary);
    memcpy(file + 10 + length, data, bytes);
    put_bytes(comm, path, file, 10 + length + bytes);
    free(file);
}

char *get_bytes(const char *path, int64_t *count)
{
    struct stat facts = {0};
    FILE *const file = fopen(path, "rb");
    expect(file && fstat(fileno(file), &facts) == 0);
    char *const bytes = allocate(facts.st_size + 1, 1);
    *count = file ? (int64_t)fread(bytes, 1, (size_t)facts.st_size, file) : 0;
    if (file)
        fclose(file);
    return bytes;
}

plait_mesh *frugal_mesh(MPI_Comm comm)
{
    plait_mesh *mesh = NULL;
    expect_ok(plait_mesh_create(comm, 0, 0, PLAIT_ROW_MAJOR, &mesh));
    plait_options options = plait_get_options(mesh);
    options.scratch_limit = 64 * 1024;
    expect_ok(plait_set_options(mesh, options));
    return mesh;
}
