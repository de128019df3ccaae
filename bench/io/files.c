/*
 * Block-cyclic matrices to and from a file in the working directory, against collective MPI-IO
 * with a darray view. "save" ends with the file on disk under its final name, for both; "write"
 * only overwrites an open file; "load" reads from the page cache. Open MPI has two back ends:
 * OMPI_MCA_io=ompio or romio321 picks one for both contestants.
 */
#include "../harness/harness.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The length of the header that plait writes, which the peer is spared from reading. */
enum { OFFSET = 128 };

typedef struct problem {
    plait_array a;
    size_t share_bytes;
    int share;
    MPI_Datatype darray;
    char path[64], temporary[80];
    MPI_File open_file;
} problem;

static double value_at(const problem *p, int64_t row, int64_t col)
{
    return (double)(1 + row + p->a.dist.rows * col) / 7;
}

static void set_entry(int64_t row, int64_t col, void *entry, void *state)
{
    *(double *)entry = value_at(state, row, col);
}

static MPI_File open_file(const char *path, int mode)
{
    MPI_File file = MPI_FILE_NULL;
    MPI_File_open(MPI_COMM_WORLD, path, mode, MPI_INFO_NULL, &file);
    return file;
}

/* ---- The contestants ---- */

static void write_with_darray(const problem *p, MPI_File file)
{
    MPI_File_set_view(file, OFFSET, MPI_DOUBLE, p->darray, "native", MPI_INFO_NULL);
    MPI_File_write_all(file, p->a.data, p->share, MPI_DOUBLE, MPI_STATUS_IGNORE);
    MPI_File_set_view(file, 0, MPI_BYTE, MPI_BYTE, "native", MPI_INFO_NULL);
}

static void darray_save(void *state)
{
    const problem *const p = state;
    MPI_File file = open_file(p->temporary, MPI_MODE_CREATE | MPI_MODE_WRONLY);
    write_with_darray(p, file);
    MPI_File_sync(file);
    MPI_File_close(&file);
    MPI_Barrier(MPI_COMM_WORLD);
    if (bench_rank() == 0)
        (void)rename(p->temporary, p->path);
}

static void darray_write(void *state)
{
    const problem *const p = state;
    write_with_darray(p, p->open_file);
}

static void darray_load(void *state)
{
    const problem *const p = state;
    MPI_File file = open_file(p->path, MPI_MODE_RDONLY);
    MPI_File_set_view(file, OFFSET, MPI_DOUBLE, p->darray, "native", MPI_INFO_NULL);
    MPI_File_read_all(file, p->a.data, p->share, MPI_DOUBLE, MPI_STATUS_IGNORE);
    MPI_File_close(&file);
}

static void save(void *state)
{
    const problem *const p = state;
    bench_must(plait_save(p->a, p->path));
}

static void write_at(void *state)
{
    const problem *const p = state;
    bench_must(plait_write_at(p->a, p->open_file, OFFSET, PLAIT_COL_MAJOR));
}

static void load(void *state)
{
    const problem *const p = state;
    bench_must(plait_load(p->path, p->a));
}

/* ---- Spoiling and checking results ---- */

static void empty_the_file(void *state)
{
    const problem *const p = state;
    if (bench_rank() == 0)
        (void)!truncate(p->path, 0);
}

static void clear_the_array(void *state)
{
    const problem *const p = state;
    memset(p->a.data, 0, p->share_bytes);
}

static bool file_is_right(void *state)
{
    const problem *const p = state;
    const int64_t n = p->a.dist.rows;
    double *const column = bench_allocate((size_t)n * sizeof *column);
    FILE *const file = fopen(p->path, "rb");
    bool right = file != NULL;
    for (int64_t j = bench_rank(); right && j < n; j += bench_ranks()) {
        right = fseeko(file, OFFSET + j * n * (int64_t)sizeof *column, SEEK_SET) == 0 &&
                fread(column, sizeof *column, (size_t)n, file) == (size_t)n;
        for (int64_t i = 0; i < n; i++)
            right = right && column[i] == value_at(p, i, j);
    }
    if (file)
        (void)fclose(file);
    free(column);
    return right;
}

typedef struct inspection {
    const problem *of;
    bool right;
} inspection;

static void inspect_entry(int64_t row, int64_t col, void *entry, void *state)
{
    inspection *const so_far = state;
    so_far->right = so_far->right && *(double *)entry == value_at(so_far->of, row, col);
}

static bool array_is_right(void *state)
{
    inspection all = {state, true};
    bench_must(plait_fill_with(all.of->a, inspect_entry, &all));
    return all.right;
}

