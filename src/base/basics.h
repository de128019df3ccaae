/* Small helpers that every layer uses. */
#ifndef PLAIT_BASICS_H
#define PLAIT_BASICS_H

#include <plait/base.h>
#include <stddef.h>

typedef unsigned char byte;

enum { CACHE_LINE = 64, KIB = 1024, MIB = 1024 * KIB, ERROR_LENGTH = 400 };

/* Of any array that the engine moves. */
enum { MOST_AXES = 6 };

/* Returns from the calling function if `call` fails. */
#define TRY(call)                                                                                  \
    do {                                                                                           \
        const plait_status tried = (call);                                                         \
        if (tried != PLAIT_OK)                                                                     \
            return tried;                                                                          \
    } while (0)

static inline int64_t min64(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static inline int64_t max64(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

static inline int64_t clamp64(int64_t value, int64_t low, int64_t high)
{
    return max64(low, min64(value, high));
}

static inline int compare64(int64_t a, int64_t b)
{
    return (a > b) - (a < b);
}

static inline int64_t ceil_div(int64_t a, int64_t b)
{
    return a / b + (a % b > 0);
}

static inline int64_t round_up(int64_t a, int64_t multiple)
{
    return ceil_div(a, multiple) * multiple;
}

/* Of non-negative numbers; INT64_MAX if it does not fit. */
static inline int64_t capped_product(int64_t a, int64_t b)
{
    int64_t product = 0;
    return __builtin_mul_overflow(a, b, &product) ? INT64_MAX : product;
}

static inline int64_t capped_sum(int64_t a, int64_t b)
{
    int64_t sum = 0;
    return __builtin_add_overflow(a, b, &sum) ? INT64_MAX : sum;
}

/* total * part / parts, rounded down, for part <= parts. */
static inline int64_t fraction(int64_t total, int64_t part, int64_t parts)
{
    __extension__ typedef __int128 wide;
    if (part == 0 || part == parts)
        return part == 0 ? 0 : total;
    const int64_t product = capped_product(total, part);
    return product < INT64_MAX ? product / parts : (int64_t)((wide)total * part / parts);
}

static inline int64_t gcd64(int64_t a, int64_t b)
{
    while (b != 0) {
        const int64_t rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

/* Both halves of the product, so that every bit of the result depends on every bit of both. */
static inline uint64_t folded_product(uint64_t a, uint64_t b)
{
    __extension__ const unsigned __int128 product = (unsigned __int128)a * b;
    return (uint64_t)product ^ (uint64_t)(product >> 64U);
}

static inline uint64_t hash_step(uint64_t hash, int64_t value)
{
    /* The rotation keeps a step from being symmetric in two hashes. */
    const uint64_t rotated = hash << 27U | hash >> 37U;
    const uint64_t mixed = (rotated + (uint64_t)value + 1) * UINT64_C(0x9E3779B97F4A7C15);
    return mixed ^ (mixed >> 29U);
}

/* Any number of operands are combined along one tree. It is perfect, with as many leaves as it can
 * have, and the first `pairs` leaves each stand for two operands. */
static inline int tree_height(int operands)
{
    return 31 - __builtin_clz((unsigned)operands);
}

static inline int tree_leaf_owner(int leaf, int pairs)
{
    return leaf < pairs ? 2 * leaf : leaf + pairs;
}

/* PLAIT_OK, or PLAIT_ERR_MPI with MPI's own words as the last error. */
plait_status plait_mpi_status(int code);

/* Fails with PLAIT_ERR_MEMORY, naming what there was no room for. */
plait_status plait_no_memory(const char *what);

/* Puts "subject: " before the last error, unless status is PLAIT_OK. Returns status. */
plait_status plait_blame(plait_status status, const char *subject);

#endif
