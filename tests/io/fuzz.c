/*
 * Damages valid files at random, and gives them to the parsers and to plait_load.
 * With `--write-seeds FOLDER`, it writes the valid files there for libFuzzer instead.
 */
#include "io/folder.h"
#include "io/fuzz_target.h"
#include "oracle/seeds.h"

#include <stdlib.h>
#include <string.h>

enum { LONGEST_FILE = 512 };

typedef struct file {
    size_t size;
    uint8_t bytes[LONGEST_FILE];
} file;

#define FILE_OF(text)                                                                              \
    {                                                                                              \
        sizeof(text) - 1, text                                                                     \
    }
#define DATA "0123456789abcdef0123456789abcdef0123456789abcdef"

static const file originals[] = {
    FILE_OF("%%MatrixMarket matrix array real general\n% c\n2 3\n1\n-2.5\n3e1\n4D0\n\ninf\n6\n"),
    FILE_OF("%%MatrixMarket matrix array complex hermitian\r\n2 2\r\n1 0\r\n2 3\r\n4 0"),
    FILE_OF("%%MatrixMarket matrix array integer skew-symmetric\r3 3\r1\r2\r3\r"),
    FILE_OF("%%MatrixMarket matrix coordinate real general\n4 5 3\n1 1 1.5\n4 5 2 %\n2\t3 0\n"),
    FILE_OF("%%MatrixMarket matrix coordinate pattern symmetric\n9 9 3\n1 1\n9 2\n5 4\n"),
    FILE_OF("\x93NUMPY\1\0\x3A\0{'descr': '<f8', 'fortran_order': True, 'shape': (2, 3), }" DATA),
    FILE_OF("\x93NUMPY\2\0\x32\0\0\0{'shape':(9,),'descr':'>f2','fortran_order':False}" DATA),
    FILE_OF("\x93NUMPY\3\0\x35\0\0\0{'descr':'|u1','shape':(2,1,3),'fortran_order':False}" DATA)};

static const char *const insertions[] = {"\n",
                                         "\r",
                                         " ",
                                         "%",
                                         "-",
                                         ".",
                                         ",",
                                         "0",
                                         "1",
                                         "9",
                                         "e",
                                         "d",
                                         "(",
                                         "'",
                                         "nan(",
                                         "1e400",
                                         "9223372036854775807",
                                         "4294967296",
                                         "symmetric",
                                         "coordinate"};

static void damage(file *f, uint64_t *seed)
{
    const size_t at = (size_t)random_between(seed, 0, (int64_t)f->size);
    const char *const text = insertions[random_between(seed, 0, COUNT(insertions) - 1)];
    const size_t length = strlen(text);
    switch (random_between(seed, 0, 7)) {
    case 0:
        f->size = at;
        break;
    case 1:
        f->bytes[at] = (uint8_t)random_bits(seed);
        break;
    case 2:
        if (at < f->size)
            memmove(f->bytes + at, f->bytes + at + 1, --f->size - at);
        break;
    case 3:
    case 4:
        f->bytes[at] = (uint8_t)*text;
        break;
    default:
        memmove(f->bytes + at + length, f->bytes + at, f->size - at);
        memcpy(f->bytes + at, text, length);
        f->size += length;
    }
}

static file damaged_file(uint64_t *seed)
{
    file f = originals[random_between(seed, 0, COUNT(originals) - 1)];
    for (int64_t left = random_between(seed, 1, 3); left > 0; left--)
        damage(&f, seed);
    return f;
}

static void parse_many(MPI_Comm comm, uint64_t seed, const void *context)
{
    (void)comm, (void)context;
    int valid = 0;
    for (int i = 0; i < 1000; i++) {
        const file f = damaged_file(&seed);
        valid += parse_file(f.bytes, f.size);
    }
    expect(valid > 20 && valid < 500);
}

static void the_parsers_keep_their_promises(MPI_Comm comm)
{
    for (int i = 0; i < COUNT(originals); i++)
        expect_that(parse_file(originals[i].bytes, originals[i].size), "file %d is refused", i);
    for_seeds(comm, 100, parse_many, NULL);
}

static void load_one(MPI_Comm comm, uint64_t seed, const void *context)
{
    plait_mesh *const mesh = *(plait_mesh *const *)context;
    const file f = damaged_file(&seed);
    put_bytes(comm, "a", f.bytes, f.size);
    plait_file_info info;
    plait_status status = plait_inspect(mesh, "a", &info);
    if (status == PLAIT_OK && (info.rows < 0 || info.rows > 1000 || info.cols > 1000))
        return;
    if (status == PLAIT_OK) {
        plait_array a;
        expect_ok(plait_array_create(plait_block_cyclic(mesh, info.rows, info.cols, 1, 1, 0, 0),
                                     info.type, &a));
        status = plait_load("a", a);
        plait_array_free(&a);
    }
    /* Only a whole load can tell that both triangles are listed. */
    if (status != PLAIT_OK)
        expect_common_error(comm, status, PLAIT_ERR_FILE, ": a: ");
    if (status == PLAIT_OK || !strstr(plait_last_error(), "across the diagonal"))
        expect_equal(status == PLAIT_OK, parse_file(f.bytes, f.size));
}

static void all_ranks_judge_a_file_as_the_parsers_do(MPI_Comm comm)
{
    plait_mesh *const mesh = frugal_mesh(comm);
    enter_folder(comm);
    for_seeds(comm, 300, load_one, &mesh);
    leave_folder(comm);
    plait_mesh_free(mesh);
}

static int write_seeds(const char *folder)
{
    for (int i = 0; i < COUNT(originals); i++) {
        char path[4096];
        snprintf(path, sizeof path, "%s/seed-%d", folder, i);
        FILE *const stream = fopen(path, "wb");
        if (!stream)
            return EXIT_FAILURE;
        fwrite(originals[i].bytes, 1, originals[i].size, stream);
        fclose(stream);
    }
    return EXIT_SUCCESS;
}

int main(int argc, char **argv)
{
    if (argc == 3 && strcmp(argv[1], "--write-seeds") == 0)
        return write_seeds(argv[2]);
    const test tests[] = {
        TEST(the_parsers_keep_their_promises, RANKS(1), default_settings),
        TEST(all_ranks_judge_a_file_as_the_parsers_do, RANKS(2), default_settings)};
    return test_main(argc, argv, tests, COUNT(tests));
}
