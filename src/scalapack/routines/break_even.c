/* The figures come from bench/scalapack/routines with PLAIT_HAND_BACK=0, on two ranks and both
 * shapes of grid. Where the results were mixed, the original keeps the call. */
#include "break_even.h"

#include "scalapack/records.h"

#include <limits.h>

enum { NEVER = INT_MAX };

/* What the least of M, N and K must reach. plait's lead is smaller between hosts, and over MKL. */
static const struct {
    int usual, with_small_lead;
    bool ignores_right_sides; /* a factorisation gains however few follow it */
} least_sizes[] = {
    [GEMM] = {192, 1024, false},
    [SYMM] = {160, 256, false},
    [SYRK] = {512, NEVER, false},
    [SYR2K] = {512, NEVER, false},
    [TRMM] = {1536, NEVER, false},
    [TRSM] = {256, 256, false},
    [CHOLESKY] = {1280, 1280, true},
    [SUBSTITUTION] = {256, NEVER, false},
    [TRIANGLE_INVERSE] = {1024, NEVER, false},
    [LU] = {192, 192, true},
    [LU_INVERSE] = {384, 1024, false},
    [LEAST_SQUARES] = {256, 1024, true},
    [STANDARD_FORM] = {192, 768, false},
    [EIGENPROBLEM] = {64, 64, false},
    [SVD] = {32, 32, false},
};

static bool reaches(int size, int least, int ranks)
{
    /* With more ranks, each must have as many flops as in the measurements. */
    const double ratio = (double)size / least;
    return least != NEVER && ratio >= 1 && 2 * ratio * ratio * ratio >= ranks;
}

static int size_of(const call *c, work_kind kind)
{
    return plait_smallest_size(c, least_sizes[kind].ignores_right_sides ? N : K);
}

int plait_least_to_win(work_kind kind)
{
    return least_sizes[kind].usual;
}

bool plait_would_win(const call *c, work_kind kind, grid g)
{
    const int ranks = g.rows * g.cols;
    const int size = size_of(c, kind);
    /* On one rank, the PBLAS are little more than the BLAS. */
    if (!reaches(size, least_sizes[kind].usual, ranks) || (ranks == 1 && is_of_pblas(c)))
        return false;
    return reaches(size, least_sizes[kind].with_small_lead, ranks) ||
           !(plait_original()->is_mkl || plait_spread_of(g.context) == SEVERAL_HOSTS);
}
