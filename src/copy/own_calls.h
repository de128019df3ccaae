/* The agreement step, for plait's own routines that plan no move. */
#ifndef PLAIT_OWN_CALLS_H
#define PLAIT_OWN_CALLS_H

#include "comm/agree.h"

/* plait_agree with data, for sound operands on one mesh of at most FEW_PARTICIPANTS ranks. */
plait_status plait_agree_with_attachments(const char *call, int operand_count,
                                          const plait_operand *operands, int value_count,
                                          const plait_value *values, plait_status verdict,
                                          attachments *data);

#endif
