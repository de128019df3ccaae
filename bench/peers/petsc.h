/* Starting PETSc, for the programs that race it. They have these only if configure found it. */
#ifndef BENCH_PEERS_PETSC_H
#define BENCH_PEERS_PETSC_H

/* Collective. PETSc's calls lie between these two. */
void petsc_begin(void);
void petsc_end(void);

/* Ends the job with a message if a call has returned an error. */
void petsc_must(int code);

#endif
