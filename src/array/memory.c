/* Raw memory for the user. A search tree finds its size and its context again from its address. */
#include "base/free_memory.h"
#include "base/process_lock.h"
#include "mesh/mesh.h"

#include <inttypes.h>
#include <plait/memory.h>
#include <search.h>
#include <stdlib.h>

typedef struct allocation {
    memory_block memory;
    context *owner;
} allocation;

static void *allocations;

static int by_address(const void *left, const void *right)
{
    const uintptr_t a = (uintptr_t)((const allocation *)left)->memory.data;
    const uintptr_t b = (uintptr_t)((const allocation *)right)->memory.data;
    return (a > b) - (a < b);
}

static bool enter(allocation *added)
{
    plait_process_lock();
    const bool entered = tsearch(added, &allocations, by_address) != NULL;
    plait_process_unlock();
    return entered;
}

static allocation *withdraw(void *data)
{
    const allocation wanted = {.memory.data = data};
    plait_process_lock();
    allocation *const *const place = tfind(&wanted, &allocations, by_address);
    allocation *const found = place ? *place : NULL;
    if (found)
        tdelete(found, &allocations, by_address);
    plait_process_unlock();
    return found;
}

static plait_status allocate(plait_mesh *mesh, int64_t bytes, void **memory)
{
    if (!memory)
        return plait_fail(PLAIT_ERR_ARGUMENT, "memory is NULL");
    *memory = NULL;
    TRY(plait_mesh_check(mesh));
    if (bytes < 0 || bytes > INT64_C(1) << 60U)
        return plait_fail(PLAIT_ERR_ARGUMENT, "bytes is %" PRId64 ", but must be from 0 to 2^60",
                          bytes);
    node *const here = &mesh->context->node;
    allocation *const made = plait_memory_allows(bytes) ? malloc(sizeof *made) : NULL;
    if (made)
        *made = (allocation){plait_node_allocate(here, bytes), mesh->context};
    if (made && made->memory.data && enter(made)) {
        plait_context_retain(made->owner);
        *memory = made->memory.data;
        return PLAIT_OK;
    }
    if (made)
        plait_node_free(here, &made->memory);
    free(made);
    return plait_fail(PLAIT_ERR_MEMORY, "there is no memory left for %" PRId64 " bytes", bytes);
}

plait_status plait_allocate(plait_mesh *mesh, int64_t bytes, void **memory)
{
    return plait_blame(allocate(mesh, bytes, memory), __func__);
}

void plait_deallocate(void *memory)
{
    allocation *const found = withdraw(memory);
    if (!found)
        return;
    plait_node_free(&found->owner->node, &found->memory);
    plait_context_release(found->owner);
    free(found);
}
