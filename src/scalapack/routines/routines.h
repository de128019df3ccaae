/* The routines that the stand-in replaces. The Hermitian eigensolvers are the symmetric ones too.
 */
#ifndef PLAIT_SCALAPACK_ROUTINES_H
#define PLAIT_SCALAPACK_ROUTINES_H

#include "scalapack/call.h"

/* moves.c */
extern const routine plait_pgemr2d, plait_ptrmr2d, plait_pgeadd, plait_ptradd, plait_ptranu,
    plait_ptranc;
/* products.c */
extern const routine plait_pgemm, plait_psymm, plait_phemm, plait_psyrk, plait_pherk, plait_psyr2k,
    plait_pher2k, plait_ptrmm, plait_ptrsm;
/* factors.c */
extern const routine plait_ppotrf, plait_ppotrs, plait_pposv, plait_ppotri, plait_ptrtri,
    plait_pgetrf, plait_pgetrs, plait_pgesv, plait_pgetri;
/* least_squares.c */
extern const routine plait_pgels;
/* spectra.c */
extern const routine plait_pheev, plait_pheevd, plait_pheevr, plait_pheevx, plait_phegvx,
    plait_phegst, plait_phengst, plait_pgesvd;

/* op(A) for 'N', 'T' or 'C', and the triangle for 'U' or 'L'. */
static inline plait_array with_op(plait_array a, char trans)
{
    return trans == 'N' ? a : trans == 'C' ? plait_adjoint(a) : plait_transposed(a);
}

static inline plait_array triangle_of(plait_array a, char uplo)
{
    return uplo == 'U' ? plait_upper(a, 0) : plait_lower(a, 0);
}

#endif
