dnl Sets BLAS_CFLAGS and BLAS_LIBS for a BLAS with its C interface, and LAPACK.
AC_DEFUN([PLAIT_FIND_BLAS], [
  AC_ARG_WITH([blas],
    [AS_HELP_STRING([--with-blas=WHAT],
      [pkg-config names or linker flags of CBLAS and LAPACK @<:@openblas@:>@])],
    [], [with_blas=yes])
  blas_advice='Install OpenBLAS (Debian: libopenblas-dev), or name another BLAS and LAPACK with
--with-blas="PKG-CONFIG NAMES" or --with-blas="-LDIRECTORY -lNAME ...", and BLAS_CFLAGS=-IDIRECTORY.'
  AS_CASE([$with_blas],
    [no], [AC_MSG_ERROR([plait cannot be built without BLAS])],
    [-* | /*], [BLAS_LIBS=$with_blas],
    [yes], [with_blas=openblas])
  AS_IF([test -z "$BLAS_LIBS"], [
    PKG_CHECK_MODULES([BLAS], [$with_blas], [],
      [AC_MSG_ERROR([pkg-config does not find $with_blas.
$blas_advice])])])

  saved_CPPFLAGS=$CPPFLAGS saved_LIBS=$LIBS
  CPPFLAGS="$BLAS_CFLAGS $CPPFLAGS" LIBS="$BLAS_LIBS $LIBS"
  AC_CHECK_FUNC([cblas_dgemm], [],
    [AC_MSG_ERROR([cblas_dgemm does not link with $BLAS_LIBS.
$blas_advice])])
  AC_CHECK_FUNC([dgetrf2_], [],
    [AC_MSG_ERROR([$BLAS_LIBS has BLAS, but not LAPACK 3.6 or later.
$blas_advice])])
  AC_CHECK_HEADER([cblas.h], [],
    [AC_MSG_ERROR([cblas.h is missing.
$blas_advice])])
  AC_MSG_CHECKING([whether the threads of BLAS can be set])
  AC_LINK_IFELSE(
    [AC_LANG_PROGRAM([[#include <cblas.h>]],
      [[void (*volatile set)(int) = openblas_set_num_threads; set(1);]])],
    [AC_MSG_RESULT([yes])
     AC_DEFINE([HAVE_OPENBLAS_THREADS], [1], [BLAS has openblas_set_num_threads.])],
    [AC_MSG_RESULT([no])])
  CPPFLAGS=$saved_CPPFLAGS LIBS=$saved_LIBS
])
