/* What the module cannot say in Fortran: array descriptors, stopping the job, and weak links. */
#include "common/api.h"

#include <ISO_Fortran_binding.h>
#include <plait/scalapack.h>
#include <stdlib.h>

/* Their only callers are the interfaces in plait.f90. */
binding_memory fortran_memory(const CFI_cdesc_t *x);
PLAIT_API plait_array plait_fortran_wrap(plait_dist dist, const CFI_cdesc_t *x);
PLAIT_API plait_array plait_fortran_wrap_const(plait_dist dist, const CFI_cdesc_t *x);
bool fortran_read_number(const binding_memory *given, plait_scalar *number);
bool fortran_read_list(const binding_memory *given, int origin, int64_t *list);
bool fortran_write_indices(const binding_memory *given, int64_t count, const int64_t *list);
void fortran_stop(void);
plait_status fortran_from_scalapack(MPI_Comm comm, const int *descriptor, int length,
                                    const binding_memory *memory, plait_array *array);
plait_status fortran_to_scalapack(plait_array array, int context, int *descriptor, int length);
plait_status fortran_blacs_grid(plait_mesh *mesh, int *context);

/* ---- Descriptors ---- */

static plait_type type_of(const CFI_cdesc_t *x)
{
    /* No switch, since some compilers give several of these one value. */
    static const struct {
        CFI_type_t fortran;
        plait_type plait;
    } types[] = {{CFI_type_double, PLAIT_DOUBLE},
                 {CFI_type_float, PLAIT_FLOAT},
                 {CFI_type_double_Complex, PLAIT_COMPLEX_DOUBLE},
                 {CFI_type_float_Complex, PLAIT_COMPLEX_FLOAT},
                 {CFI_type_int, PLAIT_INT32},
                 {CFI_type_int32_t, PLAIT_INT32},
                 {CFI_type_int64_t, PLAIT_INT64},
                 {CFI_type_int8_t, PLAIT_BYTE}};
    for (size_t i = 0; i < sizeof types / sizeof *types; i++)
        if (types[i].fortran == x->type)
            return types[i].plait;
    return plait_opaque((int64_t)x->elem_len);
}

binding_memory fortran_memory(const CFI_cdesc_t *x)
{
    binding_memory made = {.data = x->base_addr, .type = type_of(x), .axes = x->rank};
    for (int k = 0; k < x->rank && k < BINDING_MOST_AXES; k++) {
        /* An assumed-size array has a last extent of -1, and gfortran lets empty ones have less. */
        made.extents[k] = x->dim[k].extent > 0 ? x->dim[k].extent : 0;
        made.strides[k] = x->dim[k].sm;
    }
    return made;
}

plait_array plait_fortran_wrap(plait_dist dist, const CFI_cdesc_t *x)
{
    const binding_memory memory = fortran_memory(x);
    return binding_wrap(dist, &memory);
}

plait_array plait_fortran_wrap_const(plait_dist dist, const CFI_cdesc_t *x)
{
    binding_memory memory = fortran_memory(x);
    memory.read_only = true;
    return binding_wrap(dist, &memory);
}

/* Fortran may give a pointer any strides, but only C can set them. A binding label belongs to one
 * interface, so there is a function for each type. */
static plait_status point(const binding_memory *memory, CFI_cdesc_t *x)
{
    static _Alignas(16) char nothing;
    const bool is_vector = x->rank == 1 && memory->axes == 2 && memory->extents[1] <= 1;
    if (type_of(x) != memory->type)
        return plait_fail(PLAIT_ERR_ARGUMENT,
                          "plait_pointer: the pointer is of type %s, but the array of type %s",
                          plait_type_name(type_of(x)), plait_type_name(memory->type));
    if (x->rank != memory->axes && !is_vector)
        return plait_fail(PLAIT_ERR_ARGUMENT,
                          "plait_pointer: the pointer has rank %d, but the array has %d axes",
                          x->rank, memory->axes);
    x->base_addr = memory->data ? memory->data : &nothing;
    for (int k = 0; k < x->rank; k++)
        x->dim[k] = (CFI_dim_t){.lower_bound = 1 - memory->margins[k],
                                .extent = is_vector ? binding_size(memory) : memory->extents[k],
                                .sm = memory->strides[k]};
    return PLAIT_OK;
}

#define POINT_AS(name)                                                                             \
    plait_status name(const binding_memory *memory, CFI_cdesc_t *x) __attribute__((alias("poin"    \
                                                                                         "t")))
POINT_AS(fortran_point_float);
POINT_AS(fortran_point_double);
POINT_AS(fortran_point_complex_float);
POINT_AS(fortran_point_complex_double);
POINT_AS(fortran_point_int32);
POINT_AS(fortran_point_int64);
POINT_AS(fortran_point_byte);

/* ---- Numbers of any type, and lists of either kind of integer with any stride ---- */

