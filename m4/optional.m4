# CADGE_OPTIONAL_IF(PREFIX, NAME, PURPOSE, CONDITION, CHECK)
#
# Runs CHECK, which sets have_PREFIX to yes if it finds NAME, if the shell CONDITION holds. Sets the
# conditional HAVE_PREFIX. --with-NAME insists and --without-NAME declines.
AC_DEFUN([CADGE_OPTIONAL_IF], [
AC_ARG_WITH([$2], [AS_HELP_STRING([--with-$2], [use $2, for $3 (default: if found)])])
have_$1=no
AS_IF([test "$with_$2" != no && m4_default([$4], [true])], [$5])
AS_IF([test "$with_$2" = yes && test "$have_$1" = no],
      [AC_MSG_ERROR([--with-$2 was given, but $2 was not found or cannot be used])])
AM_CONDITIONAL([HAVE_$1], [test "$have_$1" = yes])
])

# CADGE_OPTIONAL(PREFIX, MODULE, PURPOSE, [CONDITION])
#
# The same for a pkg-config module. Also sets PREFIX_CFLAGS and PREFIX_LIBS.
AC_DEFUN([CADGE_OPTIONAL], [
CADGE_OPTIONAL_IF([$1], [$2], [$3], [$4],
                  [PKG_CHECK_MODULES([$1], [$2], [have_$1=yes], [have_$1=no])])
])
