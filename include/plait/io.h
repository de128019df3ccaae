/*
 * Files: NumPy's .npy, Matrix Market's .mtx, and raw entries in an MPI_File.
 *
 * Each call is collective over the mesh; other ranks may call too, and return at once. All ranks
 * pass the same path, and must see the same file there. Arrays may have any layout and be any view.
 * A file that is missing, truncated, malformed or cannot be written gives PLAIT_ERR_FILE, with its
 * path, the cause and, for text, the line.
 */
#ifndef PLAIT_IO_H
#define PLAIT_IO_H

#include <plait/array.h>
#include <plait/tensor.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The path's ending, .npy or .mtx, picks the format. Entries outside a trapezoid are saved as
 * zeros. An earlier file is replaced only once the new one is whole and on disk. */
PLAIT_API plait_status plait_save(plait_array a, const char *path);

/* The file's contents tell its format. It must have the array's shape, though a vector fills a row
 * as well as a column. Types are converted as in a copy. What the header and the file's size can
 * show is refused before the array is touched; a later fault leaves its entries unspecified. */
PLAIT_API plait_status plait_load(const char *path, plait_array a);

typedef struct plait_file_info {
    int64_t rows, cols; /* of an array that takes the file; -1 if it needs a tensor */
    int axes;           /* from 0 to 6 */
    int64_t lengths[6]; /* of those axes */
    plait_type type;    /* one that holds every entry */
    plait_order order;  /* PLAIT_COL_MAJOR if the first index runs fastest in the file */
    int64_t reserved_[4];
} plait_file_info;

/* Reads a file's header, and checks it against the file's size. Outside the mesh, and on failure,
 * *info is zeroed. */
PLAIT_API plait_status plait_inspect(plait_mesh *mesh, const char *path, plait_file_info *info);

/* The entries alone, in the array's type and the machine's byte order, column by column or row by
 * row, from byte `offset` on. Each rank passes its handle to the file, which has a view of
 * consecutive bytes, such as the default one. File pointers stay put, and nothing is synced. */
PLAIT_API plait_status plait_write_at(plait_array a, MPI_File file, int64_t offset,
                                      plait_order order);
PLAIT_API plait_status plait_read_at(MPI_File file, int64_t offset, plait_order order,
                                     plait_array a);

/* The same for tensors, in .npy files alone. Ghost cells are neither saved nor touched. With
 * PLAIT_COL_MAJOR the first index runs fastest in the file, and with PLAIT_ROW_MAJOR the last. */
PLAIT_API plait_status plait_tensor_save(plait_tensor t, const char *path);
PLAIT_API plait_status plait_tensor_load(const char *path, plait_tensor t);
PLAIT_API plait_status plait_tensor_write_at(plait_tensor t, MPI_File file, int64_t offset,
                                             plait_order order);
PLAIT_API plait_status plait_tensor_read_at(MPI_File file, int64_t offset, plait_order order,
                                            plait_tensor t);

#ifdef __cplusplus
}
#endif

#endif
