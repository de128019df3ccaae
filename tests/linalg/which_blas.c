/* A program that is not linked to BLAS, for libraries.sh. It acts out its arguments in order, and
 * fails if one does not hold. */
#include <dlfcn.h>
#include <plait.h>
#include <stdlib.h>
#include <string.h>

static plait_mesh *mesh;

static plait_array whole(int64_t m, int64_t n, plait_scalar *entries)
{
    return plait_wrap(plait_multiscalar(mesh, 0, 0, m, n), PLAIT_COMPLEX_DOUBLE, entries, m);
}

static bool copies(void)
{
    plait_scalar from = 3, to = 0;
    return plait_copy(whole(1, 1, &from), whole(1, 1, &to)) == PLAIT_OK && to == 3;
}

/* Needs both BLAS and LAPACK. */
static bool computes(void)
{
    plait_scalar a[] = {4, plait_complex(0, 2), plait_complex(0, -2), 10}, x[] = {1, 1}, y[2];
    return plait_gemv(1, plait_conjugated(whole(2, 2, a)), whole(2, 1, x), 0, whole(2, 1, y)) ==
               PLAIT_OK &&
           y[0] == plait_complex(4, 2) && y[1] == plait_complex(10, -2) &&
           plait_cholesky(whole(2, 2, a), NULL) == PLAIT_OK && a[3] == 3;
}

static bool is_loaded(const char *word)
{
    FILE *maps = fopen("/proc/self/maps", "r");
    char line[4096];
    bool found = false;
    while (maps && fgets(line, sizeof line, maps))
        found |= strstr(line, word) != NULL;
    if (!maps || fclose(maps) != 0)
        exit(EXIT_FAILURE);
    return found;
}

static int (*openmp_threads)(void);
static int threads_seen;

void zswap_(void);

/* Takes the place of the BLAS's own. */
PLAIT_API void zswap_(void)
{
    threads_seen = openmp_threads();
}

static bool runs_with(int asked, int programs, int wanted)
{
    void (*set_threads)(int) = NULL;
    memcpy(&set_threads, &(void *){dlsym(RTLD_DEFAULT, "omp_set_num_threads")}, sizeof set_threads);
    memcpy(&openmp_threads, &(void *){dlsym(RTLD_DEFAULT, "omp_get_max_threads")},
           sizeof openmp_threads);
    set_threads(programs);
    plait_scalar a = 1, b = 2;
    return plait_set_tuning((plait_tuning){.threads = asked}) == PLAIT_OK &&
           plait_swap(whole(1, 1, &a), whole(1, 1, &b)) == PLAIT_OK && threads_seen == wanted &&
           openmp_threads() == programs;
}

static bool holds(const char *step)
{
    enum { MORE_THAN_CORES = 5000 };
    if (step[0] == '/')
        return dlopen(step, RTLD_NOW | RTLD_LOCAL) != NULL;
    if (strncmp(step, "lacks=", 6) == 0)
        return !is_loaded(step + 6);
    if (strcmp(step, "sees-no-blas") == 0)
        return !dlsym(RTLD_DEFAULT, "dgemm_");
    if (strcmp(step, "keeps-openmp-threads") == 0)
        return runs_with(0, MORE_THAN_CORES, 1) && runs_with(3, 2, 3) &&
               runs_with(PLAIT_PROGRAMS_THREADS, MORE_THAN_CORES, MORE_THAN_CORES);
    return strcmp(step, "copies") == 0 ? copies() : strcmp(step, "computes") == 0 && computes();
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    bool ok = plait_mesh_create(MPI_COMM_SELF, 1, 1, PLAIT_COL_MAJOR, &mesh) == PLAIT_OK;
    for (int i = 1; i < argc && ok; i++) {
        ok = holds(argv[i]);
        if (!ok)
            printf("This does not hold: %s. %s\n", argv[i], plait_last_error());
    }
    plait_mesh_free(mesh);
    MPI_Finalize();
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
