# The algorithms over ranges, one concept a program.
algorithm_tests = \
	tests/algorithm/errors \
	tests/algorithm/filter \
	tests/algorithm/find \
	tests/algorithm/local \
	tests/algorithm/reduce \
	tests/algorithm/scan \
	tests/algorithm/tile
algorithm_libs = tests/algorithm/libcases.la $(TEST_LIBS) -lm

if HAVE_CHECK
check_LTLIBRARIES += tests/algorithm/libcases.la
check_PROGRAMS += $(algorithm_tests)
TESTS += $(algorithm_tests)
endif

tests_algorithm_libcases_la_SOURCES = tests/algorithm/cases.c tests/algorithm/cases.h
tests_algorithm_libcases_la_CPPFLAGS = $(TEST_CPPFLAGS)

tests_algorithm_errors_CPPFLAGS = $(TEST_CPPFLAGS)
tests_algorithm_errors_LDADD = $(algorithm_libs)
tests_algorithm_filter_CPPFLAGS = $(TEST_CPPFLAGS)
tests_algorithm_filter_LDADD = $(algorithm_libs)
tests_algorithm_find_CPPFLAGS = $(TEST_CPPFLAGS)
tests_algorithm_find_LDADD = $(algorithm_libs)
tests_algorithm_local_CPPFLAGS = $(TEST_CPPFLAGS)
tests_algorithm_local_LDADD = $(algorithm_libs)
tests_algorithm_reduce_CPPFLAGS = $(TEST_CPPFLAGS)
tests_algorithm_reduce_LDADD = $(algorithm_libs)
tests_algorithm_scan_CPPFLAGS = $(TEST_CPPFLAGS)
tests_algorithm_scan_LDADD = $(algorithm_libs)
tests_algorithm_tile_CPPFLAGS = $(TEST_CPPFLAGS)
tests_algorithm_tile_LDADD = $(algorithm_libs)

include tests/algorithm/sort.inc
