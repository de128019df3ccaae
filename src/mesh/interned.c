#include "mesh/interned.h"

#include "mesh/mesh.h"

#include <search.h>
#include <stdlib.h>

static int by_content(const void *left, const void *right)
{
    const interned *const a = left;
    const interned *const b = right;
    if (a == b)
        return 0;
    if (a->key != b->key)
        return a->key < b->key ? -1 : 1;
    if (a->kind != b->kind)
        return (uintptr_t)a->kind < (uintptr_t)b->kind ? -1 : 1;
    if (a->content_bytes != b->content_bytes)
        return a->content_bytes < b->content_bytes ? -1 : 1;
    return memcmp(a->block, b->block, a->content_bytes);
}

static interned *add(const interned *wanted)
{
    interned *const self = plait_lifetime_begin(wanted->kind);
    if (!self)
        return NULL;
    memcpy(&self->life + 1, &wanted->life + 1, sizeof *self - sizeof self->life);
    if (!tsearch(self, &self->mesh->tables, by_content)) {
        plait_recycle(self->kind, &self->life);
        return NULL;
    }
    for (int i = 0; i < 2; i++)
        plait_interned_retain(self->needs[i]);
    return self;
}

void *plait_intern(const interned *wanted, bool *is_new)
{
    interned *const *const known = tfind(wanted, &wanted->mesh->tables, by_content);
    interned *const self = known ? *known : add(wanted);
    *is_new = self && !known;
    if (!*is_new)
        free(wanted->block);
    if (self)
        self->claims++;
    return self;
}

static void destroy(interned *self)
{
    tdelete(self, &self->mesh->tables, by_content);
    free(self->block);
    plait_recycle(self->kind, &self->life);
}

/* The tables that one needs need none themselves. */
static void destroy_if_unused(interned *self)
{
    if (self->claims > 0 || self->holds > 0)
        return;
    for (int i = 0; i < 2; i++)
        if (self->needs[i] && --self->needs[i]->holds == 0 && self->needs[i]->claims == 0)
            destroy(self->needs[i]);
    destroy(self);
}

void plait_interned_give_up(interned *self)
{
    self->claims -= self->claims > 0;
    destroy_if_unused(self);
}

void plait_interned_retain(interned *self)
{
    if (self)
        self->holds++;
}

void plait_interned_release(interned *self)
{
    if (!self)
        return;
    self->holds--;
    destroy_if_unused(self);
}

void plait_interned_free_all(plait_mesh *mesh)
{
    while (mesh->tables) /* a node of the tree starts with its item */
        destroy(*(interned **)mesh->tables);
}
