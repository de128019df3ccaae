/* The names of the public enumerators, for messages. */
#ifndef PLAIT_CONSTANTS_H
#define PLAIT_CONSTANTS_H

#include <stdint.h>

/* Each enum has a range of its own, so a value has at most one name. NULL if it has none. */
const char *plait_constant_name(int64_t value);

#endif
