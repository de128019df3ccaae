/* Makes the kernels of each type and instruction set from one text.
 *
 * They take a few columns at a time, in SIMD vectors that are aligned in the first column, since a
 * vector that straddles two cache lines costs half as much again. Where the columns begin and end,
 * the lanes that a column does not have are masked. */
#include "linalg/local/columns.h"

#ifdef __x86_64__
#include <immintrin.h>
#endif

#define INLINE __attribute__((always_inline)) static inline
/* NOLINTNEXTLINE(bugprone-macro-parentheses): j is declared here */
#define UNROLLED(j, count) _Pragma("GCC unroll 8") for (int j = 0; (j) < (count); (j)++)

enum { GROUP = 4 }; /* columns that share each load of the vectors */

typedef struct column_group {
    int64_t count;
    plait_span runs[GROUP]; /* empty past the count */
    plait_span touched;     /* the rows that any of the columns has */
    int64_t start;          /* of the first SIMD vector */
    plait_span common;      /* the SIMD vectors that all of the columns have in full */
} column_group;

/* SIMD vectors start at the rows i for which i + skew is a multiple of the lanes. */
INLINE void find_vectors(column_group *g, int64_t lanes, int64_t skew)
{
    g->touched = (plait_span){g->runs[0].first, g->runs[GROUP - 1].end};
    g->start = ((g->touched.first + skew) & -lanes) - skew;
    g->common.first = ((g->runs[GROUP - 1].first + skew + lanes - 1) & -lanes) - skew;
    g->common.end = plait_greatest(((g->runs[0].end + skew) & -lanes) - skew, g->common.first);
}

/* The groups of a rectangle are all alike, which spares most of the work at their ends. */
INLINE int64_t columns_in_full_groups(const plait_stairs *a)
{
    return a->traits.trapezoid ? 0 : a->share.cols / GROUP * GROUP;
}

INLINE column_group full_group(int64_t rows, int64_t lanes, int64_t skew)
{
    column_group g;
    g.count = GROUP;
    UNROLLED (j, GROUP)
        g.runs[j] = (plait_span){0, rows};
    find_vectors(&g, lanes, skew);
    return g;
}

INLINE column_group next_group(const plait_stairs *a, plait_walk *walk, int64_t first,
                               int64_t lanes, int64_t skew)
{
    column_group g;
    g.count = plait_least(GROUP, a->share.cols - first);
    plait_span run = {0, a->share.rows};
    UNROLLED (j, GROUP) {
        if (j >= g.count)
            run.first = run.end;
        else if (a->traits.trapezoid)
            run = plait_walk_next(a, walk, first + j);
        g.runs[j] = run;
    }
    find_vectors(&g, lanes, skew);
    return g;
}

INLINE plait_walk start_walk(const plait_stairs *a)
{
    return a->traits.trapezoid ? plait_walk_start(a) : (plait_walk){{0}, {0}, {0}};
}

#define TARGET

#define REAL float
#define INTEGER int32_t
#define NAME(name) name##_float
#include "linalg/local/columns.inc"

#define REAL double
#define INTEGER int64_t
#define NAME(name) name##_double
#include "linalg/local/columns.inc"

#ifdef __x86_64__
#undef TARGET
#define TARGET __attribute__((target("avx2")))

#define REAL float
#define INTEGER int32_t
#define NAME(name) name##_float_avx2
#define MASKED(operation) _mm256_mask##operation##_ps
#include "linalg/local/columns.inc"

#define REAL double
#define INTEGER int64_t
#define NAME(name) name##_double_avx2
#define MASKED(operation) _mm256_mask##operation##_pd
#include "linalg/local/columns.inc"
#endif

/* Wider vectors than those of AVX2 gain nothing, since the second cache sets the pace. */
const plait_column_kernels *plait_column_kernels_for(const plait_routines *routines,
                                                     simd_level level)
{
    static const plait_column_kernels *const sets[][2] = {
        {&kernels_float, &kernels_double}, ON_X86_64({&kernels_float_avx2, &kernels_double_avx2})};
    return routines->is_complex ? NULL : sets[level > SIMD_NONE][routines->size == sizeof(double)];
}
