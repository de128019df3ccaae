/* Plain messages between any ranks, as a kind of plan. Its arguments are a sparse_exchange. */
#ifndef PLAIT_MESSAGE_PLAN_H
#define PLAIT_MESSAGE_PLAN_H

#include "copy/plan/plan.h"

extern const plan_kind plait_message_kind;

#endif
