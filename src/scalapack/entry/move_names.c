/* The names of the routines that redistribute, in each spelling that MKL has. */
#include "exports.h"

/* NOLINTBEGIN(bugprone-macro-parentheses): these are declarations */
#define ALIAS(other, name) PLAIT_API __typeof__(name##_) other __attribute__((alias(#name "_")));
#define EXPORT(name, NAME, routine, type, count)                                                   \
    DEFINE_ENTRY(name##_, #name, #name "_", routine, type, false, count)                           \
    ALIAS(name, name) ALIAS(NAME, name) ALIAS(NAME##_, name)
/* NOLINTEND(bugprone-macro-parentheses) */

FOR_BOTH(geadd, GEADD, plait_pgeadd, 13)
FOR_BOTH(tradd, TRADD, plait_ptradd, 14)
FOR_REAL(tran, TRAN, plait_ptranu, 12)
FOR_COMPLEX(tranu, TRANU, plait_ptranu, 12)
FOR_COMPLEX(tranc, TRANC, plait_ptranc, 12)

/* These two also take integers, and have a C interface. */
#undef EXPORT
#define EXPORT(name, NAME, routine, type, count)                                                   \
    DEFINE_ENTRY(name##_, #name, #name "_", routine, type, false, count)                           \
    DEFINE_ENTRY(C##name, #name, "C" #name, routine, type, true, count)                            \
    ALIAS(name, name) ALIAS(NAME, name) ALIAS(NAME##_, name)

FOR_BOTH(gemr2d, GEMR2D, plait_pgemr2d, 11)
FOR_BOTH(trmr2d, TRMR2D, plait_ptrmr2d, 13)
EXPORT(pigemr2d, PIGEMR2D, plait_pgemr2d, PLAIT_INT32, 11)
EXPORT(pitrmr2d, PITRMR2D, plait_ptrmr2d, PLAIT_INT32, 13)