bool fortran_read_number(const binding_memory *given, plait_scalar *number)
{
    const void *const x = given->data;
    if (given->axes > 0)
        return false;
    if (given->type == PLAIT_INT32 || given->type == PLAIT_INT64)
        *number = given->type == PLAIT_INT32 ? *(const int32_t *)x : (double)*(const int64_t *)x;
    else if (given->type == PLAIT_FLOAT || given->type == PLAIT_DOUBLE)
        *number = given->type == PLAIT_FLOAT ? *(const float *)x : *(const double *)x;
    else if (given->type == PLAIT_COMPLEX_FLOAT)
        *number = *(const float _Complex *)x;
    else if (given->type == PLAIT_COMPLEX_DOUBLE)
        *number = *(const plait_scalar *)x;
    else
        return false;
    return true;
}

static bool is_list(const binding_memory *given)
{
    return given->axes <= 1 && (given->type == PLAIT_INT32 || given->type == PLAIT_INT64);
}

bool fortran_read_list(const binding_memory *given, int origin, int64_t *list)
{
    const int64_t count = is_list(given) ? binding_size(given) : 0;
    for (int64_t i = 0; i < count; i++) {
        const void *const entry = (const char *)given->data + i * given->strides[0];
        const int64_t value =
            given->type == PLAIT_INT32 ? *(const int32_t *)entry : *(const int64_t *)entry;
        list[i] = value > INT64_MIN ? value - origin : value;
    }
    return is_list(given);
}

bool fortran_write_indices(const binding_memory *given, int64_t count, const int64_t *list)
{
    for (int64_t i = 0; is_list(given) && i < count; i++) {
        void *const entry = (char *)given->data + i * given->strides[0];
        const int64_t index = list[i] < 0 ? 0 : list[i] + 1;
        if (given->type == PLAIT_INT64)
            *(int64_t *)entry = index;
        else if (index <= INT32_MAX)
            *(int32_t *)entry = (int32_t)index;
        else
            return false;
    }
    return is_list(given);
}

/* ---- Failure without a status ---- */

void fortran_stop(void)
{
    (void)fprintf(stderr, "%s\n", plait_last_error());
    if (binding_mpi_is_running())
        MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    exit(EXIT_FAILURE);
}

/* ---- ScaLAPACK ---- */

/* libplait_scalapack also replaces ScaLAPACK's own routines, so the program decides to link it. */
#pragma weak plait_from_scalapack
#pragma weak plait_to_scalapack
#pragma weak plait_blacs_grid

enum { TYPE_1_LENGTH = 9 };

static plait_status not_linked(const char *call)
{
    return plait_fail(PLAIT_ERR_ARGUMENT, "%s: link the program with plait-scalapack too", call);
}

static int length_of(const int *descriptor)
{
    return descriptor[0] == 2 ? PLAIT_DESCRIPTOR_LENGTH : TYPE_1_LENGTH;
}

plait_status fortran_from_scalapack(MPI_Comm comm, const int *descriptor, int length,
                                    const binding_memory *memory, plait_array *array)
{
    if (!plait_from_scalapack)
        return not_linked("plait_from_scalapack");
    const bool outside = length >= 2 && descriptor[1] == -1;
    const int needed = length >= 2 && !outside ? length_of(descriptor) : TYPE_1_LENGTH;
    const bool sound = (length >= needed || binding_has_length("descriptor", length, needed)) &&
                       binding_holds("the local array", memory, memory->type, 0, true);
    const plait_status status =
        plait_from_scalapack(comm, sound ? descriptor : NULL, memory->type, memory->data, array);
    if (status != PLAIT_OK)
        return status;
    const int64_t rows = plait_local_rows(array->dist);
    const int64_t cols = plait_local_cols(array->dist);
    const int64_t span = rows > 0 && cols > 0 ? (cols - 1) * array->col_stride + rows : 0;
    /* An assumed-size array has the size 0 here, and is taken on trust. */
    if (binding_size(memory) > 0 && binding_size(memory) < span)
        *array = binding_refused(array->dist,
                                 "the local array has %lld entries, but its descriptor needs %lld",
                                 binding_size(memory), span);
    return PLAIT_OK;
}

plait_status fortran_to_scalapack(plait_array array, int context, int *descriptor, int length)
{
    if (!plait_to_scalapack)
        return not_linked("plait_to_scalapack");
    int made[PLAIT_DESCRIPTOR_LENGTH] = {0};
    const plait_status status = plait_to_scalapack(array, context, made);
    if (status != PLAIT_OK)
        return status;
    if (length < length_of(made))
        return plait_fail(PLAIT_ERR_ARGUMENT,
                          "plait_to_scalapack: descriptor has %d entries, but needs %d", length,
                          length_of(made));
    for (int i = 0; i < length_of(made); i++)
        descriptor[i] = made[i];
    return PLAIT_OK;
}

plait_status fortran_blacs_grid(plait_mesh *mesh, int *context)
{
    return plait_blacs_grid ? plait_blacs_grid(mesh, context) : not_linked("plait_blacs_grid");
}
