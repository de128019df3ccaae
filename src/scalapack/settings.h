/* The stand-in's settings, read from the environment once. All ranks must have the same. */
#ifndef PLAIT_SCALAPACK_SETTINGS_H
#define PLAIT_SCALAPACK_SETTINGS_H

#include <stdbool.h>

typedef struct stand_in_settings {
    bool only_redistribution; /* PLAIT_ONLY_REDISTRIBUTION */
    bool hand_back;           /* PLAIT_HAND_BACK: calls on which plait would not win */
    bool profile, trace;      /* PLAIT_PROFILE and PLAIT_TRACE */
} stand_in_settings;

const stand_in_settings *plait_stand_in_settings(void);

#endif
