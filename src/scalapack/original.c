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
/* Once every object sees one BLACS, no call needs a search, or a look at its thread's storage. */
static const original *_Atomic common;
static _Thread_local const original *current;

typedef struct object_search {
    uintptr_t address;
    const char *file;
} object_search;

static int note_if_holder(struct dl_phdr_info *object, size_t size, void *context)
{
    (void)size;
    object_search *search = context;
    for (int i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD &&
            search->address - object->dlpi_addr - segment->p_vaddr < segment->p_memsz)
            search->file = object->dlpi_name;
    }
    return search->file != NULL;
}

/* The loader's own string, so one object always has the same; "" for the program, and NULL for
 * none. dladdr would also go through the object's symbols, which takes as long as a small call. */
static const char *object_at(const void *address)
{
    object_search search = {(uintptr_t)address, NULL};
    dl_iterate_phdr(note_if_holder, &search);
    return search.file;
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
                   .file = object_at(look_up(scope, landmark)),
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
    void *scope = plait_open_loaded(object_at(caller));
    const void *callers_scalapack = look_up(scope, landmark);
    const original *found = original_in(scope);
    if (!found && current && !callers_scalapack)
        return current;
    return found ? found : original_in(any_scope_with(callers_scalapack));
}

bool plait_find_original(const void *caller)
{
    enum { PAGE = 4096, REMEMBERED = 64 };
    static _Thread_local struct {
        uintptr_t page;
        const original *found;
    } callers[REMEMBERED];

    if (common)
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
    if (current && !current->scope)
        common = current;
    return current != NULL;
}

const original *plait_original(void)
{
    const original *for_all = common;
    return for_all ? for_all : current;
}

static bool is_shared_library(const original *scalapack)
{
    return scalapack->file && *scalapack->file;
}

/* Opening a library takes longer than a small call, so the loader's usual search comes first. The
 * handle is never closed, since the address is kept. */
static void *defined_by(const original *scalapack, const char *name)
{
    void *address = dlsym(RTLD_DEFAULT, name);
    if (object_at(address) == scalapack->file)
        return address;
    void *library = plait_open_loaded(scalapack->file);
    return library ? dlsym(library, name) : NULL;
}

plait_function *plait_original_routine(const char *name)
{
    const original *in_use = plait_original();
    /* The next in the loader's order may be another library that stands in for ScaLAPACK. */
    void *address = in_use->scope ? NULL : dlsym(RTLD_NEXT, name);
    if (!address && is_shared_library(in_use))
        address = defined_by(in_use, name);
    return object_at(address) == object_at(landmark) ? NULL : plait_as_function(address);
}

plait_function *plait_original_function(const char *name, plait_function *linked)
{
    const original *in_use = plait_original();
    return function_in(in_use ? in_use->scope : NULL, name, linked);
}

provenance plait_provenance_of(plait_function *function)
{
    const original *in_use = plait_original();
    void *address = NULL;
    memcpy(&address, &function, sizeof address);
    if (!in_use || !is_shared_library(in_use))
        return IN_EITHER;
    return object_at(address) == in_use->file ? IN_SCALAPACK : IN_PROGRAM;
}
