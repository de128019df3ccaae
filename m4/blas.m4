dnl Sets BLAS_LIBS and BLAS_CFLAGS, for programs that call BLAS themselves. The library is not linked
dnl to BLAS: src/linalg/local/library.c opens the files in BLAS_FILES when it needs them. Only if
dnl that cannot work is LINKED_BLAS_LIBS set.
AC_DEFUN([PLAIT_FIND_BLAS], [
  AC_ARG_WITH([blas],
    [AS_HELP_STRING([--with-blas=WHAT],
      [pkg-config names or linker flags of BLAS and LAPACK @<:@openblas@:>@])],
    [], [with_blas=yes])
  AC_SEARCH_LIBS([dlopen], [dl])
  blas_advice='Install OpenBLAS (Debian: libopenblas-dev), or name another BLAS and LAPACK with
--with-blas="PKG-CONFIG NAMES" or --with-blas="-LDIRECTORY -lNAME ...". To move data only, or to use
none but the BLAS of each program, configure --without-blas.'
  AS_CASE([$with_blas],
    [no], [BLAS_LIBS=],
    [-* | /*], [BLAS_LIBS=$with_blas],
    [yes], [with_blas=openblas])
  AS_IF([test -z "$BLAS_LIBS" && test "$with_blas" != no], [
    PKG_CHECK_MODULES([BLAS], [$with_blas], [],
      [AC_MSG_ERROR([pkg-config does not find $with_blas.
$blas_advice])])])

  have_cblas=no
  AS_IF([test "$with_blas" != no], [
    saved_CPPFLAGS=$CPPFLAGS saved_LIBS=$LIBS
    CPPFLAGS="$BLAS_CFLAGS $CPPFLAGS" LIBS="$BLAS_LIBS $LIBS"
    AC_CHECK_FUNC([dgemm_], [], [AC_MSG_ERROR([dgemm_ does not link with $BLAS_LIBS.
$blas_advice])])
    AC_CHECK_FUNC([dgetrf2_], [], [AC_MSG_ERROR([$BLAS_LIBS has BLAS, but not LAPACK 3.6 or later.
$blas_advice])])
    AC_CHECK_FUNC([cblas_dgemm], [AC_CHECK_HEADER([cblas.h], [have_cblas=yes])])
    CPPFLAGS=$saved_CPPFLAGS LIBS=$saved_LIBS
    _PLAIT_FIND_BLAS_FILES])
  AM_CONDITIONAL([HAVE_CBLAS], [test "$have_cblas" = yes])
  AC_SUBST([LINKED_BLAS_LIBS])
])

AC_DEFUN([_PLAIT_FIND_BLAS_FILES], [
  AC_MSG_CHECKING([which files hold BLAS and LAPACK])
  blas_files=
  saved_LIBS=$LIBS saved_library_path=$LD_LIBRARY_PATH
  for flag in $BLAS_LIBS; do
    AS_CASE([$flag], [-L*], [LD_LIBRARY_PATH=${flag@%:@-L}${LD_LIBRARY_PATH:+:}$LD_LIBRARY_PATH])
  done
  export LD_LIBRARY_PATH
  LIBS="$BLAS_LIBS $LIBS"
  AC_RUN_IFELSE([AC_LANG_SOURCE([[
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>
void dgemm_(void), dgetrf2_(void);
int main(int argc, char **argv)
{
    Dl_info blas, lapack;
    FILE *list = fopen("conftest.files", "w");
    if (argc < 0) {
        dgemm_();
        dgetrf2_();
    }
    (void)argv;
    return !list || !dladdr(dlsym(RTLD_NEXT, "dgemm_"), &blas) ||
           !dladdr(dlsym(RTLD_NEXT, "dgetrf2_"), &lapack) ||
           fprintf(list, "%s\n%s\n", blas.dli_fname, lapack.dli_fname) < 0 || fclose(list);
}]])],
    dnl In the system's directories the loader chooses by name, as it would for a linked program.
    [blas_files=`uniq conftest.files | sed 's|^/usr/lib.*/||; s|^/lib.*/||; s|.*|"&",|' | tr -d '\n'`],
    [], [:])
  rm -f conftest.files
  LIBS=$saved_LIBS LD_LIBRARY_PATH=$saved_library_path

  AS_IF([test -n "$blas_files" && test "$enable_shared" = yes], [
    AC_RUN_IFELSE([AC_LANG_PROGRAM([[#include <dlfcn.h>]], [[
      const char *files[] = {$blas_files 0}, **file;
      for (file = files; *file; file++)
          if (!dlopen(*file, RTLD_NOW | RTLD_LOCAL))
              return 1;]])], [], [blas_files=], [:])], [blas_files=])
  AS_IF([test -n "$blas_files"],
    [AC_MSG_RESULT([${blas_files%,}])
     AC_DEFINE_UNQUOTED([BLAS_FILES], [$blas_files], [The files of BLAS and LAPACK, each with a comma.])],
    [AC_MSG_RESULT([none that can be opened alone, so plait is linked to them])
     LINKED_BLAS_LIBS=$BLAS_LIBS
     AC_DEFINE([BLAS_IS_LINKED], [1], [BLAS cannot be opened at run time.])])
])
