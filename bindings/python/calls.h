/* The library's calls, as calls.awk lists them. A NULL name ends the table. */
#ifndef BINDINGS_PYTHON_CALLS_H
#define BINDINGS_PYTHON_CALLS_H

#include "common/tables.h"

/* A parameter or a result. KIND_HANDLE stands for any address, and KIND_CHAR for a text. */
typedef struct slot {
    kind kind;
    bool by_pointer;
    size_t size; /* of a struct */
} slot;

typedef struct call {
    const char *name;
    /* at[0] is the place for the result, and at[i] is the address of parameter i, or the
     * parameter itself if that is a pointer. */
    void (*make)(void *const *at);
    int parameters;
    const slot *slots; /* the result's, and then the parameters' */
} call;

extern const call binding_calls[];

#endif
