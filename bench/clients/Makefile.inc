# The workloads of other libraries, which cadge's runner alone has. A module is linked as a program
# so that it lies beside the runner, installed or not. It takes cadge's symbols from the runner.
module_cflags = $(AM_CFLAGS) -fPIC
module_ldflags = -Wc,-shared

bench_run_fftw_so_SOURCES = bench/clients/fftw.c $(fftw_sources)
bench_run_fftw_so_CFLAGS = $(module_cflags) $(FFTW_CFLAGS)
bench_run_fftw_so_LDFLAGS = $(module_ldflags)
bench_run_fftw_so_LDADD = $(FFTW_LIBS)

bench_run_jxl_so_SOURCES = bench/clients/jxl.c $(jxl_sources)
bench_run_jxl_so_CFLAGS = $(module_cflags) $(JXL_CFLAGS)
bench_run_jxl_so_LDFLAGS = $(module_ldflags)
bench_run_jxl_so_LDADD = $(JXL_LIBS)

if HAVE_BENCH
if HAVE_SHARED_CADGE
bench_run_cadge_SOURCES += bench/clients/client.c bench/clients/client.h
bench_run_cadge_LDADD += -ldl
if HAVE_FFTW
pkglibexec_PROGRAMS += bench/run-fftw.so
bench_run_cadge_SOURCES += bench/clients/fftw_workloads.c
endif
if HAVE_JXL
pkglibexec_PROGRAMS += bench/run-jxl.so
bench_run_cadge_SOURCES += bench/clients/jxl_workloads.c
endif
endif
endif
