/* The header of NumPy's .npy format, in versions 1.0, 2.0 and 3.0. */
#ifndef PLAIT_IO_NPY_H
#define PLAIT_IO_NPY_H

#include "io/binary.h"

#define NPY_MAGIC "\x93NUMPY"

enum { LONGEST_WRITTEN_NPY_HEADER = 256 };

/* Reads the header of a file that starts with NPY_MAGIC, and checks it against the file's size. */
plait_status plait_npy_read_header(FILE *stream, int64_t file_bytes, shape *whole,
                                   binary_layout *layout);

/* Writes a header of version 1.0, and returns the layout that it describes. */
binary_layout plait_npy_format_header(const shape *whole, plait_type type, plait_order order,
                                      char header[LONGEST_WRITTEN_NPY_HEADER]);

#endif
