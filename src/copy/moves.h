/* The moves of a user's routine. */
#ifndef PLAIT_MOVES_H
#define PLAIT_MOVES_H

#include "comm/agree.h"

/* plait_batch, whose agreement is the routine's too. The routine's verdict is PLAIT_OK, and the
 * participants are those of the moves. */
plait_status plait_moves_perform_for(const collective_call *routine, const group *participants,
                                     int count, const plait_move *moves);

#endif
