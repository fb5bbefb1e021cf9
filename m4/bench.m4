# CADGE_BENCH
#
# Sets the conditionals HAVE_BENCH, HAVE_LIBOMP, HAVE_PARLAY and HAVE_RAYON, and LIBOMP_LIBS. Comes
# after the checks for C++, Jansson, Nettle and OpenMP. LLVM's runtime is a peer of its own unless
# it is the compiler's.
AC_DEFUN([CADGE_BENCH], [
AM_CONDITIONAL([HAVE_BENCH], [test "$have_JANSSON" = yes && test "$have_NETTLE" = yes])
LIBOMP_LIBS=
AS_IF([test "$have_OPENMP" = yes],
      [AC_CHECK_DECL([__clang__], [],
                     [AC_CHECK_LIB([:libomp.so.5], [GOMP_task], [LIBOMP_LIBS=-Wl,-l:libomp.so.5])])])
AC_SUBST([LIBOMP_LIBS])
AM_CONDITIONAL([HAVE_LIBOMP], [test -n "$LIBOMP_LIBS"])

CADGE_OPTIONAL_IF([PARLAY], [parlay], [comparing with ParlayLib], [test "$have_CXX" = yes], [
    AC_LANG_PUSH([C++])
    saved_CXXFLAGS=$CXXFLAGS
    CXXFLAGS="-std=c++17 $CXXFLAGS"
    AC_CHECK_HEADER([parlay/parallel.h], [have_PARLAY=yes], [], [/* It needs no other header. */])
    CXXFLAGS=$saved_CXXFLAGS
    AC_LANG_POP([C++])])

AC_ARG_VAR([CARGO], [Rust's build tool, for comparing with Rayon])
AC_ARG_VAR([CRATES], [a folder of unpacked crates that has Rayon (default: Debian's)])
: "${CRATES:=/usr/share/cargo/registry}"
CADGE_OPTIONAL_IF([RAYON], [rayon], [comparing with Rayon], [test "$have_CXX" = yes], [
    AC_PATH_PROG([CARGO], [cargo])
    AC_MSG_CHECKING([for cargo, and Rayon in $CRATES])
    for manifest in "$CRATES"/rayon/Cargo.toml "$CRATES"/rayon-1.*/Cargo.toml; do
        AS_IF([test -f "$manifest" && "$CARGO" --version >/dev/null 2>&1], [have_RAYON=yes])
    done
    AC_MSG_RESULT([$have_RAYON])])
])
