/* Algorithms with look-ahead make and free a started plan in every step, and fresh pages would cost
 * them more than the overlap gains. So a context keeps one buffer for the next plan, or assembly.
 */
#ifndef PLAIT_SPARE_BUFFER_H
#define PLAIT_SPARE_BUFFER_H

#include "comm/context.h"

/* The spare one if it has so many bytes, and else a new one. */
memory_block plait_spare_buffer_take(const context *owner, int64_t bytes);
/* Keeps or frees the buffer. `owner` may be NULL. */
void plait_spare_buffer_return(const context *owner, memory_block *buffer);

#endif
