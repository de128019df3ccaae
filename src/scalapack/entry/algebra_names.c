/*
 * The names of the routines that compute, in each spelling that MKL has.
 *
 * They all need their originals, to hand calls back. A linker that found them here would leave the
 * originals out of the program. So they have the hidden base version, "name@", which the linker
 * passes over and the loader binds. For the same reason, the static library lacks them.
 */
#include "exports.h"

#ifdef PIC

#define SPELLING(other, name) __asm__(".symver plait_entry_" #name ", " #other "@");
#define EXPORT(name, NAME, routine, type, count)                                                   \
    DEFINE_ENTRY(plait_entry_##name, #name, #name "_", routine, type, false, count)                \
    SPELLING(name##_, name) SPELLING(name, name) SPELLING(NAME, name) SPELLING(NAME##_, name)

FOR_BOTH(gemm, GEMM, plait_pgemm, 19)
FOR_BOTH(symm, SYMM, plait_psymm, 18)
FOR_COMPLEX(hemm, HEMM, plait_phemm, 18)
FOR_BOTH(syrk, SYRK, plait_psyrk, 14)
FOR_COMPLEX(herk, HERK, plait_pherk, 14)
FOR_BOTH(syr2k, SYR2K, plait_psyr2k, 18)
FOR_COMPLEX(her2k, HER2K, plait_pher2k, 18)
FOR_BOTH(trmm, TRMM, plait_ptrmm, 15)
FOR_BOTH(trsm, TRSM, plait_ptrsm, 15)

FOR_BOTH(potrf, POTRF, plait_ppotrf, 7)
FOR_BOTH(potrs, POTRS, plait_ppotrs, 12)
FOR_BOTH(posv, POSV, plait_pposv, 12)
FOR_BOTH(potri, POTRI, plait_ppotri, 7)
FOR_BOTH(trtri, TRTRI, plait_ptrtri, 8)
FOR_BOTH(getrf, GETRF, plait_pgetrf, 8)
FOR_BOTH(getrs, GETRS, plait_pgetrs, 13)
FOR_BOTH(gesv, GESV, plait_pgesv, 12)
FOR_BOTH(getri, GETRI, plait_pgetri, 11)
FOR_BOTH(gels, GELS, plait_pgels, 15)

FOR_REAL(syev, SYEV, plait_pheev, 15)
FOR_COMPLEX(heev, HEEV, plait_pheev, 17)
FOR_REAL(syevd, SYEVD, plait_pheevd, 17)
FOR_COMPLEX(heevd, HEEVD, plait_pheevd, 19)
FOR_REAL(syevr, SYEVR, plait_pheevr, 24)
FOR_COMPLEX(heevr, HEEVR, plait_pheevr, 26)
FOR_REAL(syevx, SYEVX, plait_pheevx, 29)
FOR_COMPLEX(heevx, HEEVX, plait_pheevx, 31)
FOR_REAL(sygvx, SYGVX, plait_phegvx, 34)
FOR_COMPLEX(hegvx, HEGVX, plait_phegvx, 36)
FOR_REAL(sygst, SYGST, plait_phegst, 13)
FOR_COMPLEX(hegst, HEGST, plait_phegst, 13)
FOR_REAL(syngst, SYNGST, plait_phengst, 15)
FOR_COMPLEX(hengst, HENGST, plait_phengst, 15)
FOR_REAL(gesvd, GESVD, plait_pgesvd, 20)
FOR_COMPLEX(gesvd, GESVD, plait_pgesvd, 21)

#endif
