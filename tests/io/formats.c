/* Small files with worked answers: what plait writes, what it reads, and what it refuses. */
#include "io/folder.h"
#include "oracle/numbered.h"

#include <complex.h>
#include <stdlib.h>
#include <string.h>

#define BANNER "%%MatrixMarket matrix "
#define DOUBLES "{'descr': '<f8', 'fortran_order': False, "

static plait_mesh *mesh;

static void begin(MPI_Comm comm)
{
    mesh = frugal_mesh(comm);
    enter_folder(comm);
}

static void end(MPI_Comm comm)
{
    leave_folder(comm);
    plait_mesh_free(mesh);
}

static plait_array new_array(plait_type type, int64_t rows, int64_t cols)
{
    plait_array a;
    expect_ok(plait_array_create(in_blocks(mesh, rows, cols, 1), type, &a));
    expect_ok(plait_fill(a, type == PLAIT_BYTE ? 0 : SENTINEL));
    return a;
}

/* ---- What is written: later releases must read exactly these bytes ---- */

static void expect_stored(MPI_Comm comm, const char *path, const char *wanted, int64_t bytes)
{
    plait_array a = numbered(in_blocks(mesh, 2, 3, 1));
    int64_t found = 0;
    expect_ok(plait_save(a, path));
    char *const file = get_bytes(path, &found);
    expect(found == bytes && memcmp(file, wanted, (size_t)bytes) == 0);
    free(file);

    put_bytes(comm, path, wanted, (size_t)bytes);
    expect_ok(plait_fill(a, SENTINEL));
    expect_ok(plait_load(path, a));
    expect_equal(misnumbered(a), 0);
    plait_array_free(&a);
}

static void the_stored_formats_stay_as_they_are(MPI_Comm comm)
{
    begin(comm);
    const char text[] = BANNER "array real general\n2 3\n0\n1\n2\n3\n4\n5\n";
    expect_stored(comm, "a.MTX", text, sizeof text - 1);
    const double entries[] = {0, 1, 2, 3, 4, 5};
    char binary[128 + sizeof entries];
    sprintf(binary, "\x93NUMPY\1%c\x76%c%-117s\n", 0, 0,
            "{'descr': '<f8', 'fortran_order': True, 'shape': (2, 3), }");
    memcpy(binary + 128, entries, sizeof entries);
    expect_stored(comm, "a.npy", binary, sizeof binary);
    end(comm);
}

static void row_major_arrays_are_saved_in_that_order(MPI_Comm comm)
{
    begin(comm);
    plait_array a = numbered(in_blocks(mesh, 9, 7, 2));
    plait_file_info info;
    expect_ok(plait_save(plait_transposed(a), "a.npy"));
    expect_ok(plait_inspect(mesh, "a.npy", &info));
    expect(info.order == PLAIT_ROW_MAJOR && info.type == PLAIT_DOUBLE && info.axes == 2);
    expect(info.rows == 7 && info.cols == 9 && info.lengths[0] == 7 && info.lengths[1] == 9);
    plait_array_free(&a);
    end(comm);
}

/* ---- What is read ---- */

/* Each is 2 x 2, and its entries are given row by row. */
static const struct {
    const char *text;
    double complex entries[4];
} readable[] = {
    {BANNER "array real general\n2 2\n1\n3\n2\n4\n", {1, 2, 3, 4}},
    {"\xEF\xBB\xBF\r\n%%matrixmarket\tMATRIX Array  DOUBLE General \r\n%\r\n\r\n % 7 7\r\n"
     "\t2\t2 % sizes\r\n +1.\r\n\r\n% 9\r\n.3D+01%c\r\n20E-1 \r\n0x4",
     {1, 2, 3, 4}},
    {"%MatrixMarket matrix array integer general\r2 2\r1\r3.0\r\r2e0\r004\r\r", {1, 2, 3, 4}},
    {BANNER "array real symmetric\n2 2\n1\n2\n3\n", {1, 2, 2, 3}},
    {BANNER "array integer skew-symmetric\n2 2\n5\n", {0, -5, 5, 0}},
    {BANNER "array complex hermitian\n2 2\n1 0\n2 3\n4 0\n", {1, 2 - 3 * I, 2 + 3 * I, 4}},
    {BANNER "coordinate real general\n2 2 0", {0, 0, 0, 0}},
    {BANNER "coordinate real general\n2 2 3\n1 2 5\n2 1 1\n1.0 2e0 .5\n", {0, 5.5, 1, 0}},
    {BANNER "coordinate pattern symmetric\n2 2 2\n2 1\n2 2\n", {0, 1, 1, 1}},
    {BANNER "coordinate real hermitian\n2 2 1\n1 2 7\n", {0, 7, 7, 0}},
    {BANNER "coordinate complex symmetric\n2 2 1\n2 1 1 2\n", {0, 1 + 2 * I, 1 + 2 * I, 0}},
    {BANNER "coordinate complex skew-symmetric\n2 2 2\n2 1 1 2\n1 1 0 0\n",
     {0, -1 - 2 * I, 1 + 2 * I, 0}}};

