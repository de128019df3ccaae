#include "comm/node/node.h"

#include <stdlib.h>
#include <string.h>

enum { KEPT_MAPPINGS = 32 };

struct neighbour {
    file_address address;
    extent head;                    /* of its file: its channels and buffers */
    extent mappings[KEPT_MAPPINGS]; /* the latest first */
};

static bool connect(node *self, int who, extent head)
{
    self->neighbours[who].head = head;
    if (head.data)
        plait_channels_connect(&self->channels, who, head.data);
    return head.data != NULL;
}

static int64_t head_bytes(const node *self)
{
    return plait_channels_bytes(self->size, self->channels.buffer_bytes);
}

bool plait_node_open(node *self, int size, int me, int64_t buffer_bytes, waiter *patience)
{
    *self = (node){.size = size, .me = me};
    if (!plait_file_open(&self->file))
        return false;
    self->neighbours = calloc((size_t)size, sizeof *self->neighbours);
    return self->neighbours &&
           plait_channels_open(&self->channels, size, me, buffer_bytes, patience) &&
           connect(self, me, plait_file_grow(&self->file, head_bytes(self)));
}

bool plait_node_meet(node *self, int who, file_address address)
{
    self->neighbours[who].address = address;
    return connect(self, who, plait_file_map(address, 0, head_bytes(self)));
}

/* Neighbours may still be reading the buffers; their own mappings keep those alive. */
void plait_node_leave(node *self)
{
    for (int who = 0; self->neighbours && who < self->size; who++) {
        plait_extent_release(&self->neighbours[who].head);
        for (int i = 0; i < KEPT_MAPPINGS; i++)
            plait_extent_release(&self->neighbours[who].mappings[i]);
    }
    free(self->neighbours);
    plait_channels_close(&self->channels);
    plait_file_close(&self->file);
    *self = (node){.size = 1, .file = self->file};
}

byte *plait_node_reach(node *self, int who, int64_t offset, int64_t bytes)
{
    extent *const kept = self->neighbours[who].mappings;
    int i = 0;
    while (i < KEPT_MAPPINGS - 1 && kept[i].data && kept[i].offset != offset)
        i++;
    if (!kept[i].data || kept[i].offset != offset) {
        plait_extent_release(&kept[i]);
        kept[i] = plait_file_map(self->neighbours[who].address, offset, bytes);
    }
    const extent found = kept[i];
    if (found.data) {
        memmove(kept + 1, kept, (size_t)i * sizeof *kept);
        kept[0] = found;
    }
    return found.data;
}
