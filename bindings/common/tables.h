/* The headers' constants and structs, as tables.awk lists them. A NULL name ends each table. */
#ifndef BINDINGS_TABLES_H
#define BINDINGS_TABLES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The C types that a binding tells apart. Every enum but the status is an int. */
typedef enum {
    KIND_VOID,
    KIND_CHAR,
    KIND_BOOL,
    KIND_INT,
    KIND_STATUS,
    KIND_INT64,
    KIND_REAL,
    KIND_COMPLEX,
    KIND_COMM,
    KIND_FILE,
    KIND_STRUCT,
    KIND_HANDLE
} kind;

typedef struct constant {
    const char *name, *fortran_name;
    int64_t value;
} constant;

typedef struct field {
    const char *name, *type;
    kind kind;
    bool is_pointer;
    size_t offset, element_size;
    size_t length; /* 0 unless it is an array */
} field;

typedef struct record {
    const char *name;
    size_t size;
    bool has_private;
    const field *fields; /* the public ones */
} record;

extern const constant binding_constants[];
extern const record binding_records[];

#endif
