# The adapters of examples/, harder than the examples themselves press them.
adapter_tests =
if HAVE_FFTW
adapter_tests += tests/examples/fftw_loop
endif
if HAVE_JXL
adapter_tests += tests/examples/jxl_runner
endif

if HAVE_CHECK
check_PROGRAMS += $(adapter_tests)
TESTS += $(adapter_tests)
endif

tests_examples_fftw_loop_SOURCES = tests/examples/fftw_loop.c $(fftw_sources)
tests_examples_fftw_loop_CPPFLAGS = $(TEST_CPPFLAGS) $(FFTW_CFLAGS)
tests_examples_fftw_loop_LDADD = $(TEST_LIBS) $(FFTW_LIBS)
tests_examples_jxl_runner_CPPFLAGS = $(TEST_CPPFLAGS) $(JXL_CFLAGS)
tests_examples_jxl_runner_LDADD = $(TEST_LIBS)

EXTRA_DIST += tests/examples/workloads.sh
if HAVE_BENCH
TESTS += tests/examples/workloads.sh
endif