static void matrix_market_is_read_as_people_write_it(MPI_Comm comm)
{
    begin(comm);
    for (int k = 0; k < COUNT(readable); k++) {
        describe_case("%s", readable[k].text);
        put_text(comm, "a.txt", readable[k].text);
        plait_array a = new_array(PLAIT_COMPLEX_DOUBLE, 2, 2);
        expect_ok(plait_load("a.txt", a));
        for (int i = 0; i < 4; i++) {
            const double complex *const entry = plait_at(a, i / 2, i % 2);
            expect(!entry || *entry == readable[k].entries[i]);
        }
        plait_array_free(&a);
    }
    end(comm);
}

/* Chunks start within numbers, within long comments and between CR and LF. */
static void lines_are_counted_across_chunks(MPI_Comm comm)
{
    enum { ENTRIES = 6000, COMMENT = 20000 };
    begin(comm);
    char *const text = allocate(20 * ENTRIES + 4 * COMMENT, 1);
    char *last =
        text + sprintf(text, "%sarray real general\r\n%%%*d\r\n100 60", BANNER, COMMENT, 1);
    for (int k = 0; k < ENTRIES; k++)
        last += sprintf(last, k % 2000 == 7 ? "\r\n%d\r\n%%%*d" : "\r\n%d", k, COMMENT, 1);
    plait_array a = blank(in_blocks(mesh, 100, 60, 7));
    put_text(comm, "a.mtx", text);
    expect_ok(plait_load("a.mtx", a));
    expect_equal(misnumbered(a), 0);

    last[-2] = 'x';
    put_text(comm, "a.mtx", text);
    expect_common_error(comm, plait_load("a.mtx", a), PLAIT_ERR_FILE,
                        "plait_load: a.mtx: line 6006: '59x9' is not a number");
    sprintf(last - 4, "%*d", 5000, 1);
    put_text(comm, "a.mtx", text);
    expect_common_error(comm, plait_load("a.mtx", a), PLAIT_ERR_FILE,
                        "line 6006: it is longer than 4096 characters");
    free(text);
    plait_array_free(&a);
    end(comm);
}

static void vectors_fill_rows_and_columns(MPI_Comm comm)
{
    begin(comm);
    const double entries[] = {0, 1, 2};
    const char *const headers[] = {DOUBLES "'shape': (3,)}", DOUBLES "'shape': (1, 3, 1), }\n",
                                   " {u\"shape\" :(3L , ),\"fortran_order\":True,\n'descr':'=f8'}"};
    for (int k = 0; k < COUNT(headers); k++) {
        plait_array column = blank(in_blocks(mesh, 3, 1, 1));
        plait_array row = blank(in_blocks(mesh, 1, 3, 1));
        plait_file_info info;
        put_npy(comm, "v.npy", headers[k], entries, sizeof entries);
        expect_ok(plait_load("v.npy", column));
        expect_ok(plait_load("v.npy", row));
        expect_equal(misnumbered(column) + misnumbered(row), 0);
        expect_ok(plait_inspect(mesh, "v.npy", &info));
        expect(info.rows == 3 && info.cols == 1 && info.axes == (k == 1 ? 3 : 1));
        FREE_ARRAYS(&column, &row);
    }
    end(comm);
}

/* ---- What is refused ---- */

typedef struct refusal {
    const char *text, *words;
} refusal;

static const refusal bad_text_headers[] = {
    {"", "a: it is empty"},
    {"1,2\n3,4\n", "starts with '1,2' in place of %%MatrixMarket"},
    {"\x1F\x8B\x08", "compressed with gzip"},
    {"PK\x03\x04", "a zip archive"},
    {"\xFF\xFE%", "UTF-16"},
    {BANNER "array real\n2 2\n", "line 1: the banner has 4 words"},
    {"%%MatrixMarket vector array real general\n", "'vector' in place of matrix"},
    {BANNER "dense real general\n", "'dense' in place of array or coordinate"},
    {BANNER "array r\033al general\n", "'r\\x1Bal' in place of real"},
    {BANNER "array real upper\n", "'upper' in place of general"},
    {BANNER "array pattern general\n2 2\n", "a pattern needs the format coordinate"},
    {BANNER "array real general\n% no more", "line 2: it is truncated: the line of sizes"},
    {BANNER "array real general\n\n2 2 4\n", "line 3: the line of sizes has 3 numbers"},
    {BANNER "array real general\n2 -2\n", "line 2: the size -2 is not"},
    {BANNER "array real general\n2 2.5\n", "'2.5' is not an integer"},
    {BANNER "array real general\n2 99999999999999999999\n", "too large for int64"},
    {BANNER "array real symmetric\n2 3\n", "a symmetric matrix is square, not 2 x 3"},
    {BANNER "array real general\n2 2\n1\n2\n3\n", "line 2: it is truncated"},
    {BANNER "array real symmetric\n1000000000000000 1000000000000000\n1\n", "truncated"},
    {BANNER "coordinate real general\n2 2 1000000000000000\n1 1 1\n", "truncated"}};

