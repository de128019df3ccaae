#include "common/adapters.h"

#include <inttypes.h>
#include <stdlib.h>

/* The library refuses this type on all ranks, even for a rank that has nothing to move. */
#define NO_TYPE ((plait_type)0)

static int64_t capped_product(int64_t a, int64_t b)
{
    int64_t product = 0;
    return __builtin_mul_overflow(a, b, &product) ? INT64_MAX : product;
}

/* ---- MPI's handles ---- */

bool binding_mpi_is_running(void)
{
    int started = false;
    int finished = false;
    MPI_Initialized(&started);
    MPI_Finalized(&finished);
    return started && !finished;
}

MPI_Comm binding_comm(int handle)
{
    return binding_mpi_is_running() ? MPI_Comm_f2c(handle) : MPI_COMM_NULL;
}

MPI_File binding_file(int handle)
{
    return binding_mpi_is_running() ? MPI_File_f2c(handle) : MPI_FILE_NULL;
}

plait_status binding_mesh_comm(plait_mesh *mesh, plait_scope scope, int *handle)
{
    MPI_Comm comm = MPI_COMM_NULL;
    const plait_status status = plait_mesh_comm(mesh, scope, &comm);
    if (binding_mpi_is_running())
        *handle = MPI_Comm_c2f(comm);
    return status;
}

/* ---- Errors and arrays ---- */

void binding_set_error(const char *reason)
{
    plait_fail(PLAIT_ERR_ARGUMENT, "%s", reason);
}

void binding_global_indices(plait_dist dist, plait_along along, int64_t *indices)
{
    if (along == PLAIT_COLS)
        dist = plait_dist_transposed(dist);
    const int64_t count = plait_local_rows(dist);
    for (int64_t i = 0; i < count; i++)
        indices[i] = plait_global_row(dist, i);
}

plait_status binding_allocate(plait_mesh *mesh, plait_type type, int axes, const int64_t *extents,
                              binding_memory *memory)
{
    *memory = (binding_memory){.type = type, .axes = axes};
    int64_t bytes = plait_type_size(type);
    if (bytes == 0 || axes > BINDING_MOST_AXES)
        return plait_fail(PLAIT_ERR_ARGUMENT,
                          "plait_allocate: the array needs a type of plait's, and at most %d axes",
                          BINDING_MOST_AXES);
    for (int k = 0; k < axes; k++) {
        if (extents[k] < 0)
            return plait_fail(PLAIT_ERR_ARGUMENT,
                              "plait_allocate: an extent is %" PRId64 ", but must not be negative",
                              extents[k]);
        memory->extents[k] = extents[k];
        memory->strides[k] = bytes;
        bytes = capped_product(bytes, extents[k]);
    }
    return plait_allocate(mesh, bytes, &memory->data);
}

plait_status binding_print(plait_array a, char **text)
{
    size_t length = 0;
    *text = NULL;
    FILE *const stream = open_memstream(text, &length);
    const plait_status status = plait_print(a, stream);
    if (!stream || fclose(stream) != 0)
        return plait_fail(PLAIT_ERR_MEMORY, "plait_print: there is no memory left for the text");
    return status;
}

void binding_free(void *memory)
{
    free(memory);
}

/* ---- Maps ---- */

static int64_t slot_width(const binding_memory *memory)
{
    binding_memory slot = *memory;
    slot.axes -= slot.axes > 0;
    return binding_size(&slot);
}

/* Settles the width, and what the move needs of its arrays. The type is NO_TYPE if they lack it. */
static binding_slots check_slots(const plait_map *map, const binding_memory *v,
                                 const binding_memory *w, bool scatters, int64_t *width)
{
    const bool from_shapes = *width <= 0;
    if (from_shapes)
        *width = slot_width(v);
    const int64_t v_size = capped_product(plait_map_owned(map), *width);
    const int64_t w_size = capped_product(plait_map_count(map), *width);
    const bool fit = (!from_shapes || binding_has_length("a slot of w", slot_width(w), *width)) &&
                     binding_holds("v", v, v->type, v_size, scatters) &&
                     binding_holds("w", w, v->type, w_size, !scatters);
    return (binding_slots){fit ? v->type : NO_TYPE, scatters ? w_size : v_size,
                           scatters ? v_size : w_size};
}

plait_status binding_gather(plait_map *map, plait_op op, const binding_memory *v,
                            const binding_memory *w, int64_t width, plait_plan **plan,
                            binding_slots *needs)
{
    const binding_slots slots = check_slots(map, v, w, false, &width);
    if (plan)
        *needs = slots;
    if (op == PLAIT_REPLACE)
        return plan ? plait_plan_gather(map, slots.type, width, v->data, w->data, plan)
                    : plait_map_gather(map, slots.type, width, v->data, w->data);
    return plan ? plait_plan_gather_combine(map, slots.type, width, op, v->data, w->data, plan)
                : plait_map_gather_combine(map, slots.type, width, op, v->data, w->data);
}

plait_status binding_scatter(plait_map *map, plait_op op, const binding_memory *w,
                             const binding_memory *v, int64_t width, plait_plan **plan,
                             binding_slots *needs)
{
    const binding_slots slots = check_slots(map, v, w, true, &width);
    if (!plan)
        return plait_map_scatter(map, slots.type, width, op, w->data, v->data);
    *needs = slots;
    return plait_plan_scatter(map, slots.type, width, op, w->data, v->data, plan);
}

