/* What is saved or loaded, seen as a number of axes whatever its kind. */
#ifndef PLAIT_IO_CONTENT_H
#define PLAIT_IO_CONTENT_H

#include "io/window.h"

typedef enum { TO_SLABS, FROM_SLABS } direction;

typedef struct content content;

/* Collective. Copies a window to or from each rank's slab, whose entries have the given type and
 * lie in the order of the file. */
typedef plait_status window_copier(const io_call *call, const content *self, const window *part,
                                   direction way, plait_type type, void *slab);

/* The calling rank's entries. */
typedef struct share {
    shape box; /* empty if they are not one box, as with tiles */
    void *data;
    int64_t strides[MOST_FILE_AXES];
    bool is_plain; /* no view leaves out or conjugates entries */
} share;

struct content {
    plait_type type;
    shape shape;
    share share;
    /* The array, or for a tensor a stand-in on its mesh. `written` tells a target from a source. */
    plait_operand operand;
    const plait_tensor *tensor; /* NULL for an array */
    window_copier *copy_window;
    int64_t (*global_index)(const content *self, int axis, int64_t local);
};

content plait_content_of_array(plait_array a, bool written);
/* Collective. Checks the tensor, for the call of that name. Outside its mesh, only the operand is
 * set. */
plait_status plait_content_of_tensor(const char *name, const plait_tensor *t, bool written,
                                     content *made);

#endif