static const refusal bad_npy_headers[] = {
    {"", "a dictionary expected at byte 10"},
    {DOUBLES "}", "lacks the key 'shape'"},
    {DOUBLES "'shape': (2, 2), 'x': 1}", "the unknown key 'x'"},
    {DOUBLES "'descr': '<f4'}", "a second key 'descr'"},
    {DOUBLES "'shape': (2, 2)} x", "nothing but padding"},
    {DOUBLES "'shape': (2, -2)}", "a length expected"},
    {DOUBLES "'shape': (2 2)}", "a comma expected"},
    {DOUBLES "'shape': (2, 3)}", "it is truncated: it has 99 bytes, but its entries need 115"},
    {DOUBLES "'shape': (1, 1, 1, 1, 1, 2, 2)}", "more than 6 axes"},
    {DOUBLES "'shape': (4294967296, 4294967296)}", "its entries need over"},
    {DOUBLES "'shape': (0, 18446744073709551620)}", "which is over 2^60"},
    {"{'fortran_order': 1}", "True or False expected"},
    {"{'descr': [('x', '<f8')]}", "records with fields"},
    {"{'descr': '|O'}", "the type '|O'"},
    {"{'descr': '<f16'}", "the type '<f16'"},
    {"{'descr': '<f8", "the end of a string"}};

static const refusal bad_entries[] = {
    {BANNER "array real general\n2 2\n1.0\n2.0\n3.0\n",
     "line 5: it is truncated: it ends after 3 of 4"},
    {BANNER "array real general\n2 2\n1\n2\n3\n4\n\n5\n",
     "line 8: there are more entries than the 4"},
    {BANNER "array real general\n2 2\n1 2\n3 4\n", "line 3: '1 2' has 2 numbers, but"},
    {BANNER "array real general\n2 2\n1\n2,5\n3\n4\n",
     "line 4: '2,5' is not a number: use a decimal"},
    {BANNER "array real general\n2 2\n1\n2\n1d999\n4\n", "line 5: '1d999' is too large"},
    {BANNER "array integer general\n2 2\n1\n2\nnan\n4\n", "line 5: 'nan' is not an integer"},
    {BANNER "coordinate real general\n2 2 1\n0 1 1\n", "line 3: the row is 0, which is not from 1"},
    {BANNER "coordinate real general\n2 2 1\n1 3 1\n", "line 3: the column is 3"},
    {BANNER "coordinate real skew-symmetric\n2 2 1\n1 1 1\n", "line 3: a skew-symmetric matrix"},
    {BANNER "coordinate integer skew-symmetric\n2 2 1\n2 1 -9223372036854775808", "line 3: int64"},
    {BANNER "coordinate real symmetric\n2 2 2\n1 2 1\n2 1 1\n",
     "line 4: the entry is across the diagonal from that of line 3"}};

static void expect_refused_untouched(MPI_Comm comm, const char *path, plait_array a,
                                     const char *words)
{
    plait_file_info info;
    expect_common_error(comm, plait_inspect(mesh, path, &info), PLAIT_ERR_FILE, words);
    expect_common_error(comm, plait_load(path, a), PLAIT_ERR_FILE, words);
    expect_equal(count_of(a, SENTINEL), local_size(a));
}

static void bad_headers_leave_the_target_alone(MPI_Comm comm)
{
    begin(comm);
    const double entries[4] = {0};
    plait_array a = new_array(PLAIT_DOUBLE, 2, 2);
    expect_refused_untouched(comm, "absent.npy", a, "absent.npy: cannot open it: No such file");
    expect_refused_untouched(comm, ".", a, "it is a directory");
    for (int k = 0; k < COUNT(bad_text_headers); k++) {
        put_text(comm, "a", bad_text_headers[k].text);
        expect_refused_untouched(comm, "a", a, bad_text_headers[k].words);
    }
    for (int k = 0; k < COUNT(bad_npy_headers); k++) {
        put_npy(comm, "a", bad_npy_headers[k].text, entries, sizeof entries);
        expect_refused_untouched(comm, "a", a, bad_npy_headers[k].words);
    }
    put_bytes(comm, "a", "\x93NUMPY\4\0\0\0", 10);
    expect_refused_untouched(comm, "a", a, "version 4.0");
    put_bytes(comm, "a", "\x93NUMPY\2\0\xFF\xFF\xFF\xFF{", 13);
    expect_refused_untouched(comm, "a", a, "its header needs 4294967307");
    plait_array_free(&a);
    end(comm);
}

