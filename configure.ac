AC_INIT([plait], [0.1.0])
AC_CONFIG_SRCDIR([include/plait.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([m4])
AM_INIT_AUTOMAKE([foreign subdir-objects -Wall])
AM_SILENT_RULES([yes])

dnl The MPI wrappers are the compilers, unless the user names others.
AC_PROG_CC([mpicc])
AM_PROG_AR
LT_INIT
PKG_PROG_PKG_CONFIG

AC_CHECK_HEADER([mpi.h], [],
  [AC_MSG_ERROR([MPI is missing: install libopenmpi-dev, or set CC to your MPI's C wrapper])])
AC_SEARCH_LIBS([hypot], [m])

PKG_CHECK_MODULES([BLAS], [openblas], [],
  [AC_MSG_ERROR([OpenBLAS is missing: install libopenblas-dev, or set BLAS_CFLAGS and BLAS_LIBS])])
PKG_CHECK_MODULES([CMOCKA], [cmocka], [have_cmocka=yes], [have_cmocka=no])
AM_CONDITIONAL([HAVE_CMOCKA], [test "$have_cmocka" = yes])

dnl Optional: the benchmarks race against it, and the stand-in's tests compare with it.
PKG_CHECK_MODULES([SCALAPACK], [scalapack-openmpi], [have_scalapack=yes], [have_scalapack=no])
AM_CONDITIONAL([HAVE_SCALAPACK], [test "$have_scalapack" = yes])
AM_CONDITIONAL([TEST_STAND_IN], [test "$have_scalapack,$enable_shared" = yes,yes])

dnl Optional: the benchmark of index maps races against PetscSF.
PKG_CHECK_MODULES([PETSC], [PETSc], [have_petsc=yes], [have_petsc=no])
AM_CONDITIONAL([HAVE_PETSC], [test "$have_petsc" = yes])
dnl Its headers are not held to this project's warnings.
PETSC_CFLAGS=`echo " $PETSC_CFLAGS" | sed 's/ -I/ -isystem /g'`

AM_CONDITIONAL([X86_64], [test "$host_cpu" = x86_64])

AC_CONFIG_FILES([Makefile plait.pc src/scalapack/plait-scalapack.pc])
AC_OUTPUT
