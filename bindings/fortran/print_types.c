/* Prints the headers' constants and structs as Fortran, with the compiler's values and offsets. */
#include "common/tables.h"

#include <inttypes.h>
#include <mpi.h>
#include <stdio.h>
#include <string.h>

static const char *access_of(const char *name)
{
    return strncmp(name, "plait_", 6) == 0 || strncmp(name, "PLAIT_", 6) == 0 ? "public"
                                                                              : "private";
}

/* Whole words where they fit, so that the type is aligned as the struct is. */
static void print_private(size_t from, size_t to)
{
    while (from < to) {
        const size_t to_word = 8 - from % 8;
        const size_t words = from % 8 == 0 ? (to - from) / 8 : 0;
        const size_t bytes = to - from < to_word ? to - from : to_word;
        printf("    integer(c_int%d_t), private :: from_byte_%zu(%zu) = 0\n", words ? 64 : 8, from,
               words ? words : bytes);
        from += words ? 8 * words : bytes;
    }
}

static void print_field(const field *f)
{
    static const char *const intrinsic[][2] = {
        [KIND_CHAR] = {"character(kind=c_char)", "c_null_char"},
        [KIND_BOOL] = {"logical(c_bool)", ".false._c_bool"},
        [KIND_INT] = {"integer(c_int)", "0"},
        [KIND_STATUS] = {"integer(c_int)", "0"},
        [KIND_INT64] = {"integer(c_int64_t)", "0"},
        [KIND_REAL] = {"real(c_double)", "0"},
        [KIND_COMPLEX] = {"complex(c_double_complex)", "0"},
        [KIND_COMM] = {"integer(comm_kind)", "0"},
        [KIND_FILE] = {"integer(file_kind)", "0"}};
    char shape[32] = "";
    if (f->length > 0)
        (void)snprintf(shape, sizeof shape, "(%zu)", f->length);
    /* It would count from 0. The procedures give such an index from 1. */
    const bool hidden = f->kind == KIND_INT64 && strcmp(f->name, "first") == 0;
    if (f->kind == (f->is_pointer ? KIND_HANDLE : KIND_STRUCT))
        printf("    type(%s) :: %s%s = %s()\n", f->type, f->name, shape, f->type);
    else if (f->is_pointer)
        printf("    type(c_ptr) :: %s%s = c_null_ptr\n", f->name, shape);
    else
        printf("    %s%s :: %s%s = %s\n", intrinsic[f->kind][0], hidden ? ", private" : "", f->name,
               shape, intrinsic[f->kind][1]);
}

static void print_record(const record *r)
{
    size_t end = 0;
    printf("type, bind(C), %s :: %s\n", access_of(r->name), r->name);
    for (const field *f = r->fields; f->name; f++) {
        if (r->has_private)
            print_private(end, f->offset);
        print_field(f);
        end = f->offset + f->element_size * (f->length ? f->length : 1);
    }
    if (r->has_private)
        print_private(end, r->size);
    printf("end type\n");
}

int main(void)
{
    /* An MPI's handles are pointers or ints. */
    printf("integer, parameter :: comm_kind = c_int%zu_t\n", 8 * sizeof(MPI_Comm));
    printf("integer, parameter :: file_kind = c_int%zu_t\n", 8 * sizeof(MPI_File));
    for (const constant *c = binding_constants; c->name; c++)
        printf("integer, parameter, %s :: %s = %" PRId64 "\n", access_of(c->name), c->fortran_name,
               c->value);
    for (const record *r = binding_records; r->name; r++)
        print_record(r);
    return fflush(stdout) != 0;
}
