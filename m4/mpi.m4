dnl The MPI wrapper is the compiler, unless the user names another.
AC_DEFUN([PLAIT_CHOOSE_COMPILER], [
  AC_ARG_WITH([mpi],
    [AS_HELP_STRING([--with-mpi=WHERE],
      [an MPI's C wrapper, such as mpicc.mpich, or the directory that has its bin/mpicc])],
    [], [with_mpi=yes])
  AS_CASE([$with_mpi],
    [yes], [],
    [no], [AC_MSG_ERROR([plait cannot be built without MPI])],
    [AS_IF([test -d "$with_mpi"], [CC=$with_mpi/bin/mpicc], [CC=$with_mpi])
     AS_IF([command -v "$CC" >/dev/null], [],
       [AC_MSG_ERROR([--with-mpi=$with_mpi, but there is no such directory or program: $CC])])])
  AC_PROG_CC([mpicc cc gcc clang])
])

dnl PLAIT_TRY_MPI(WORDS) sets have_mpi.
AC_DEFUN([PLAIT_TRY_MPI], [
  AC_MSG_CHECKING([for MPI 3 $1])
  AC_LINK_IFELSE(
    [AC_LANG_PROGRAM([[#include <mpi.h>]],
      [[MPI_Request request; return MPI_Ibarrier(MPI_COMM_WORLD, &request);]])],
    [have_mpi=yes], [have_mpi=no])
  AC_MSG_RESULT([$have_mpi])
])

dnl Sets mpi_family, and MPIEXEC to the launcher that goes with the wrapper.
AC_DEFUN([PLAIT_FIND_MPI], [
  AC_ARG_VAR([MPIEXEC], [the MPI launcher for tests and benchmarks, with its options])
  wrapper=`echo "$CC" | sed -n 's|^\(.* \)\{0,1\}\(@<:@^ @:>@*mpicc@<:@^ /@:>@*\)\( .*\)\{0,1\}$|\2|p'`
  PLAIT_TRY_MPI([in $CC])
  AS_IF([test "$have_mpi" = no && test "$with_mpi" = yes], [
    PKG_CHECK_MODULES([MPI], [mpi-c], [
      CC="$CC $MPI_CFLAGS"
      LIBS="$MPI_LIBS $LIBS"
      PLAIT_TRY_MPI([with $MPI_LIBS])], [:])])
  AS_IF([test "$have_mpi" = no], [AC_MSG_ERROR([$CC cannot build a program that uses MPI 3.
Install an MPI (Debian: libopenmpi-dev), or name one with --with-mpi=WRAPPER or
--with-mpi=DIRECTORY, or set MPI_CFLAGS and MPI_LIBS.])])

  AC_SUBST([MPI_WRAPPER], [`command -v "$wrapper"`])
  AC_CHECK_DECL([OPEN_MPI], [mpi_family=openmpi], [mpi_family=mpich], [[#include <mpi.h>]])
  AS_IF([test -z "$MPIEXEC"], [
    MPIEXEC=`echo "$wrapper" | sed 's|mpicc\(@<:@^/@:>@*\)$|mpiexec\1|'`
    AS_IF([test -n "$MPIEXEC" && command -v "$MPIEXEC" >/dev/null], [], [MPIEXEC=mpiexec])])
])