static void bad_entries_are_named_with_their_line(MPI_Comm comm)
{
    begin(comm);
    plait_array a = new_array(PLAIT_DOUBLE, 2, 2);
    for (int k = 0; k < COUNT(bad_entries); k++) {
        put_text(comm, "a", bad_entries[k].text);
        expect_common_error(comm, plait_load("a", a), PLAIT_ERR_FILE, bad_entries[k].words);
    }
    plait_array_free(&a);
    end(comm);
}

static void the_target_must_suit_the_file(MPI_Comm comm)
{
    begin(comm);
    plait_array reals = new_array(PLAIT_DOUBLE, 2, 3);
    plait_array complexes = new_array(PLAIT_COMPLEX_FLOAT, 2, 3);
    plait_array integers = new_array(PLAIT_INT32, 2, 3);
    plait_array bytes = new_array(PLAIT_BYTE, 2, 3);
    for (int k = 0; k < 2; k++) {
        const char *const path = k ? "a.mtx" : "a.npy";
        expect_ok(plait_fill(complexes, 1));
        expect_ok(plait_save(complexes, path));
        expect_common_error(comm, plait_load(path, reals), PLAIT_ERR_ARGUMENT,
                            "entries, which cannot be converted to double");
        expect_common_error(comm, plait_load(path, plait_transposed(reals)), PLAIT_ERR_ARGUMENT,
                            "its shape is 2 x 3, but the target's is 3 x 2");
        expect_common_error(comm, plait_load(path, plait_conjugated(complexes)), PLAIT_ERR_ARGUMENT,
                            "conjugated");
        expect_equal(count_of(reals, SENTINEL), local_size(reals));
        expect_ok(plait_save(reals, path));
        expect_common_error(comm, plait_load(path, integers), PLAIT_ERR_ARGUMENT, "to int32");
        expect_common_error(comm, plait_load(path, bytes), PLAIT_ERR_ARGUMENT, "to byte");
    }
    expect_common_error(comm, plait_save(bytes, "a.mtx"), PLAIT_ERR_ARGUMENT, "only numbers");
    put_text(comm, "a", BANNER "coordinate integer general\n2 3 1\n1 1 3000000000\n");
    expect_common_error(comm, plait_load("a", integers), PLAIT_ERR_ARGUMENT,
                        "line 3: int32 cannot hold 3000000000");
    const int64_t large[6] = {3000000000, [5] = -1};
    put_npy(comm, "a", "{'descr': '=u8', 'fortran_order': True, 'shape': (2, 3)}", large,
            sizeof large);
    expect_common_error(comm, plait_load("a", reals), PLAIT_ERR_FILE,
                        "it holds 18446744073709551615");
    put_npy(comm, "a", "{'descr': '|V8', 'fortran_order': True, 'shape': (2, 3)}", large,
            sizeof large);
    expect_common_error(comm, plait_load("a", reals), PLAIT_ERR_ARGUMENT, "it holds 8-byte opaque");
    put_npy(comm, "a", "{'descr': '=i8', 'fortran_order': True, 'shape': (2, 3)}", large,
            sizeof large);
    expect_common_error(comm, plait_load("a", integers), PLAIT_ERR_ARGUMENT, "plait_load: a: ");
    FREE_ARRAYS(&reals, &complexes, &integers, &bytes);
    end(comm);
}

int main(int argc, char **argv)
{
    const unsigned ranks = RANKS(1) | RANKS(3);
    const test tests[] = {TEST(the_stored_formats_stay_as_they_are, ranks, default_settings),
                          TEST(row_major_arrays_are_saved_in_that_order, ranks, default_settings),
                          TEST(matrix_market_is_read_as_people_write_it, ranks, default_settings),
                          TEST(lines_are_counted_across_chunks, ranks, default_settings),
                          TEST(vectors_fill_rows_and_columns, ranks, default_settings),
                          TEST(bad_headers_leave_the_target_alone, ranks, default_settings),
                          TEST(bad_entries_are_named_with_their_line, ranks, default_settings),
                          TEST(the_target_must_suit_the_file, ranks, default_settings)};
    return test_main(argc, argv, tests, COUNT(tests));
}
