/* How a binary file stores an entry, and how that becomes one of plait's types. */
#ifndef PLAIT_IO_ENCODING_H
#define PLAIT_IO_ENCODING_H

#include "io/call.h"

/* NumPy's letters. */
typedef enum {
    STORED_BOOLEAN = 'b',
    STORED_UNSIGNED = 'u',
    STORED_INTEGER = 'i',
    STORED_REAL = 'f',
    STORED_COMPLEX = 'c',
    STORED_OPAQUE = 'V'
} stored_kind;

typedef struct encoding {
    stored_kind kind;
    int64_t bytes;
    bool swapped; /* its byte order is not this machine's */
} encoding;

/* The way this machine stores a type. */
encoding plait_encoding_of(plait_type type);

/* Whether entries of the type are numbers, rather than bytes that can only be copied. */
bool plait_is_number(plait_type type);

/* The smallest type that holds such entries, or 0 if there is none. */
plait_type plait_encoding_type(encoding stored);

/* The type to decode into on the way to a target, or a refusal if a copy would not convert it. */
plait_status plait_encoding_bridge(encoding stored, plait_type target, plait_type *decoded);

/* Turns `count` stored entries into entries of the bridging type, in place. */
plait_status plait_decode(encoding stored, plait_type decoded, int64_t count, void *entries);

#endif
