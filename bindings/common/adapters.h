/* Calls of the library, with what a language has in place of C's pointers, handles and streams. */
#ifndef BINDINGS_ADAPTERS_H
#define BINDINGS_ADAPTERS_H

#include "common/memory.h"

bool binding_mpi_is_running(void);
/* From Fortran's handles, which mpi4py has too. They give null handles unless MPI is running. */
MPI_Comm binding_comm(int handle);
MPI_File binding_file(int handle);
/* plait_mesh_comm, with such a handle as the result. */
plait_status binding_mesh_comm(plait_mesh *mesh, plait_scope scope, int *handle);

/* plait_fail without variable arguments: sets the text of the last error. */
void binding_set_error(const char *reason);

/* The global index of each of this rank's rows or columns. */
void binding_global_indices(plait_dist dist, plait_along along, int64_t *indices);

/* plait_allocate for an array whose first axis is the fastest. */
plait_status binding_allocate(plait_mesh *mesh, plait_type type, int axes, const int64_t *extents,
                              binding_memory *memory);

/* plait_print, into a text that the caller gives to binding_free. */
plait_status binding_print(plait_array a, char **text);
void binding_free(void *memory);

/* The elements that a map's plan reads and writes. */
typedef struct binding_slots {
    plait_type type;
    int64_t source_size, target_size;
} binding_slots;

/* A slot is all but the last axis of v and w, unless width is positive. These make a plan if they
 * are given a place for it, and otherwise move the data. */
plait_status binding_gather(plait_map *map, plait_op op, const binding_memory *v,
                            const binding_memory *w, int64_t width, plait_plan **plan,
                            binding_slots *needs);
plait_status binding_scatter(plait_map *map, plait_op op, const binding_memory *w,
                             const binding_memory *v, int64_t width, plait_plan **plan,
                             binding_slots *needs);
plait_status binding_bind_map(plait_plan *plan, binding_slots needs, const binding_memory *source,
                              const binding_memory *target);

/* One side of an all-to-all. The offsets are NULL if the parts follow each other. */
typedef struct binding_parts {
    binding_memory memory;
    const int64_t *counts, *offsets;
    int64_t counts_length, offsets_length;
} binding_parts;

/* Given a list for the counts that arrived, as long as the others, it is plait_alltoall_up_to. */
plait_status binding_alltoall(MPI_Comm comm, const binding_parts *send,
                              const binding_parts *receive, int64_t *arrived);
/* receive_counts is NULL, or has as many entries as the send counts. */
plait_status binding_alltoall_allocate(MPI_Comm comm, const binding_parts *send, void **received,
                                       int64_t *receive_counts, int64_t *total);

int64_t binding_skip(void);
/* plait_assembly_update. `type` is that of the assembly's array. */
plait_status binding_assembly_put(plait_assembly *assembly, plait_op op, plait_type type,
                                  plait_indices rows, plait_indices cols, plait_scalar alpha,
                                  const binding_memory *block);
plait_status binding_assembly_get(plait_assembly *assembly, plait_type type, plait_indices rows,
                                  plait_indices cols, plait_scalar alpha, plait_scalar beta,
                                  const binding_memory *block);

#endif
