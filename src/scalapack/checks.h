/*
 * Bad arguments, found and numbered as the PBLAS do it: each rank checks alone, and of several
 * faults the first in the argument list counts.
 */
#ifndef PLAIT_SCALAPACK_CHECKS_H
#define PLAIT_SCALAPACK_CHECKS_H

#include "matrix.h"

typedef struct verdict {
    int rank_of_fault; /* 100 * the argument's position + the descriptor's entry; 0 if none */
    char reason[200];  /* the PBLAS' own buffer takes 256 */
} verdict;

/* Positions count from 1, and entries as in a descriptor of type 2. Entry 0 is a scalar. */
enum { TYPE_ENTRY = 1, CONTEXT_ENTRY = 2 };
void plait_object(verdict *v, int position, int entry, const char *format, ...)
    __attribute__((format(printf, 4, 5)));

/* Returns the option in upper case. */
char plait_check_option(verdict *v, int position, const char *name, const char *option,
                        const char *allowed);
/* M is at `position`, and N follows it. */
void plait_check_sizes(verdict *v, int position, int m, int n);
/* The descriptor is at `position`, after the submatrix's row and column.
 * least_ld is what a rank with no entries must give. */
void plait_check_matrix(verdict *v, int position, char name, const matrix *a, int m, int n,
                        int least_ld);

/* Both report a failure through the PBLAS, which ends the job unless the program has replaced
 * their handler, and return whether all is well. */
bool plait_accept_arguments(const char *routine_name, int context, const verdict *v);
bool plait_accept_status(const char *routine_name, int context, plait_status status);

#endif
