/* The shared objects that the program has loaded. Python and other hosts of plug-ins load them out
 * of each other's sight, so a search by name must ask each. It is all inline, because the stand-in
 * for ScaLAPACK searches too, and is a library of its own. */
#ifndef PLAIT_LOADED_OBJECTS_H
#define PLAIT_LOADED_OBJECTS_H

#include <dlfcn.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

typedef void plait_function(void);

static inline plait_function *plait_as_function(void *address)
{
    plait_function *function = NULL;
    memcpy(&function, &address, sizeof function);
    return function;
}

/* NULL if it is not loaded. The handle keeps the object loaded until dlclose. */
static inline void *plait_open_loaded(const char *file)
{
    return file && *file ? dlopen(file, RTLD_LAZY | RTLD_NOLOAD) : NULL;
}

/* Starts zeroed. */
typedef struct plait_object_walk {
    int visited, to_skip;
    char file[4096];
} plait_object_walk;

#ifdef __ELF__
#include <link.h>

static inline int plait_note_object(struct dl_phdr_info *object, size_t size, void *user)
{
    (void)size;
    plait_object_walk *walk = user;
    if (walk->to_skip-- > 0)
        return 0;
    (void)snprintf(walk->file, sizeof walk->file, "%s", object->dlpi_name);
    return 1;
}

static inline bool plait_name_next_object(plait_object_walk *walk)
{
    walk->to_skip = walk->visited++;
    return dl_iterate_phdr(plait_note_object, walk);
}
#else
static inline bool plait_name_next_object(plait_object_walk *walk)
{
    (void)walk;
    return false;
}
#endif

/* The handle of the next object, for dlclose, or NULL after the last. The names are fetched one by
 * one, because dlopen inside dl_iterate_phdr can deadlock with another thread's. */
static inline void *plait_open_next_object(plait_object_walk *walk)
{
    void *handle = NULL;
    while (!handle && plait_name_next_object(walk))
        handle = plait_open_loaded(walk->file);
    return handle;
}

#endif
