/* The version. Before 1.0, a new minor number may break programs; after it, only a major one. */
#ifndef PLAIT_VERSION_H
#define PLAIT_VERSION_H

#include <plait/base.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The version of these headers. */
#define PLAIT_VERSION_MAJOR 0
#define PLAIT_VERSION_MINOR 2
#define PLAIT_VERSION_PATCH 0

/* The version of the library that the program runs with, as "major.minor.patch". */
PLAIT_API const char *plait_version(void);

#ifdef __cplusplus
}
#endif

#endif
