#include "linalg/local/library.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#ifndef BLAS_FILES
#define BLAS_FILES
#endif
#ifndef RTLD_DEEPBIND
#define RTLD_DEEPBIND 0
#endif

static const char *const configured_files[] = {BLAS_FILES NULL};
enum { FILE_COUNT = sizeof configured_files / sizeof *configured_files };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_bool is_open;
/* Handles of the loader: where the program's BLAS is, if anywhere, and the configured files. */
static void *programs_own, *configured[FILE_COUNT];
/* The program's BLAS has 64-bit integers, so the configured LAPACK must not reach it by name. */
static bool global_blas_is_wide;

/* Asks for the largest of n entries, where n is 1 in 32 bits, and not positive in 64. */
static bool has_32_bit_integers(void *handle)
{
    typedef int index_of_largest(const void *n, const double *x, const void *step);
    index_of_largest *idamax = (index_of_largest *)plait_as_function(dlsym(handle, "idamax_"));
    const bool little_endian = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__;
    _Alignas(int64_t) const int32_t n[2] = {little_endian ? 1 : 0, little_endian ? -1 : 1};
    _Alignas(int64_t) const int32_t step[2] = {1, 0};
    /* With the other byte order, n is 0 in 32 bits and 1 in 64. */
    return idamax && (idamax(n, &(double){1}, step) == 1) == little_endian;
}

/* 0 unless a BLAS is within the handle's reach. Of several, that of ScaLAPACK is the one that the
 * program means for distributed matrices. */
static int merit_of(void *handle)
{
    if (!handle || !dlsym(handle, "dgemm_") || !has_32_bit_integers(handle))
        return 0;
    return 1 + (dlsym(handle, "dpotrf_") ? 1 : 0) + (dlsym(handle, "pdgemm_") ? 2 : 0);
}

static void *best_private_blas(void)
{
    void *best = NULL;
    int best_merit = 0;
    plait_object_walk walk = {0};
    for (void *handle; (handle = plait_open_next_object(&walk));) {
        const int merit = merit_of(handle);
        void *unwanted = merit > best_merit ? best : handle;
        if (merit > best_merit) {
            best = handle;
            best_merit = merit;
        }
        if (unwanted)
            dlclose(unwanted);
    }
    return best;
}

static void *find_programs_own(void)
{
    void *global = dlopen(NULL, RTLD_LAZY);
    if (merit_of(global) > 0)
        return global;
    global_blas_is_wide = global && dlsym(global, "dgemm_");
    return best_private_blas();
}

static void *open_file(const char *file)
{
    const int mode = RTLD_LAZY | RTLD_LOCAL | (global_blas_is_wide ? RTLD_DEEPBIND : 0);
    void *handle = dlopen(file, mode);
    const char *slash = strrchr(file, '/');
    return handle || !slash ? handle : dlopen(slash + 1, mode); /* it may have been moved */
}

/* The lock is held. */
static void *look_up(const char *name)
{
    void *address = programs_own ? dlsym(programs_own, name) : NULL;
    for (int i = 0; !address && configured_files[i]; i++) {
        if (!configured[i])
            configured[i] = open_file(configured_files[i]);
        address = configured[i] ? dlsym(configured[i], name) : NULL;
    }
    return address;
}

static void *address_of(const char *name)
{
    pthread_mutex_lock(&lock);
    if (!programs_own && !atomic_load(&is_open))
        programs_own = find_programs_own();
    void *address = look_up(name);
    pthread_mutex_unlock(&lock);
    return address;
}

plait_status plait_blas_open(void)
{
#ifndef BLAS_IS_LINKED
    if (atomic_load(&is_open))
        return PLAIT_OK;
    const char *missing = !address_of("dgemm_") ? "BLAS" : !address_of("dpotrf_") ? "LAPACK" : NULL;
    if (missing)
        return plait_fail(
            PLAIT_ERR_ARGUMENT, "the program has loaded no %s with 32-bit integers, and %s%s",
            missing, configured_files[0] ? "plait cannot open " : "plait was built without one",
            configured_files[0] ? configured_files[FILE_COUNT - 2] : "");
    atomic_store(&is_open, true);
#endif
    return PLAIT_OK;
}

plait_function *plait_blas_routine(const char *name)
{
    void *address = address_of(name);
    if (!address) {
        fprintf(stderr, "plait: the BLAS and LAPACK in use have no routine %s\n", name);
        abort();
    }
    return plait_as_function(address);
}

plait_function *plait_blas_extension(const char *name)
{
    Dl_info holder;
    void *gemm = address_of("dgemm_");
    void *handle = gemm && dladdr(gemm, &holder) ? plait_open_loaded(holder.dli_fname) : NULL;
    /* The loader does not know the program itself by its name. */
    return plait_as_function(dlsym(handle ? handle : RTLD_DEFAULT, name));
}
