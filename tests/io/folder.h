/* A scratch folder that all ranks see, and small files in it. */
#ifndef TESTS_IO_FOLDER_H
#define TESTS_IO_FOLDER_H

#include "support/harness.h"

/* Collective. The folder is the working directory until it is left, which removes it. */
void enter_folder(MPI_Comm comm);
void leave_folder(MPI_Comm comm);
/* How many files it has. */
int count_files(void);

/* Collective. Rank 0 writes. */
void put_bytes(MPI_Comm comm, const char *path, const void *bytes, size_t count);
void put_text(MPI_Comm comm, const char *path, const char *text);
/* A .npy file of version 1.0 with this dictionary, unpadded. */
void put_npy(MPI_Comm comm, const char *path, const char *dictionary, const void *data,
             size_t bytes);

/* The whole file and a NUL, for free(). */
char *get_bytes(const char *path, int64_t *count);

/* Collective. A mesh of all ranks with the least scratch, so that small files take many rounds. */
plait_mesh *frugal_mesh(MPI_Comm comm);

#endif
