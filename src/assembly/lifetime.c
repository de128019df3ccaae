/* Opening and closing an assembly. */
#include "assembly/assembly.h"
#include "copy/plan/spare_buffer.h"

#include <stdlib.h>

enum { SOMEONE_CANNOT_WRITE = 1 };

static bool list_holders(plait_assembly *self)
{
    const plait_dist *const dist = &self->array.dist;
    const plait_mesh *const mesh = dist->mesh;
    const int64_t height = dist->axis_[ROW].parts_;
    const int64_t cells = dist_is_grid(dist) ? height * dist->axis_[COL].parts_ : 0;
    self->duplicates = plait_dist_duplicates(dist);
    self->duplicate_steps = plait_pool_take(&self->memory, self->duplicates, sizeof(int));
    self->first_holders = plait_pool_take(&self->memory, cells, sizeof(int));
    if (!self->duplicate_steps || !self->first_holders)
        return false;
    for (int64_t i = 0; i < cells; i++)
        self->first_holders[i] = first_holder_of(dist, (cell){{i % height, i / height}});
    if (self->duplicates == 1)
        return true;

    const coords line = plait_stored_holders(dist, (cell){{0, 0}});
    for (int i = 0; i < self->duplicates; i++)
        self->duplicate_steps[i] = vector_number(mesh, scope_member(mesh, line, i)) -
                                   vector_number(mesh, scope_member(mesh, line, 0));
    const int nearest = mesh->members.me == PLAIT_NONE ? mesh->context->rank % self->duplicates
                                                       : scope_index(mesh, line, mesh->here);
    self->nearest_duplicate = self->duplicate_steps[nearest];
    return true;
}

/* Whether each local entry, on any rank, has a key that is not the mark. */
static bool prepare_keys(plait_assembly *self)
{
    const plait_dist *const dist = &self->array.dist;
    if (!dist_is_grid(dist) || is_trapezoid(&self->array))
        return false;
    while (plait_axis_largest(&dist->axis_[ROW]) > INT64_C(1) << self->row_bits)
        self->row_bits++;
    return plait_axis_largest(&dist->axis_[COL]) <= (int64_t)A_SUB_BLOCK_FOLLOWS >> self->row_bits;
}

static bool prepare_to_divide(plait_assembly *self)
{
    const plait_dist *const dist = &self->array.dist;
    self->finders = plait_pool_take(&self->memory, 2, sizeof *self->finders);
    if (!self->finders)
        return false;
    for (int k = ROW; k <= COL; k++)
        plait_finder_start(&self->finders[k], plait_cell_axis(dist, k));
    self->divider = plait_divider_create(&self->array, self->finders, &self->memory);
    return self->divider != NULL;
}

static bool allocate_lists(plait_assembly *self, const group *participants)
{
    const int holders = mesh_size(self->array.dist.mesh);
    pool *const memory = &self->memory;
    int *const ranks = plait_pool_take(memory, participants->size, sizeof *ranks);
    self->additions = plait_pool_take(memory, journal_count(self), sizeof(journal));
    self->outgoing = plait_pool_take(memory, participants->size, sizeof *self->outgoing);
    self->next_replies = plait_pool_take(memory, holders, sizeof *self->next_replies);
    if (!ranks || !self->additions || !self->outgoing || !self->next_replies ||
        !prepare_to_divide(self))
        return false;
    self->sets = self->additions + holders;
    self->requests = self->sets + holders;
    self->pending_gets = self->requests + holders;
    self->arrivals = self->pending_gets + 1;
    self->replies = self->pending_gets + 2;
    for (int i = 0; i < participants->size; i++)
        ranks[i] = group_rank(participants, i);
    self->participants = plait_group_of(participants->context, participants->size, ranks);
    return list_holders(self);
}

/* The journal that most additions go to, or NULL. Fresh pages for it would take a third of the time
 * of a nearly local assembly, so it borrows the engine's spare buffer. */
