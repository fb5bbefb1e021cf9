# CADGE_OPTIONAL(PREFIX, MODULE, PURPOSE, [CONDITION])
#
# Looks for a pkg-config module if the shell CONDITION holds. Sets PREFIX_CFLAGS, PREFIX_LIBS,
# have_PREFIX and the conditional HAVE_PREFIX. --with-MODULE insists and --without-MODULE declines.
AC_DEFUN([CADGE_OPTIONAL], [
AC_ARG_WITH([$2], [AS_HELP_STRING([--with-$2], [use $2, for $3 (default: if found)])])
have_$1=no
AS_IF([test "$with_$2" != no && m4_default([$4], [true])],
      [PKG_CHECK_MODULES([$1], [$2], [have_$1=yes], [have_$1=no])])
AS_IF([test "$with_$2" = yes && test "$have_$1" = no],
      [AC_MSG_ERROR([--with-$2 was given, but $2 was not found or cannot be used])])
AM_CONDITIONAL([HAVE_$1], [test "$have_$1" = yes])
])
