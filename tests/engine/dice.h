/* Seeded numbers for the tests that run in one process, without MPI. */
#ifndef ENGINE_DICE_H
#define ENGINE_DICE_H

#include "base/basics.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

/* From low to high, both included. */
static inline int64_t roll(uint64_t *dice, int64_t low, int64_t high)
{
    *dice = hash_step(*dice, 0);
    return low + (int64_t)((*dice >> 16U) % (uint64_t)(high - low + 1));
}

#endif
