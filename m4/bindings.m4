dnl Each binding is built if its tools are there. Asking for one makes their absence an error.
AC_DEFUN([PLAIT_FIND_BINDINGS], [
  AC_REQUIRE([AC_PROG_CPP])
  PLAIT_FIND_FORTRAN
  PLAIT_FIND_PYTHON
])

dnl The Fortran wrapper that goes with the C one, unless the user names another.
AC_DEFUN([PLAIT_CHOOSE_FORTRAN], [
  AC_ARG_ENABLE([fortran],
    [AS_HELP_STRING([--disable-fortran], [leave out the Fortran module])], [], [enable_fortran=auto])
  : "${FCFLAGS=-g -O2}"
  dnl A program that links a sanitized library needs the sanitizers too.
  for flag in $CFLAGS; do
    AS_CASE([$flag], [-fsanitize=*], [FCFLAGS="$FCFLAGS $flag"])
  done
  fortran_wrapper=`echo "${MPI_WRAPPER:-mpicc}" | sed 's|mpicc\(@<:@^/@:>@*\)$|mpifort\1|'`
  AS_IF([test -z "$FC" && "$fortran_wrapper" --version >/dev/null 2>&1], [FC=$fortran_wrapper])
])

dnl Sets have_fortran.
AC_DEFUN([PLAIT_FIND_FORTRAN], [
  AC_REQUIRE([PLAIT_CHOOSE_FORTRAN])
  LT_LANG([Fortran])
  dnl On entering a bind(C) procedure, gfortran reads a stride from the descriptor of an argument
  dnl even if that is a scalar, which has none. So Fortran's stack frames go without guard zones.
  AS_CASE([$ac_cv_fc_compiler_gnu,$FCFLAGS],
    [yes,*-fsanitize=*address*], [FCFLAGS="$FCFLAGS --param=asan-stack=0"])

  have_fortran=no
  AS_IF([test "$enable_fortran" != no && test -n "$FC" && test "$cross_compiling" = no], [
    AC_MSG_CHECKING([for Fortran 2018 with MPI, and its header for C])
    dnl The header is the Fortran compiler's own, and another C compiler does not know where it is.
    fortran_headers=`$FC -print-file-name=include 2>/dev/null`
    AS_IF([test -f "$fortran_headers/ISO_Fortran_binding.h"],
      [FORTRAN_CPPFLAGS="-idirafter $fortran_headers"])
    saved_CPPFLAGS=$CPPFLAGS
    CPPFLAGS="$CPPFLAGS $FORTRAN_CPPFLAGS"
    AC_COMPILE_IFELSE([AC_LANG_SOURCE([[
      #include <ISO_Fortran_binding.h>
      /* Before version 12, gfortran's descriptors lose the type of an assumed-type array. */
      #if defined(CFI_type_kind_shift) && !defined(__clang__) && __GNUC__ < 12
      #error
      #endif
      CFI_cdesc_t *descriptor;]])], [have_fortran=yes])
    CPPFLAGS=$saved_CPPFLAGS
    AC_LANG_PUSH([Fortran])
    AC_LINK_IFELSE([AC_LANG_PROGRAM([], [[
      use mpi
      contains
      subroutine pass(x)
      type(*) :: x(..)
      end subroutine]])], [], [have_fortran=no])
    AC_LANG_POP([Fortran])
    AC_MSG_RESULT([$have_fortran])])
  AS_IF([test "$enable_fortran,$have_fortran" = yes,no], [AC_MSG_ERROR(
    [the Fortran module needs an MPI wrapper for Fortran 2018 (Debian: gfortran). Name one with FC.])])
  AC_SUBST([FORTRAN_CPPFLAGS])
  AM_CONDITIONAL([HAVE_FORTRAN], [test "$have_fortran" = yes])
  AM_COND_IF([HAVE_FORTRAN], [AC_CONFIG_FILES([bindings/fortran/plait-fortran.pc])])
])

dnl Sets have_python. The first Python on the PATH often lacks what the package needs.
AC_DEFUN([PLAIT_FIND_PYTHON], [
  AC_ARG_ENABLE([python],
    [AS_HELP_STRING([--disable-python], [leave out the Python package])], [], [enable_python=auto])
  AC_ARG_VAR([PYTHON], [a Python with its headers, NumPy, and mpi4py for the same MPI])
  AC_ARG_VAR([pythondir], [where the Python package is installed])
  probe="$srcdir/bindings/python/probe.py"

  have_python=no
  AS_IF([test "$enable_python" != no && test "$enable_shared" = yes], [
    AC_CACHE_CHECK([for Python with its headers, NumPy and mpi4py], [ac_cv_path_PYTHON], [
      AS_IF([test -n "$PYTHON"],
        [$PYTHON "$probe" $mpi_family 2>&AS_MESSAGE_LOG_FD && ac_cv_path_PYTHON=$PYTHON],
        [AC_PATH_PROGS_FEATURE_CHECK([PYTHON], [python3 python],
          ["$ac_path_PYTHON" "$probe" $mpi_family 2>&AS_MESSAGE_LOG_FD &&
             ac_cv_path_PYTHON=$ac_path_PYTHON ac_path_PYTHON_found=:], [:])])
      : "${ac_cv_path_PYTHON:=no}"])
    AS_IF([test "$ac_cv_path_PYTHON" != no], [
      have_python=yes
      PYTHON=$ac_cv_path_PYTHON
      PYTHON_CPPFLAGS="-isystem `$PYTHON "$probe" headers`"
      PYTHON_LIBS=`$PYTHON "$probe" libs`
      python_prefix=$exec_prefix
      test "$python_prefix" = NONE && python_prefix=$prefix
      test "$python_prefix" = NONE && python_prefix=$ac_default_prefix
      test -n "$pythondir" || pythondir='${exec_prefix}'/`$PYTHON "$probe" site "$python_prefix"`])])
  AS_IF([test "$enable_python,$have_python" = yes,no], [AC_MSG_ERROR(
    [the Python package needs shared libraries, and Python 3.9 with its headers, NumPy and mpi4py
(Debian: python3-dev python3-numpy python3-mpi4py). Name one with PYTHON; config.log has the reasons.])])
  AC_SUBST([PYTHON_CPPFLAGS])
  AC_SUBST([PYTHON_LIBS])
  AM_CONDITIONAL([HAVE_PYTHON], [test "$have_python" = yes])
])