static bool text_is_right(void *state)
{
    clear_the_array(state);
    load(state);
    return array_is_right(state);
}

/* ---- The cases ---- */

static const struct task {
    const char *table;
    void (*plait)(void *), (*peer)(void *), (*reset)(void *);
    bool (*check)(void *);
} tasks[] = {{"save", save, darray_save, empty_the_file, file_is_right},
             {"load", load, darray_load, clear_the_array, array_is_right},
             {"write", write_at, darray_write, empty_the_file, file_is_right},
             /* Matrix Market, which has no peer here, and a smaller matrix. */
             {"save-text", save, NULL, empty_the_file, text_is_right},
             {"load-text", load, NULL, clear_the_array, array_is_right}};

static problem make_problem(plait_mesh *mesh, int n, int block, const char *ending)
{
    const plait_dist dist = plait_block_cyclic(mesh, n, n, block, block, 0, 0);
    problem p = {.share = (int)(plait_local_rows(dist) * plait_local_cols(dist))};
    p.share_bytes = (size_t)p.share * sizeof(double);
    p.a = plait_wrap(dist, PLAIT_DOUBLE, bench_allocate(p.share_bytes), plait_local_rows(dist));
    bench_must(plait_fill_with(p.a, set_entry, &p));
    MPI_Type_create_darray(bench_ranks(), bench_rank(), 2, (int[]){n, n},
                           (int[]){MPI_DISTRIBUTE_CYCLIC, MPI_DISTRIBUTE_CYCLIC},
                           (int[]){block, block},
                           (int[]){plait_mesh_rows(mesh), plait_mesh_cols(mesh)}, MPI_ORDER_FORTRAN,
                           MPI_DOUBLE, &p.darray);
    MPI_Type_commit(&p.darray);
    int job = (int)getpid();
    MPI_Bcast(&job, 1, MPI_INT, 0, MPI_COMM_WORLD);
    (void)snprintf(p.path, sizeof p.path, "bench-%d.%s", job, ending);
    (void)snprintf(p.temporary, sizeof p.temporary, "%s.part", p.path);
    return p;
}

static void race(const struct task *task, plait_mesh *mesh, int n, int block)
{
    char name[64];
    (void)snprintf(name, sizeof name, "n %d, block %d, %dx%d", n, block, plait_mesh_rows(mesh),
                   plait_mesh_cols(mesh));
    const bench_case which = {task->table, name, (double)sizeof(double) * n * n};
    if (!bench_wanted(which))
        return;
    problem p = make_problem(mesh, n, block, task->peer ? "npy" : "mtx");
    save(&p);
    p.open_file = task->plait == write_at ? open_file(p.path, MPI_MODE_WRONLY) : MPI_FILE_NULL;
    bench_contestant contestants[] = {{.name = "plait", .role = BENCH_PLAIT, .run = task->plait},
                                      {.name = "darray", .role = BENCH_PEER, .run = task->peer}};
    for (int i = 0; i < 2; i++) {
        contestants[i].state = &p;
        contestants[i].reset = task->reset;
        contestants[i].check = task->check;
    }
    bench_race(which, contestants, task->peer ? 2 : 1);
    if (p.open_file != MPI_FILE_NULL)
        MPI_File_close(&p.open_file);
    if (bench_rank() == 0)
        (void)remove(p.path);
    MPI_Type_free(&p.darray);
    free(p.a.data);
}

int main(int argc, char **argv)
{
    double n = 3550;
    const bench_option options[] = {{"n", "the order of the matrix", &n}};
    bench_begin(argc, argv, options, 1);
    MPI_File_set_errhandler(MPI_FILE_NULL, MPI_ERRORS_ARE_FATAL);
    const int blocks[] = {8, 48, 256};
    /* Columns that ranks share, and whole columns. A darray numbers its ranks row by row. */
    for (int split_columns = 1; split_columns >= 0; split_columns--) {
        plait_mesh *mesh = NULL;
        bench_must(plait_mesh_create(MPI_COMM_WORLD, !split_columns, split_columns, PLAIT_ROW_MAJOR,
                                     &mesh));
        for (size_t t = 0; t < sizeof tasks / sizeof *tasks; t++)
            for (size_t b = 0; b < sizeof blocks / sizeof *blocks; b++)
                if (tasks[t].peer || b == 0)
                    race(&tasks[t], mesh, (int)n / (tasks[t].peer ? 1 : 4), blocks[b]);
        plait_mesh_free(mesh);
    }
    return bench_end();
}
