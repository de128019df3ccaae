/*
 * An array of Fortran or NumPy knows its type, shape and strides, where C has only a pointer.
 * These calls check such an array against what the library will read or write.
 *
 * A mistake on one rank must fail the call on all of them. So a wrap remembers it as a fault, and
 * any other call is made with an argument that the library is sure to refuse, after an objection
 * that gives the true reason.
 */
#ifndef BINDINGS_MEMORY_H
#define BINDINGS_MEMORY_H

#include <plait.h>

enum { BINDING_MOST_AXES = 15 };

typedef struct binding_memory {
    void *data;
    plait_type type; /* 0 if plait has no such type */
    int axes;        /* only the first BINDING_MOST_AXES are described */
    bool read_only;
    int64_t extents[BINDING_MOST_AXES];
    int64_t strides[BINDING_MOST_AXES]; /* in bytes */
    int64_t margins[BINDING_MOST_AXES]; /* layers of ghosts, which the extents include */
} binding_memory;

/* The first objection to a call is the reason for its failure. Returns false. */
bool binding_object(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* Follows each call that returns a status, and ends the objection to it. */
plait_status binding_conclude(plait_status status);

/* Whether a list has the length that the library will read. If not, objects. */
bool binding_has_length(const char *name, int64_t length, int64_t needed);
/* Whether the memory is contiguous, with its first axis fastest, and holds at least `count`
 * elements of the type. If not, objects. */
bool binding_holds(const char *name, const binding_memory *memory, plait_type type, int64_t count,
                   bool written);
/* Whether plait can use the elements at all. The format is NULL if it can. */
plait_fault binding_check_elements(const binding_memory *memory);
int64_t binding_size(const binding_memory *memory);
bool binding_is_contiguous(const binding_memory *memory);

/* An array that fails any call, for a reason whose text lasts as long as it does. The format may
 * show the two numbers with %lld. */
plait_array binding_refused(plait_dist dist, const char *format, int64_t value, int64_t limit);

/* The memory as a local matrix of rows x cols, with a stride of 1 along one axis. Memory with one
 * axis serves as a single row or column. Returns the fault, whose format is NULL if there is none.
 */
plait_fault binding_as_tile(const binding_memory *memory, int64_t rows, int64_t cols,
                            plait_tile *tile);

/* Whichever of the four plait_wrap calls suits the memory. */
plait_array binding_wrap(plait_dist dist, const binding_memory *memory);
/* The other way: this rank's share of an array, as a matrix. */
plait_status binding_share(plait_array a, binding_memory *share);

#endif
