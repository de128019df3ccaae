/* Reading the figures that Linux shows under /proc and /sys. */
#ifndef PLAIT_SYSTEM_FILES_H
#define PLAIT_SYSTEM_FILES_H

#include "base/basics.h"

enum { SYSTEM_PATH = 1024, SYSTEM_LINE = 1024 };

/* Copies what follows `label` on the first line that starts with it. Returns whether one does. */
bool plait_system_line(const char *folder, const char *name, const char *label,
                       char rest[SYSTEM_LINE]);
/* The number that stands there, or `otherwise`. */
int64_t plait_system_figure(const char *folder, const char *name, const char *label,
                            int64_t otherwise);

#endif
