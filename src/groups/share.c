/*
 * Telling other ranks about an array, of which a distribution and a mesh are special cases. The
 * first rank that knows it broadcasts an encoding. Others that know decode their own, so that the
 * closing agreement finds any difference and names it.
 */
#include "groups/encoding.h"

#include <plait/groups.h>
#include <stdlib.h>

typedef struct sharing {
    const char *call;
    plait_mesh *among;
    const plait_array *known; /* or NULL */
    bool with_storage;
    encoding *own, *received;
    plait_array made;
} sharing;

/* Replaces ranks of one communicator by those of the same processes in another. */
static plait_status translate(const context *from, const context *to, int count, int *ranks)
{
    int *const translated = calloc((size_t)count, sizeof *translated);
    if (!translated)
        return plait_no_memory("the list of ranks");
    MPI_Group groups[] = {MPI_GROUP_NULL, MPI_GROUP_NULL};
    int code = MPI_Comm_group(from->comm, &groups[0]);
    if (code == MPI_SUCCESS)
        code = MPI_Comm_group(to->comm, &groups[1]);
    if (code == MPI_SUCCESS)
        code = MPI_Group_translate_ranks(groups[0], count, ranks, groups[1], translated);
    for (int i = 0; i < 2; i++)
        if (groups[i] != MPI_GROUP_NULL)
            MPI_Group_free(&groups[i]);
    plait_status status = plait_mpi_status(code);
    for (int i = 0; status == PLAIT_OK && i < count; i++) {
        if (translated[i] == MPI_UNDEFINED)
            status =
                plait_fail(PLAIT_ERR_ARGUMENT,
                           "number %d of the known mesh is not in the communicator of among", i);
        ranks[i] = translated[i];
    }
    free(translated);
    return status;
}

static plait_status encode_own(sharing *self)
{
    TRY(plait_operand_check("known", self->known, false));
    const plait_mesh *const mesh = self->known->dist.mesh;
    TRY(plait_mesh_check(mesh));
    self->own = plait_array_encode(self->known);
    if (!self->own)
        return plait_no_memory("the description");
    if (mesh->context == self->among->context)
        return PLAIT_OK;
    return translate(mesh->context, self->among->context, mesh_size(mesh),
                     plait_encoded_ranks(self->own));
}

static plait_status decode(sharing *self, encoding *given)
{
    plait_mesh *mesh = NULL;
    TRY(plait_mesh_intern(self->among->context, given->extent[MESH_ROW], given->extent[MESH_COL],
                          given->order, plait_encoded_ranks(given), &mesh));
    plait_array *const made = &self->made;
    *made = self->known ? *self->known : plait_array_blank(made->dist, given->array.type);
    made->dist = plait_dist_decode(given, mesh);
    made->conjugated_ = given->array.conjugated_;
    made->lowest_ = given->array.lowest_;
    made->highest_ = given->array.highest_;
    made->owning_ = false;
    if (self->with_storage && !self->known && mesh->members.me != PLAIT_NONE)
        return plait_fail(PLAIT_ERR_ARGUMENT, "known is NULL on a rank of the array's mesh");
    return plait_dist_check(made->dist);
}

static void list_made(signature *fields, const void *made)
{
    plait_array_list(fields, "known", made);
}

static plait_status exchange(sharing *self, plait_status verdict)
{
    const group *const all = &self->among->members;
    if (verdict == PLAIT_OK && self->known)
        verdict = encode_own(self);
    vote votes = {.largest = self->known ? all->size - all->me : 0};
    TRY(plait_agree_on(all, &(collective_call){.call = self->call, .verdict = verdict}, &votes));
    if (votes.largest == 0)
        return plait_fail(PLAIT_ERR_ARGUMENT, "%s: known is NULL on every rank", self->call);

    const int root = all->size - (int)votes.largest;
    int64_t bytes = self->own ? self->own->bytes : 0;
    TRY(plait_blame(plait_group_broadcast(all, root, sizeof bytes, &bytes), self->call));
    self->received = calloc(1, (size_t)max64(bytes, sizeof(encoding)));
    verdict = self->received ? PLAIT_OK : plait_no_memory("the description");
    TRY(plait_agree_on(all, &(collective_call){.call = self->call, .verdict = verdict}, NULL));
    TRY(plait_blame(
        plait_group_broadcast(all, root, bytes, all->me == root ? self->own : self->received),
        self->call));

    if (self->received)
        verdict = decode(self, self->own ? self->own : self->received);
    return plait_agree_on(all, &(collective_call){self->call, verdict, list_made, &self->made, 0},
                          NULL);
}

/* Leaves self->made with a NULL mesh unless it succeeds on a rank of `among`. */
static plait_status share(sharing *self, const void *output, const char *output_name)
{
    const plait_array nothing = plait_array_blank(
        faulty_dist(NULL, (plait_fault){"it was not shared with this rank", 0, 0}), PLAIT_BYTE);
    self->made = nothing;
    TRY(plait_blame(plait_mesh_check(self->among), self->call));
    if (self->among->members.me == PLAIT_NONE)
        return PLAIT_OK;
    const plait_status status = exchange(
        self, output ? PLAIT_OK : plait_fail(PLAIT_ERR_ARGUMENT, "%s is NULL", output_name));
    free(self->own);
    free(self->received);
    if (status != PLAIT_OK) {
        plait_dist_free(&self->made.dist);
        plait_mesh_free(self->made.dist.mesh);
        self->made = nothing;
    }
    return status;
}

plait_status plait_array_share(const plait_array *known, plait_mesh *among, plait_array *shared)
{
    sharing self = {.call = __func__, .among = among, .known = known, .with_storage = true};
    const plait_status status = share(&self, shared, "shared");
    if (shared)
        *shared = self.made;
    return status;
}

plait_status plait_dist_share(const plait_dist *known, plait_mesh *among, plait_dist *shared)
{
    const plait_array bare = plait_array_blank(known ? *known : (plait_dist){0}, PLAIT_BYTE);
    sharing self = {.call = __func__, .among = among, .known = known ? &bare : NULL};
    const plait_status status = share(&self, shared, "shared");
    if (shared)
        *shared = self.made.dist;
    return status;
}

plait_status plait_mesh_lift(plait_mesh *known, plait_mesh *among, plait_mesh **lifted)
{
    const plait_array bare =
        plait_array_blank(plait_multiscalar(known, PLAIT_ALL, PLAIT_ALL, 0, 0), PLAIT_BYTE);
    sharing self = {.call = __func__, .among = among, .known = known ? &bare : NULL};
    const plait_status status = share(&self, lifted, "lifted");
    if (lifted)
        *lifted = self.made.dist.mesh;
    return status;
}
