/* Additions in which nothing travels. */
#ifndef PLAIT_SCALAPACK_LOCAL_SUMS_H
#define PLAIT_SCALAPACK_LOCAL_SUMS_H

#include "scalapack/call.h"

/* Otherwise the originals are as fast as plait. */
static inline bool plait_gains_alone(bool transposes, int64_t m, int64_t n)
{
    return transposes && m * n >= 1 << 17;
}

/* Local. Knows the usual ones that gain nothing by a glance at the arguments, since checking them
 * would take longer than a small call of the original's. That checks them anyway, and explains a
 * fault unless it is MKL. False proves nothing, so the full test must find each of these to be
 * local too. */
bool plait_is_plainly_local(const call *c);

#endif