plait_status binding_bind_map(plait_plan *plan, binding_slots needs, const binding_memory *source,
                              const binding_memory *target)
{
    const bool fit = needs.type != NO_TYPE &&
                     binding_holds("source", source, needs.type, needs.source_size, false) &&
                     binding_holds("target", target, needs.type, needs.target_size, true);
    return plait_plan_bind_map(plan, fit ? source->data : NULL, fit ? target->data : NULL);
}

/* ---- All-to-all ---- */

/* Negative counts and offsets are left for the library to refuse. */
static int64_t end_of(const binding_parts *parts)
{
    int64_t end = 0;
    for (int64_t r = 0; r < parts->counts_length; r++) {
        int64_t last = 0;
        if (__builtin_add_overflow(parts->offsets ? parts->offsets[r] : end, parts->counts[r],
                                   &last))
            return INT64_MAX;
        if (parts->counts[r] > 0 && last > end)
            end = last;
    }
    return end;
}

static bool check_parts(MPI_Comm comm, const char *name, const binding_parts *parts,
                        plait_type type, bool written)
{
    int ranks = 0;
    if (comm == MPI_COMM_NULL)
        return false;
    MPI_Comm_size(comm, &ranks);
    if (parts->counts_length != ranks || (parts->offsets && parts->offsets_length != ranks))
        return binding_object("the %s counts and offsets need an entry for each of %d ranks", name,
                              ranks);
    return binding_holds(name, &parts->memory, type, end_of(parts), written);
}

plait_status binding_alltoall(MPI_Comm comm, const binding_parts *send,
                              const binding_parts *receive, int64_t *arrived)
{
    const plait_type type = send->memory.type;
    const bool fit = check_parts(comm, "send", send, type, false) &&
                     check_parts(comm, "receive", receive, type, true);
    const binding_parts *const out = fit ? send : &(binding_parts){0};
    const binding_parts *const in = fit ? receive : out;
    if (arrived)
        return plait_alltoall_up_to(comm, fit ? type : NO_TYPE, out->memory.data, out->counts,
                                    out->offsets, in->memory.data, in->counts, in->offsets,
                                    fit ? arrived : NULL);
    return plait_alltoall(comm, fit ? type : NO_TYPE, out->memory.data, out->counts, out->offsets,
                          in->memory.data, in->counts, in->offsets);
}

plait_status binding_alltoall_allocate(MPI_Comm comm, const binding_parts *send, void **received,
                                       int64_t *receive_counts, int64_t *total)
{
    if (!check_parts(comm, "send", send, send->memory.type, false))
        return plait_alltoall_allocate(comm, NO_TYPE, NULL, NULL, NULL, received, NULL, total);
    return plait_alltoall_allocate(comm, send->memory.type, send->memory.data, send->counts,
                                   send->offsets, received, receive_counts, total);
}

/* ---- Assembly, whose blocks are refused locally ---- */

int64_t binding_skip(void)
{
    return PLAIT_SKIP;
}

static plait_status check_block(const char *call, const binding_memory *block, plait_type type,
                                plait_indices rows, plait_indices cols, plait_tile *tile)
{
    const plait_fault fault = binding_as_tile(block, rows.count, cols.count, tile);
    if (fault.format) {
        plait_fail(PLAIT_ERR_ARGUMENT, fault.format, (long long)fault.value,
                   (long long)fault.limit);
        return plait_fail(PLAIT_ERR_ARGUMENT, "%s: block: %s", call, plait_last_error());
    }
    if (block->type != type)
        return plait_fail(PLAIT_ERR_ARGUMENT, "%s: block is of type %s, but the array of type %s",
                          call, plait_type_name(block->type), plait_type_name(type));
    if (tile->row_stride != 1)
        return plait_fail(PLAIT_ERR_ARGUMENT, "%s: block is not column-major", call);
    return PLAIT_OK;
}

plait_status binding_assembly_put(plait_assembly *assembly, plait_op op, plait_type type,
                                  plait_indices rows, plait_indices cols, plait_scalar alpha,
                                  const binding_memory *block)
{
    plait_tile tile;
    const plait_status status =
        check_block(op == PLAIT_REPLACE ? "plait_assembly_set" : "plait_assembly_add", block, type,
                    rows, cols, &tile);
    if (status != PLAIT_OK)
        return status;
    return plait_assembly_update(assembly, op, &rows, &cols, alpha, tile.data, tile.col_stride);
}

plait_status binding_assembly_get(plait_assembly *assembly, plait_type type, plait_indices rows,
                                  plait_indices cols, plait_scalar alpha, plait_scalar beta,
                                  const binding_memory *block)
{
    plait_tile tile;
    const plait_status status = check_block("plait_assembly_get", block, type, rows, cols, &tile);
    if (status != PLAIT_OK)
        return status;
    if (block->read_only)
        return plait_fail(PLAIT_ERR_ARGUMENT, "plait_assembly_get: block is read-only");
    return plait_assembly_get(assembly, rows, cols, alpha, beta, tile.data, tile.col_stride);
}
