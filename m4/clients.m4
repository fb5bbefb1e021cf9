# CADGE_CLIENTS
#
# Finds the libraries that examples/ runs on cadge. Sets the conditionals HAVE_FFTW and HAVE_JXL,
# with their CFLAGS and LIBS, and HAVE_SHARED_CADGE, which their workloads need too.
AC_DEFUN([CADGE_CLIENTS], [
CADGE_OPTIONAL_IF([FFTW], [fftw], [an example and its workloads], [], [
    PKG_CHECK_MODULES([FFTW], [fftw3],
                      [AC_CHECK_LIB([fftw3_threads], [fftw_threads_set_callback],
                                    [have_FFTW=yes FFTW_LIBS="-lfftw3_threads $FFTW_LIBS"], [],
                                    [$FFTW_LIBS -lm -pthread])],
                      [:])])
CADGE_OPTIONAL_IF([JXL], [jxl], [an example and its workloads], [], [
    PKG_CHECK_MODULES([JXL], [libjxl >= 0.7 libjxl_threads], [have_JXL=yes], [:])])
AM_CONDITIONAL([HAVE_SHARED_CADGE], [test "$enable_shared" = yes])
])
