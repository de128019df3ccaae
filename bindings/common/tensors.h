/* Tensors on a language's own arrays, which unlike C's say how much room they have for ghosts. */
#ifndef BINDINGS_TENSORS_H
#define BINDINGS_TENSORS_H

#include "common/memory.h"

/* The memory is this rank's box, and ghosts[k] layers on both sides of axis k; NULL for none. */
plait_tensor binding_wrap_tensor(const plait_boxes *boxes, const binding_memory *memory,
                                 const int64_t *ghosts);
/* The other way: this rank's box, with as many of the layers around it as are asked for. */
plait_status binding_tensor_share(plait_tensor t, const int64_t *ghosts, binding_memory *share);

/* As binding_refused. */
plait_tensor binding_tensor_refused(plait_tensor t, const char *format, int64_t value,
                                    int64_t limit);

#endif
