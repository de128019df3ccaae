/* The BLACS and ScaLAPACK install no header, so this one declares what plait uses of them. */
#ifndef PLAIT_BLACS_H
#define PLAIT_BLACS_H

#include <mpi.h>

/* What Cblacs_get can be asked for. */
enum { BLACS_DEFAULT_SYSTEM = 0, BLACS_SYSTEM_OF_GRID = 10 };

void Cblacs_get(int context, int what, int *value);
int Csys2blacs_handle(MPI_Comm comm);
MPI_Comm Cblacs2sys_handle(int system);
void Cfree_blacs_system_handle(int system);
void Cblacs_gridinit(int *context, const char *order, int rows, int cols);
void Cblacs_gridmap(int *context, const int *ranks, int ld, int rows, int cols);
void Cblacs_gridinfo(int context, int *rows, int *cols, int *my_row, int *my_col);
void Cblacs_gridexit(int context);
void Cblacs_exit(int keep_mpi);
void blacs_get_(const int *context, const int *what, int *value);

/* How the PBLAS report a bad argument. A program may replace both. */
void PB_Cwarn(int context, int line, const char *routine, const char *format, ...);
void PB_Cabort(int context, const char *routine, int info);

/* The routines that move matrices, by their Fortran interface and for any element type. */
typedef void gemr2d_routine(const int *m, const int *n, const void *a, const int *ia, const int *ja,
                            const int *desca, void *b, const int *ib, const int *jb,
                            const int *descb, const int *context);
typedef void trmr2d_routine(const char *uplo, const char *diag, const int *m, const int *n,
                            const void *a, const int *ia, const int *ja, const int *desca, void *b,
                            const int *ib, const int *jb, const int *descb, const int *context);
typedef void geadd_routine(const char *trans, const int *m, const int *n, const void *alpha,
                           const void *a, const int *ia, const int *ja, const int *desca,
                           const void *beta, void *c, const int *ic, const int *jc,
                           const int *descc);
typedef void tradd_routine(const char *uplo, const char *trans, const int *m, const int *n,
                           const void *alpha, const void *a, const int *ia, const int *ja,
                           const int *desca, const void *beta, void *c, const int *ic,
                           const int *jc, const int *descc);
typedef void tran_routine(const int *m, const int *n, const void *alpha, const void *a,
                          const int *ia, const int *ja, const int *desca, const void *beta, void *c,
                          const int *ic, const int *jc, const int *descc);

/* The two that also have a C interface. */
typedef void c_gemr2d_routine(int m, int n, const void *a, int ia, int ja, const int *desca,
                              void *b, int ib, int jb, const int *descb, int context);
typedef void c_trmr2d_routine(const char *uplo, const char *diag, int m, int n, const void *a,
                              int ia, int ja, const int *desca, void *b, int ib, int jb,
                              const int *descb, int context);

#endif