static journal *own_additions(const plait_assembly *self)
{
    const plait_mesh *const mesh = self->array.dist.mesh;
    return self->additions && mesh->members.me != PLAIT_NONE
               ? &self->additions[vector_number(mesh, mesh->here)]
               : NULL;
}

static plait_status create(const plait_array *a, plait_mesh *guests, const group *participants,
                           plait_assembly **created)
{
    TRY(plait_operand_check("a", a, false));
    if (kind_of(a->type) == KIND_OPAQUE)
        return plait_fail(PLAIT_ERR_ARGUMENT,
                          "a has bytes or opaque elements, but an assembly needs numbers");
    plait_assembly *const self = malloc(sizeof *self);
    if (!self)
        return plait_no_memory("the assembly");
    const simd_level widest = (simd_level)participants->context->settings.simd;
    *self = (plait_assembly){.array = *a,
                             .guests = guests,
                             .how = {plait_kernels_select(widest), a->type, size_of(a->type)}};
    plait_array_retain(a);
    plait_mesh_hold(guests);
    *created = self;
    return allocate_lists(self, participants) ? PLAIT_OK : plait_no_memory("the assembly");
}

static const plait_mesh *mesh_in_pair(const void *pair, int index)
{
    return ((plait_mesh *const *)pair)[index];
}

static plait_status open_assembly(const char *call, const plait_array *a, plait_mesh *guests,
                                  plait_assembly **assembly)
{
    if (assembly)
        *assembly = NULL;
    plait_mesh *const meshes[] = {dist_mesh(&a->dist), guests};
    group participants;
    TRY(plait_blame(plait_mesh_union(2, mesh_in_pair, meshes, &participants), call));
    plait_assembly *self = NULL;
    const plait_status verdict = assembly ? create(a, guests, &participants, &self)
                                          : plait_fail(PLAIT_ERR_ARGUMENT, "assembly is NULL");
    vote votes = {.flags = a->read_only_ || a->conjugated_ ? SOMEONE_CANNOT_WRITE : 0};
    const plait_status status =
        participants.me == PLAIT_NONE
            ? plait_blame(verdict, call)
            : plait_agree_on(&participants,
                             &(collective_call){call, verdict, plait_assembly_list, self, 0},
                             &votes);
    if (status != PLAIT_OK || !self) {
        plait_assembly_discard(self);
        return status;
    }
    self->writable = votes.flags == 0;
    self->takes_entries = prepare_keys(self) && self->writable && participants.me != PLAIT_NONE;
    if (own_additions(self))
        own_additions(self)->room = plait_spare_buffer_take(participants.context, 0);
    *assembly = self;
    return PLAIT_OK;
}

plait_status plait_assembly_open(plait_array a, plait_assembly **assembly)
{
    return open_assembly(__func__, &a, a.dist.mesh, assembly);
}

plait_status plait_assembly_open_with(plait_array a, plait_mesh *guests, plait_assembly **assembly)
{
    return open_assembly(__func__, &a, guests, assembly);
}

plait_status plait_assembly_flush(plait_assembly *assembly)
{
    return assembly ? plait_assembly_carry_out(assembly, __func__)
                    : plait_fail(PLAIT_ERR_ARGUMENT, "%s: assembly is NULL", __func__);
}

plait_status plait_assembly_close(plait_assembly *assembly)
{
    const plait_status status = assembly ? plait_assembly_carry_out(assembly, __func__) : PLAIT_OK;
    plait_assembly_discard(assembly);
    return status;
}

void plait_assembly_discard(plait_assembly *assembly)
{
    if (!assembly)
        return;
    journal *const own = own_additions(assembly);
    if (own && own->room.bytes >= MAPPED_FROM) {
        plait_memory_block_shorten(&own->room, LARGEST_SPARE_BUFFER);
        plait_spare_buffer_return(assembly->array.dist.mesh->context, &own->room);
    }
    for (int i = 0; assembly->additions && i < journal_count(assembly); i++)
        plait_memory_block_release(&assembly->additions[i].room);
    plait_pool_free(&assembly->memory);
    plait_array_release(&assembly->array);
    plait_mesh_release(assembly->guests);
    free(assembly);
}
