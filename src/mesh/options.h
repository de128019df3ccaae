/* The user's options for planning, which the ranks of a move must have in common. */
#ifndef PLAIT_OPTIONS_H
#define PLAIT_OPTIONS_H

#include "comm/agree.h"

/* A lister for a plait_options. */
void plait_options_list(signature *fields, const void *options);

#endif
