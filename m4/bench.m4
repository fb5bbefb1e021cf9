# CADGE_BENCH
#
# Sets the conditionals HAVE_BENCH and HAVE_LIBOMP, and LIBOMP_LIBS. Comes after the checks for
# Jansson, Nettle and OpenMP. LLVM's runtime is a peer of its own unless it is the compiler's.
AC_DEFUN([CADGE_BENCH], [
AM_CONDITIONAL([HAVE_BENCH], [test "$have_JANSSON" = yes && test "$have_NETTLE" = yes])
LIBOMP_LIBS=
AS_IF([test "$have_OPENMP" = yes],
      [AC_CHECK_DECL([__clang__], [],
                     [AC_CHECK_LIB([:libomp.so.5], [GOMP_task], [LIBOMP_LIBS=-Wl,-l:libomp.so.5])])])
AC_SUBST([LIBOMP_LIBS])
AM_CONDITIONAL([HAVE_LIBOMP], [test -n "$LIBOMP_LIBS"])
])
