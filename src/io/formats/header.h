/* The header of a file in either format, which its first bytes tell. */
#ifndef PLAIT_IO_HEADER_H
#define PLAIT_IO_HEADER_H

#include "io/binary.h"
#include "io/formats/mtx/mtx.h"

typedef struct file_header {
    int64_t file_bytes;
    shape shape;
    plait_type type; /* one that holds every entry */
    bool is_text;
    binary_layout binary; /* of a .npy file */
    mtx_header text;      /* of a Matrix Market file */
} file_header;

/* Local, in the "C" locale. Allocates nothing, whatever the header claims. */
plait_status plait_header_read(FILE *stream, int64_t file_bytes, file_header *header);

#endif
