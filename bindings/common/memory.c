#include "common/memory.h"

#include <inttypes.h>
#include <stdarg.h>

/* ---- Objections ---- */

static _Thread_local bool objected;

bool binding_object(const char *format, ...)
{
    if (objected)
        return false;
    char reason[256];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(reason, sizeof reason, format, arguments);
    va_end(arguments);
    plait_explain_failure(reason);
    objected = true;
    return false;
}

plait_status binding_conclude(plait_status status)
{
    if (objected)
        plait_explain_failure(NULL);
    objected = false;
    return status;
}

bool binding_has_length(const char *name, int64_t length, int64_t needed)
{
    return length == needed ||
           binding_object("%s has %" PRId64 " entries, but needs %" PRId64, name, length, needed);
}

/* ---- Elements ---- */

static uintptr_t alignment_of(plait_type type)
{
    const bool is_complex = type == PLAIT_COMPLEX_FLOAT || type == PLAIT_COMPLEX_DOUBLE;
    const bool is_number = is_complex || type == PLAIT_FLOAT || type == PLAIT_DOUBLE ||
                           type == PLAIT_INT32 || type == PLAIT_INT64;
    return is_number ? (uintptr_t)plait_type_size(type) / (is_complex ? 2 : 1) : 1;
}

plait_fault binding_check_elements(const binding_memory *memory)
{
    if (plait_type_size(memory->type) == 0)
        return (plait_fault){"the local array's elements are of no type that plait has", 0, 0};
    if (memory->axes > BINDING_MOST_AXES)
        return (plait_fault){"the local array has too many axes", 0, 0};
    if (binding_size(memory) > 0 && (uintptr_t)memory->data % alignment_of(memory->type) != 0)
        return (plait_fault){"the local array is not aligned for its type", 0, 0};
    return (plait_fault){0};
}

int64_t binding_size(const binding_memory *memory)
{
    int64_t size = 1;
    for (int k = 0; k < memory->axes && k < BINDING_MOST_AXES; k++)
        size *= memory->extents[k];
    return size;
}

bool binding_is_contiguous(const binding_memory *memory)
{
    int64_t stride = plait_type_size(memory->type);
    for (int k = 0; k < memory->axes; k++) {
        if (memory->extents[k] > 1 && memory->strides[k] != stride)
            return binding_size(memory) == 0;
        stride *= memory->extents[k];
    }
    return true;
}

bool binding_holds(const char *name, const binding_memory *memory, plait_type type, int64_t count,
                   bool written)
{
    const plait_fault fault = binding_check_elements(memory);
    if (fault.format)
        return binding_object("%s: %s", name, fault.format);
    if (memory->type != type)
        return binding_object("%s is of type %s, but must be of type %s", name,
                              plait_type_name(memory->type), plait_type_name(type));
    if (written && memory->read_only)
        return binding_object("%s is read-only, but would be written", name);
    if (!binding_is_contiguous(memory))
        return binding_object("%s is not contiguous", name);
    return binding_size(memory) >= count || binding_has_length(name, binding_size(memory), count);
}

/* ---- Matrices ---- */

plait_array binding_refused(plait_dist dist, const char *format, int64_t value, int64_t limit)
{
    if (!dist.fault_.format)
        dist.fault_ = (plait_fault){format, value, limit};
    return plait_wrap(dist, PLAIT_BYTE, NULL, 1);
}

static plait_fault check_shape(const binding_memory *memory, int64_t rows, int64_t cols)
{
    if (memory->axes > 2 || (memory->axes < 2 && rows != 1 && cols != 1))
        return (plait_fault){"the local array needs two axes, for %lld x %lld entries", rows, cols};
    if (memory->axes < 2 && binding_size(memory) != rows * cols)
        return (plait_fault){"the local array has %lld entries, but needs %lld",
                             binding_size(memory), rows * cols};
    if (memory->axes == 2 && memory->extents[0] != rows)
        return (plait_fault){"the local array has %lld rows, but needs %lld", memory->extents[0],
                             rows};
    if (memory->axes == 2 && memory->extents[1] != cols)
        return (plait_fault){"the local array has %lld columns, but needs %lld", memory->extents[1],
                             cols};
    return (plait_fault){0};
}

plait_fault binding_as_tile(const binding_memory *memory, int64_t rows, int64_t cols,
                            plait_tile *tile)
{
    *tile = (plait_tile){memory->data, 1, rows > 1 ? rows : 1};
    plait_fault fault = binding_check_elements(memory);
    /* Nothing is read of an empty share, and programs often give it a dummy of one element. */
    if (fault.format || rows == 0 || cols == 0)
        return fault;
    fault = check_shape(memory, rows, cols);
    if (fault.format)
        return fault;

    /* The stride of an axis of length 1 means nothing, and NumPy makes it anything. */
    const int64_t size = plait_type_size(memory->type);
    const int64_t down = rows > 1 ? memory->strides[0] : size;
    const int64_t across = cols > 1 ? memory->strides[memory->axes - 1] : size;
    if (down == size && across % size == 0 && (cols == 1 || across / size >= rows))
        tile->col_stride = cols > 1 ? across / size : rows;
    else if (across == size && down % size == 0 && down / size >= cols)
        *tile = (plait_tile){memory->data, down / size, 1};
    else
        return (plait_fault){"the local array's strides are %lld and %lld bytes, but one must be "
                             "an element and the other must span that axis",
                             down, across};
    return fault;
}

plait_array binding_wrap(plait_dist dist, const binding_memory *memory)
{
    plait_tile tile;
    const plait_fault fault =
        binding_as_tile(memory, plait_local_rows(dist), plait_local_cols(dist), &tile);
    if (fault.format)
        return binding_refused(dist, fault.format, fault.value, fault.limit);
    if (tile.row_stride == 1)
        return memory->read_only ? plait_wrap_const(dist, memory->type, tile.data, tile.col_stride)
                                 : plait_wrap(dist, memory->type, tile.data, tile.col_stride);
    return memory->read_only
               ? plait_wrap_const_row_major(dist, memory->type, tile.data, tile.row_stride)
               : plait_wrap_row_major(dist, memory->type, tile.data, tile.row_stride);
}

plait_status binding_share(plait_array a, binding_memory *share)
{
    const plait_status status = plait_array_check(a);
    if (status != PLAIT_OK)
        return status;
    if (!plait_dist_is_grid(a.dist))
        return plait_fail(PLAIT_ERR_ARGUMENT, "tiles and diagonals are not one local matrix");
    const plait_traits traits = plait_array_traits(a);
    if (traits.conjugated)
        return plait_fail(PLAIT_ERR_ARGUMENT, "a conjugated view has no storage with its values");
    const int64_t size = plait_type_size(a.type);
    *share = (binding_memory){.data = a.data,
                              .type = a.type,
                              .axes = 2,
                              .read_only = traits.read_only,
                              .extents = {plait_local_rows(a.dist), plait_local_cols(a.dist)},
                              .strides = {a.row_stride * size, a.col_stride * size}};
    return PLAIT_OK;
}
