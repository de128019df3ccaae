/* Layouts as text, in the notation of errors, traces and the `plait` command. */
#ifndef PLAIT_NOTATION_H
#define PLAIT_NOTATION_H

#include <plait/dist.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Writes a text such as "1000x500 cyclic 64 on 2x3", which `plait show` draws. Distributions that
 * get the same text place every entry alike; a faulty one gets "faulty". Like snprintf, it writes
 * at most `size` bytes and returns the length of the whole text, or INT_MAX if that is longer. */
PLAIT_API int plait_dist_describe(plait_dist dist, char *text, size_t size);

#ifdef __cplusplus
}
#endif

#endif
