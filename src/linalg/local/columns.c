/* Makes the kernels of each type and instruction set from one text. */
#include "linalg/local/columns.h"

enum { GROUP = 4 }; /* columns that share each load of the vectors */

typedef struct column_group {
    int count;
    plait_span runs[GROUP];
    plait_span common; /* whole SIMD vectors of the rows that all GROUP columns have */
} column_group;

static inline column_group next_group(const plait_stairs *a, plait_walk *walk, int64_t first,
                                      int64_t lanes)
{
    column_group g = {.count = (int)plait_least(GROUP, a->share.cols - first)};
    plait_stairs_next(a, walk, g.count, g.runs);
    const int64_t length = g.count == GROUP ? g.runs[0].end - g.runs[GROUP - 1].first : 0;
    if (length > 0)
        g.common =
            (plait_span){g.runs[GROUP - 1].first, g.runs[GROUP - 1].first + length / lanes * lanes};
    return g;
}

/* The first row from this one on that is left to scalar code. */
static inline int64_t outside(const column_group *g, int64_t row)
{
    return row == g->common.first ? g->common.end : row;
}

#define TARGET

#define REAL float
#define NAME(name) name##_float
#include "linalg/local/columns.inc"

#define REAL double
#define NAME(name) name##_double
#include "linalg/local/columns.inc"

#ifdef __x86_64__
#undef TARGET
#define TARGET __attribute__((target("avx2")))

#define REAL float
#define NAME(name) name##_float_avx2
#include "linalg/local/columns.inc"

#define REAL double
#define NAME(name) name##_double_avx2
#include "linalg/local/columns.inc"
#endif

const plait_column_kernels *plait_column_kernels_for(plait_type type)
{
    if (type != PLAIT_FLOAT && type != PLAIT_DOUBLE)
        return NULL;
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2"))
        return type == PLAIT_FLOAT ? &kernels_float_avx2 : &kernels_double_avx2;
#endif
    return type == PLAIT_FLOAT ? &kernels_float : &kernels_double;
}
