/* Follows the loader's own order: first the objects that all can see, then the caller's. */
#include "original.h"

#include <pthread.h>
#include <stdint.h>
#include <string.h>

/* It is in every ScaLAPACK and is not replaced, so it tells where the originals are. */
static const char landmark[] = "pdlaset_";

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static original known[MOST_ORIGINALS];
static int known_count;
static _Thread_local const original *current;

static Dl_info object_at(const void *address)
{
    Dl_info object;
    return address && dladdr(address, &object) ? object : (Dl_info){0};
}

static void *look_up(void *scope, const char *name)
{
    void *address = dlsym(RTLD_DEFAULT, name);
    return address || !scope ? address : dlsym(scope, name);
}

static plait_function *function_in(void *scope, const char *name, plait_function *linked)
{
    return linked ? linked : plait_as_function(look_up(scope, name));
}

static plait_function *gridinfo_in(void *scope)
{
    return function_in(scope, "Cblacs_gridinfo", (plait_function *)Cblacs_gridinfo);
}

/* Asked about no grid, the BLACS write -1, and so show how wide their integers are. */
static bool writes_64_bits(plait_function *gridinfo)
{
    typedef void wide_gridinfo(intptr_t, int64_t *, int64_t *, int64_t *, int64_t *);
    int64_t answers[4] = {0};
    ((wide_gridinfo *)gridinfo)(-1, &answers[0], &answers[1], &answers[2], &answers[3]);
    return answers[0] == -1;
}

/* The lock is held. Takes over the handle. */
static const original *original_in(void *scope)
{
    plait_function *gridinfo = gridinfo_in(scope);
    int i = 0;
    while (i < known_count && (plait_function *)known[i].gridinfo != gridinfo)
        i++;
    if (!gridinfo || i == MOST_ORIGINALS || i < known_count) {
        if (scope)
            dlclose(scope);
        return i < known_count ? &known[i] : NULL;
    }
    known[known_count++] =
        (original){.number = i,
                   .scope = scope,
                   .library = plait_open_loaded(object_at(look_up(scope, landmark)).dli_fname),
                   .has_64_bit_integers = writes_64_bits(gridinfo),
                   .is_mkl = look_up(scope, "PDLASET") != NULL, /* no other has that spelling */
                   .gridinfo = (__typeof__(Cblacs_gridinfo) *)gridinfo,
                   .get = (__typeof__(blacs_get_) *)function_in(scope, "blacs_get_",
                                                                (plait_function *)blacs_get_)};
    return &known[i];
}

/* An object that sees both the BLACS and a ScaLAPACK, which must be `wanted` unless that is NULL.
 */
static void *any_scope_with(const void *wanted)
{
    plait_object_walk walk = {0};
    for (void *scope; (scope = plait_open_next_object(&walk)); dlclose(scope)) {
        const void *found = gridinfo_in(scope) ? look_up(scope, landmark) : NULL;
        if (found && (!wanted || found == wanted))
            return scope;
    }
    return NULL;
}

/* The caller may not see the BLACS: MKL's ScaLAPACK leaves their choice to whoever loads it, and a
 * call in a function's last statement seems to come from that function's caller. */
static const original *original_of(const void *caller)
{
    if (gridinfo_in(NULL))
        return original_in(NULL);
    void *scope = plait_open_loaded(object_at(caller).dli_fname);
    const void *callers_scalapack = look_up(scope, landmark);
    const original *found = original_in(scope);
    if (!found && current && !callers_scalapack)
        return current;
    return found ? found : original_in(any_scope_with(callers_scalapack));
}

bool plait_find_original(const void *caller)
{
    enum { PAGE = 4096, REMEMBERED = 256 };
    static _Thread_local struct {
        uintptr_t page;
        const original *found;
    } callers[REMEMBERED];

    if (current && !current->scope)
        return true;
    const uintptr_t page = (uintptr_t)caller / PAGE;
    const size_t at = page % REMEMBERED;
    if (callers[at].page != page || !callers[at].found) {
        pthread_mutex_lock(&lock);
        callers[at].found = original_of(caller);
        callers[at].page = page;
        pthread_mutex_unlock(&lock);
    }
    current = callers[at].found;
    return current != NULL;
}

const original *plait_original(void)
{
    return current;
}

plait_function *plait_original_routine(const char *name)
{
    /* The next in the loader's order may be another library that stands in for ScaLAPACK. */
    void *address = current->scope ? NULL : dlsym(RTLD_NEXT, name);
    if (!address && current->library)
        address = dlsym(current->library, name);
    return object_at(address).dli_fbase == object_at(landmark).dli_fbase
               ? NULL
               : plait_as_function(address);
}

plait_function *plait_original_function(const char *name, plait_function *linked)
{
    return function_in(current ? current->scope : NULL, name, linked);
}

provenance plait_provenance_of(plait_function *function)
{
    void *address = NULL;
    memcpy(&address, &function, sizeof address);
    if (!current || !current->library)
        return IN_EITHER;
    return object_at(address).dli_fbase == object_at(dlsym(current->library, landmark)).dli_fbase
               ? IN_SCALAPACK
               : IN_PROGRAM;
}
