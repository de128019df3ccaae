AC_INIT([plait], m4_esyscmd_s(
  [sed -n 's/^.define PLAIT_VERSION_[A-Z]* //p' include/plait/version.h | paste -s -d . -]))
AC_CONFIG_SRCDIR([include/plait.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([m4])
AM_INIT_AUTOMAKE([foreign subdir-objects tar-ustar -Wall])
AM_SILENT_RULES([yes])

AC_SUBST([CONFIGURE_DEPENDENCIES], ['$(top_srcdir)/include/plait/version.h'])

dnl For libtool: current:revision:age. CONTRIBUTING.md says when each goes up.
AC_SUBST([LIBRARY_VERSION], [1:0:0])

PLAIT_CHOOSE_COMPILER
AM_PROG_AR
LT_INIT
AC_PROG_AWK
PKG_PROG_PKG_CONFIG

PLAIT_FIND_MPI
AC_OPENMP
AC_CHECK_FUNCS([memfd_create])

dnl Layouts are passed by value. GCC would copy them with string instructions, which start slowly.
AC_MSG_CHECKING([whether $CC takes -mstringop-strategy=libcall])
saved_CFLAGS=$CFLAGS
CFLAGS="$CFLAGS -Werror -mstringop-strategy=libcall"
AC_COMPILE_IFELSE([AC_LANG_SOURCE([int unused;])],
  [AC_SUBST([STRUCT_CFLAGS], [-mstringop-strategy=libcall]) AC_MSG_RESULT([yes])], [AC_MSG_RESULT([no])])
CFLAGS=$saved_CFLAGS

dnl No test for it: under -Werror, one that declares a built-in function fails.
LIBS="-lm $LIBS"
PLAIT_FIND_BLAS
PKG_CHECK_MODULES([CMOCKA], [cmocka], [have_cmocka=yes], [have_cmocka=no])
AM_CONDITIONAL([HAVE_CMOCKA], [test "$have_cmocka" = yes])

dnl The stand-in takes the place of ScaLAPACK's routines in the ways of ELF's loader.
AC_CHECK_DECL([__ELF__], [have_elf=yes], [have_elf=no])
AM_CONDITIONAL([HAVE_ELF], [test "$have_elf" = yes])

dnl Optional: the benchmarks race against it, and the stand-in's tests compare with it.
PKG_CHECK_MODULES([SCALAPACK], [scalapack-$mpi_family], [have_scalapack=yes], [have_scalapack=no])
AM_CONDITIONAL([HAVE_SCALAPACK], [test "$have_scalapack" = yes])
AM_CONDITIONAL([TEST_STAND_IN], [test "$have_scalapack,$enable_shared,$have_elf" = yes,yes,yes])

dnl Optional: the benchmark of index maps races against PetscSF.
PKG_CHECK_MODULES([PETSC], [PETSc], [have_petsc=yes], [have_petsc=no])
AM_CONDITIONAL([HAVE_PETSC], [test "$have_petsc" = yes])
dnl Its headers are not held to this project's warnings.
PETSC_CFLAGS=`echo " $PETSC_CFLAGS" | sed 's/ -I/ -isystem /g'`

dnl Optional: the benchmark of eigenproblems races against ELPA.
PKG_CHECK_MODULES([ELPA], [elpa], [have_elpa=yes], [have_elpa=no])
AM_CONDITIONAL([HAVE_ELPA], [test "$have_elpa" = yes])
ELPA_CFLAGS=`echo " $ELPA_CFLAGS" | sed 's/ -I/ -isystem /g'`

dnl Optional: an example takes its local transforms from FFTW, and a benchmark races FFTW-MPI.
PKG_CHECK_MODULES([FFTW], [fftw3], [have_fftw=yes], [have_fftw=no])
AM_CONDITIONAL([HAVE_FFTW], [test "$have_fftw" = yes])
AC_CHECK_LIB([fftw3_mpi], [fftw_mpi_init], [have_fftw_mpi=yes], [have_fftw_mpi=no], [$FFTW_LIBS])
AM_CONDITIONAL([HAVE_FFTW_MPI], [test "$have_fftw_mpi" = yes])

PLAIT_FIND_BINDINGS

AM_CONDITIONAL([X86_64], [test "$host_cpu" = x86_64])

dnl Programs should start without LD_LIBRARY_PATH, wherever the library is installed.
AS_IF([test "$prefix" != /usr], [RUN_PATH='-Wl,-rpath,${libdir}'])
AC_SUBST([RUN_PATH])

AC_CONFIG_FILES([Makefile plait.pc:packaging/plait.pc.in src/scalapack/plait-scalapack.pc])
AC_OUTPUT

AC_MSG_NOTICE([plait $PACKAGE_VERSION is configured.
  Compiler:   $CC
  Launcher:   $MPIEXEC
  BLAS:       $BLAS_LIBS
  Stand-in:   $have_elf
  Installs:   in $prefix
  For tests:  CMocka $have_cmocka, ScaLAPACK $have_scalapack])
